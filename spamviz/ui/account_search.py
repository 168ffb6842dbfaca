"""From a name that was typed or linked to a reviewer code, and back."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc
import streamlit as st

from spamviz.ui import text
from spamviz.ui.view import View

OFFERED = 6


def names_of(view: View, accounts: Sequence[int] | np.ndarray) -> list[str]:
    """The names to show."""
    return text.accounts(view.require().reviewer_ids.take(np.asarray(accounts, np.int64)))


def id_of(view: View, account: int) -> str:
    return view.require().reviewer_ids[account].as_py()


def in_url(view: View, key: str) -> list[int]:
    """The accounts that the URL lists under this key. It is rewritten if names have been hidden since."""
    found = (_code_of(view, shown) for shown in st.query_params.get_all(key))
    accounts = [code for code in found if code >= 0]
    to_url(view, key, accounts)
    return accounts


def to_url(view: View, key: str, accounts: Sequence[int]) -> None:
    names = names_of(view, accounts)
    if not names:
        st.query_params.pop(key, None)
    elif names != st.query_params.get_all(key):
        st.query_params[key] = names


def search_box(view: View, on_found: Callable[[int], None], where: Any = st, below: Any = st) -> None:
    """Takes a name or a part of one. If several accounts match, or none, `below` says so."""

    def choose(account: int) -> None:
        st.session_state["account_search"] = ""
        on_found(account)

    def entered() -> None:
        if len(matches := _matches(view, st.session_state["account_search"].strip())) == 1:
            choose(matches[0])

    typed = where.text_input(
        "Find an account",
        key="account_search",
        on_change=entered,
        placeholder="Name or id",
        icon=":material/search:",
    ).strip()
    row = below.container(horizontal=True, vertical_alignment="center") if typed else below.empty()
    if typed:
        matches = _matches(view, typed)
        row.caption(
            f"{text.count(len(matches), 'account matches', 'accounts match')} “{text.plain(typed)}”.",
            width="content",
        )
        for account, name in zip(matches, names_of(view, matches[:OFFERED]), strict=False):
            row.button(text.plain(name), key=f"match:{account}", on_click=partial(choose, account))


def _code_of(view: View, shown: str) -> int:
    ids, real = view.require().reviewer_ids, text.account_id(shown)
    return view.recall(("reviewer code", real), lambda: pc.index(ids, real).as_py())


def _matches(view: View, typed: str) -> list[int]:
    if not typed:
        return []
    if (exact := _code_of(view, typed)) >= 0:
        return [exact]
    return pc.indices_nonzero(
        pc.match_substring(view.require().reviewer_ids, typed, ignore_case=True)
    ).to_pylist()
