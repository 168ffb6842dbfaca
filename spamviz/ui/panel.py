"""HTML from the case templates, on a page. One element holds a whole case, so the next one shows at once."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st
from markupsafe import Markup

from spamviz.cases.report import Showing, style
from spamviz.ui import links, text

Action = dict[str, Any]

_HERE = Path(__file__).parent
_SOURCES = {
    "js": (_HERE / "panel.js").read_text(encoding="utf-8"),
    "css": str(style()) + (_HERE / "panel.css").read_text(encoding="utf-8"),
}


def show(
    html: Markup, key: str, subject: str = "", on_action: Callable[[Action], None] | None = None, **data: Any
) -> None:
    """What is typed or ticked in the panel lasts while `subject` stays the same."""

    def act() -> None:
        action = st.session_state[key].action
        if action and action["do"] == "open":
            query = action["query"]
            links.open_page(
                "case", **{name: query[name] for name in ("kind", "id", "entry") if name in query}
            )
        elif action and on_action:
            on_action(action)

    # Registered each time, since the registry belongs to the server's runtime and not to this module.
    mount = st.components.v2.component("spamviz_panel", isolate_styles=False, **_SOURCES)
    mount(key=key, data={"html": str(html), "subject": subject, **data}, on_action_change=act)


def showing(**more: Any) -> Showing:
    """With this tab's links and pseudonyms."""
    return Showing(account=text.namer(), private=text.hiding_names(), url=links.case_url, **more)
