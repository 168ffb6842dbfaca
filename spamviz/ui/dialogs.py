"""Dialogs that stay open when background work reruns the page, and the confirmation that follows them."""

from collections.abc import Callable
from functools import partial
from typing import Any, ParamSpec

import streamlit as st

from spamviz.ui import text

P = ParamSpec("P")


def lasting(title: str, **options: Any) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """Calling the function, as a button's `on_click`, opens the dialog. The page must call `draw`."""

    def decorate(content: Callable[P, None]) -> Callable[P, None]:
        dialog = st.dialog(title, on_dismiss=_close, **options)(content)

        def open_it(*arguments: P.args, **keywords: P.kwargs) -> None:
            st.session_state["_dialog"] = (st.context.url, partial(dialog, *arguments, **keywords))

        return open_it

    return decorate


def draw() -> None:
    page, dialog = st.session_state.get("_dialog", (None, None))
    if dialog and page == st.context.url:
        dialog()
    else:
        _close()
    if message := st.session_state.pop("_confirmed", None):
        st.toast(text.plain(message), icon=":material/check:", duration="long")


def finish(message: str) -> None:
    """Close the dialog, and confirm on the page."""
    st.session_state["_confirmed"] = message
    _close()
    st.rerun()


def _close() -> None:
    st.session_state.pop("_dialog", None)
