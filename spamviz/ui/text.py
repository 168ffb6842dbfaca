"""Text for the screen: users' text stays text, and account names follow the pseudonym switch."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
import streamlit as st

from spamviz.ui.pseudonyms import pseudonym
from spamviz.wording import counted

ANONYMOUS = "(anonymous)"

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes links, emoji, icons and arrows out of text even when it is escaped.
# An invisible joiner breaks them, and goes nowhere else, since it would be copied along with an id.
_STILL_LIVE = re.compile(
    r"""(?<=:)(?!\d\d:)(?=[\w+/-]{1,80}:|//) | (?<=@)(?=[\w-]{1,80}\.) | (?<=www)(?=\.)
      | (?<=\s[-<>~])(?=[->=]) | (?<=^[-<>~])(?=[->=]{1,2}(?:\s|$))""",
    re.IGNORECASE | re.VERBOSE,
)
_WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """Markdown that shows exactly this text, on one line."""
    inert = _STILL_LIVE.sub(_WORD_JOINER, " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", inert)


count = counted  # passed on, so that a page needs only this module for its words


def hiding_names() -> bool:
    return bool(st.session_state.get("pseudonyms"))


def namer() -> Callable[[Any], str]:
    """`account` as a plain function, for downloads and jobs, which run outside the tab's thread."""
    secret = st.session_state["_view"].site.secret if hiding_names() else None
    shown = st.session_state.setdefault("_shown_names", {})

    def name(real: Any) -> str:
        if pd.isna(real):
            return ANONYMOUS
        if secret is None:
            return str(real)
        stand_in = pseudonym(str(real), secret)
        shown[stand_in] = str(real)
        return stand_in

    return name


def account(real: Any) -> str:
    """The name to show for an account. It is not escaped."""
    return namer()(real)


def accounts(real: Iterable[Any]) -> list[str]:
    return list(map(namer(), real.to_pylist() if hasattr(real, "to_pylist") else real))


def account_id(shown: str) -> str:
    """The account behind a name on screen or in a link."""
    known = st.session_state.setdefault("_shown_names", {})
    if shown not in known and hiding_names():
        # A link from another tab: try every account.
        view = st.session_state["_view"]
        everyone = view.result.table("reviewers")["reviewer"].to_pylist()
        known[shown] = next((real for real in everyone if pseudonym(real, view.site.secret) == shown), shown)
    return known.get(shown, shown)
