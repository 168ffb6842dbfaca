"""Draws a pyvis network in the page, with the copy of vis-network that pyvis ships, and hears clicks."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st
from pyvis.network import Network

from spamviz.charts import palette


def show(
    network: Network,
    key: str,
    *,
    scene: str = "",
    selected: int | str | None = None,
    on_click: Callable[[int | str], None] | None = None,
    on_double_click: Callable[[int | str], None] | None = None,
    description: str = "A network of accounts",
    height: int = 560,
) -> None:
    """The callbacks get a node's id, before the rerun. Zoom and dragged nodes last until `scene` changes."""

    def heard(event: str, callback: Callable[[int | str], None] | None) -> Callable[[], None]:
        return lambda: callback(st.session_state[key][event]) if callback else None

    data = {
        "nodes": network.nodes,
        "edges": network.edges,
        "scene": scene,
        "selected": selected,
        "description": description,
        "height": height,
        "colours": {"link": palette.translucent(palette.ORDINARY, 0.55), "accent": palette.ACCENT},
    }
    library, drawing = _components(st.runtime.get_instance() if st.runtime.exists() else None)
    with st.container(gap=None):
        # On its own, the library's message never changes, so a tab gets it once and not at each rerun.
        library(key=f"{key}-library")
        drawing(
            key=key,
            data=data,
            on_clicked_change=heard("clicked", on_click),
            on_doubled_change=heard("doubled", on_double_click),
        )


@cache
def _components(_runtime: object) -> tuple[Any, Any]:
    """Components are registered with a runtime, once."""
    vis = files("pyvis").joinpath("lib/vis-9.1.2/vis-network.min.js").read_text("utf-8")
    announce = "\nwindow.dispatchEvent(new Event('vis-network'));\nexport default function () {}\n"
    script, style = (
        files(__package__).joinpath(f"network.{kind}").read_text("utf-8") for kind in ("js", "css")
    )
    return (
        st.components.v2.component("vis_network", js=vis + announce),
        st.components.v2.component("account_network", js=script, css=style),
    )
