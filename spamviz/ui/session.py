"""Which site a tab has open. Pages start from `current()`."""

import threading
from pathlib import Path
from typing import Any

import streamlit as st

from spamviz.errors import InputError
from spamviz.ui import jobs, links
from spamviz.ui.cache import SHARED
from spamviz.ui.launch import LAUNCH
from spamviz.ui.sign_in import ask_name
from spamviz.ui.view import View, demo_dump, hold, offer_demo
from spamviz.workspace.sites import DEMO, Site, Workspace
from spamviz.workspace.stored_dump import StoredDump

__all__ = ["View", "ask_name", "offer_demo"]  # passed on, so that a page needs only this module

_making_demo = threading.Lock()


def current() -> View:
    return st.session_state["_view"]


def workspace() -> Workspace:
    if LAUNCH.demo:
        raise InputError("This server is a demo: it stores nothing and shows only generated data.")
    return Workspace(LAUNCH.workspace)


def open_site(name: str, page: str = "overview") -> None:
    """Switch this tab to a site, and go to one of its pages."""
    st.session_state["_next_site"] = name
    links.open_page(page)


def delete_site(site: Site) -> None:
    """Remove it from disk, and what was computed from it from memory. Deleting the demo resets it."""
    site.delete()
    jobs.forget()
    SHARED.clear()


def reset_demo() -> None:
    """Drop the demo's decisions and stored dump. Nothing in it is private, so what was computed may stay."""
    if LAUNCH.demo:
        st.session_state.pop("_demo_store", None)
    elif site := workspace().find(DEMO):
        site.delete()
    jobs.forget()


def site_names() -> list[str]:
    own = [] if LAUNCH.demo else [site.name for site in workspace().sites() if not site.generated]
    return [*own, DEMO]


def first_site() -> str:
    """The site that the server was started on, or else the one with the newest export, or else the demo."""

    def rank(site: Site) -> tuple[bool, float]:
        try:
            newest = max((dump.added.timestamp() for dump in site.dumps()), default=0.0)
        except InputError:
            newest = 0.0
        return site.secret == LAUNCH.site, -1.0 if site.generated else newest

    sites = [] if LAUNCH.demo else workspace().sites()
    return max(sites, key=rank).name if sites else DEMO


def site_again() -> str:
    """The name that this tab's site has now, or if it was deleted, the first site."""
    for site in [] if LAUNCH.demo else workspace().sites():
        if site.secret == current().site.secret:
            return site.name
    links.leave_selection()
    return first_site()


def enter(name: str, notices: Any) -> View:
    """Make the view of this rerun."""
    view = _view_of(name)
    view.notices = notices
    if "_view" in st.session_state and current().identity != view.identity:
        jobs.forget()
        st.session_state.pop("_shown_names", None)
    st.session_state["_view"] = view
    return view


def _view_of(name: str) -> View:
    if LAUNCH.demo:
        return View(Site(Path(), DEMO, "demo"), None)
    site = workspace().site(name, create=name == DEMO)
    stored = next(iter(site.dumps()), None)
    if site.secret == LAUNCH.site and LAUNCH.run and LAUNCH.replaces == (stored and stored.added.isoformat()):
        return View(site, None, LAUNCH.run)
    if site.generated and stored is None:
        with _making_demo:
            stored = next(iter(site.dumps()), None) or _store_demo(site)
    return View(site, stored)


def _store_demo(site: Site) -> StoredDump:
    dump = demo_dump()
    stored = site.add_dump(dump, title="Generated site")
    hold(stored, dump)
    return stored
