"""Who works with whom?"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from spamviz.collusion import exchange
from spamviz.collusion.communities import MIN_WEIGHT, communities, heavy_links
from spamviz.collusion.graph import EVERYONE, MIN_COMMON, WINDOW, TooManyLinksError, node_visits
from spamviz.collusion.groups import MIN_PRODUCTS, TooManyGroupsError
from spamviz.parameters import Parameter
from spamviz.ui import account_search, downloads, explorer, links, session, text, widgets, window_guide
from spamviz.ui.suspects import suspects_of

SLIDERS: tuple[Parameter[Any], ...] = (WINDOW, MIN_COMMON, MIN_WEIGHT)

st.title("Colluder graph")
view = session.current()
dump = view.require("reviewer", "product", to="draw the colluder graph")
undated = dump.lacks("date")
st.caption(
    "Two accounts are linked if they reviewed the same product"
    + (f", whenever that was: {undated}. " if undated else " at about the same time. ")
    + "Friends and fans meet too, so a community alone is no accusation."
)

*columns, last = st.columns(4)
sliders = {}
for slider, column in zip(SLIDERS, columns, strict=True):
    if slider is WINDOW and undated:
        column.caption("With no dates, there is no window to move.")
        sliders[slider.name] = slider.default
    else:
        sliders[slider.name] = widgets.control(slider, column)
matches = st.container()
tools = st.container(horizontal=True, vertical_alignment="center")
shown = tools.segmented_control(
    "Show", ["Communities", "Choose a window"], default="Communities", required=True, key="show",
    bind="query-params", label_visibility="collapsed",
)  # fmt: skip
tools.space("stretch")
nodes = widgets.controls((EVERYONE, MIN_PRODUCTS), tools.popover("More", icon=":material/tune:"))
if st.session_state.setdefault("graph_nodes", nodes) != nodes:
    st.session_state["graph_nodes"] = nodes
    explorer.open_community()

# Communities and positions keep to these values until asked, so that the sliders move nobody.
arranged_at = {}
for slider in SLIDERS:
    linked = widgets.from_url(slider, f"arranged_{slider.name}")
    arranged_at[slider.name] = slider.default if linked is None else linked


def rearrange() -> None:
    st.query_params.update({f"arranged_{name}": str(value) for name, value in sliders.items()})
    explorer.open_community()


tools.button(
    "Regroup", icon=":material/refresh:", on_click=rearrange, disabled=arranged_at == sliders,
    help="The sliders change the links and leave the accounts in place. This finds the communities again, "
    "at the sliders' values.",
)  # fmt: skip
study, suspects = view.study(**nodes, **sliders), suspects_of(view)
graph = explorer.Explorer(view, study, study.with_settings(**arranged_at), suspects)


def go_to(account: int) -> None:
    st.session_state["show"] = "Communities"
    graph.go_to(account)


def graph_file(suffix: str, name: Callable[[str], str]) -> bytes:
    kept = heavy_links(study).strongest(exchange.MOST_LINKS)
    codes = np.union1d(kept.source, kept.target)
    accounts = {
        "name": [name(real) for real in dump.reviewer_ids.take(codes).to_pylist()],
        "class": suspects.notes(codes),
        "community": graph.communities.of_account[codes] + 1,
    }
    return exchange.graph_bytes(pd.DataFrame(accounts, index=codes), kept, suffix)


try:
    if not len(study.get(node_visits).code):
        st.info(
            f"The graph links the members of groups, and no two accounts reviewed the same "
            f"{text.count(nodes['min_products'], 'product')}. "
            "Under “More”, lower that number or switch on “Everyone”.",
            icon=":material/info:",
        )
        session.offer_demo()
        st.stop()
    graph.arranged.get(communities)
    account_search.search_box(view, go_to, last, matches)
    menu = tools.popover("Export", icon=downloads.ICON)
    menu.caption(f"The whole graph at the sliders' values, or its strongest {exchange.MOST_LINKS:,} links.")
    for suffix, title in (("graphml", "GraphML"), ("gexf", "GEXF")):
        downloads.file(
            title, partial(graph_file, suffix, text.namer()), f"graph.{suffix}", "application/xml", menu
        )
    if shown == "Communities":
        graph.show()
    else:
        window_guide.show(view, study, suspects)
except TooManyGroupsError as refusal:
    st.warning(text.plain(f"{refusal} Or switch on “Everyone” under “More”."), icon=":material/warning:")
    links.page("graph", f"Use {refusal.workable:,} products", min_products=refusal.workable)
except TooManyLinksError as refusal:
    st.warning(text.plain(f"{refusal} After moving a slider, press “Regroup”."), icon=":material/warning:")
