"""What surrounds every page: sign-in, the site, progress, and errors as messages."""

import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitAPIException

from spamviz import progress
from spamviz.errors import InputError
from spamviz.ui import jobs, links, session, sign_in, text
from spamviz.workspace.sites import DEMO

MARK = Path(__file__).with_name("mark.svg").read_text(encoding="utf-8")
STYLE = Path(__file__).with_name("frame.css")
QUIET = 0.3  # seconds between progress messages, and before the first


def show(sections: dict[str, list[Any]]) -> None:
    # Icons given by name are fetched from a font service when they serve as the tab's icon.
    st.set_page_config(page_icon=MARK, layout="wide")
    page = st.navigation(sections, expanded=True)
    touring = page.url_path == "tour"
    st.set_page_config(f"{page.title} · spamviz", initial_sidebar_state="collapsed" if touring else 250)
    st.logo(MARK, size="large")
    st.html(STYLE)
    sign_in.require()
    bar = _Progress(st.container(key="progress").empty())
    try:
        with progress.listening(bar.hear):
            _enter_site(shows_data=page.url_path not in ("upload", "sites"), demo_only=touring)
            page.run()
    except (InputError, OSError) as error:
        st.error(text.plain(error), icon=":material/error:")
        session.offer_demo()
    bar.clear()


def _enter_site(shows_data: bool, demo_only: bool) -> None:
    with st.sidebar:
        name = _choose_site(demo_only)
        st.toggle(
            "Pseudonyms",
            key="pseudonyms",
            bind="query-params",
            help="Replace account names on screen and in links, to show real data to an audience.",
        )
        sign_in.show_who()
    header = st.container(key="header", horizontal=True, vertical_alignment="center")
    notices = header.container(width=430)
    if name is None:
        raise InputError("The link names a site that is not in this workspace. Choose one in the sidebar.")
    if session.enter(name, notices).generated and shows_data:
        mark = "Generated data: no real person, product or shop"
        header.badge(mark, icon=":material/science:", color="violet")


def _choose_site(demo_only: bool) -> str | None:
    """The open site. The list has no default, so that the URL always names it."""
    state, names = st.session_state, session.site_names()
    if demo_only and state.get("site") != DEMO:
        state["_next_site"] = DEMO
    if "_next_site" in state:
        state["site"] = state.pop("_next_site")
    elif state.get("site") not in names and "_view" in state:
        state["site"] = session.site_again()
    elif state.get("site") not in names:
        linked = state.setdefault("_linked_site", st.query_params.get("site"))
        if linked is None:
            state["site"] = session.first_site()
            # Streamlit writes a value to the URL only when it changes, and there is none yet.
            with suppress(StreamlitAPIException):
                st.query_params["site"] = state["site"]
        elif linked in names:
            state["site"] = linked
    chosen = st.selectbox(
        "Site",
        names,
        None,
        key="site",
        bind="query-params",
        on_change=links.leave_selection,
        disabled=demo_only,
    )
    return DEMO if demo_only or names == [DEMO] else chosen


class _Progress:
    def __init__(self, slot: Any) -> None:
        self.slot = slot
        self.thread = threading.current_thread()
        self.last = time.monotonic()
        self.drawn = False

    def hear(self, doing: str, share: float | None) -> None:
        if threading.current_thread() is self.thread and time.monotonic() - self.last > QUIET:
            jobs.show_progress(self.slot, f"{doing}…", share)
            self.last, self.drawn = time.monotonic(), True

    def clear(self) -> None:
        if self.drawn:
            self.slot.empty()
