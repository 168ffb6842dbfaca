"""One account of the colluder graph: its partners, and the way to its case."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from spamviz.collusion.graph import node_visits
from spamviz.collusion.layout import links_of
from spamviz.study import Study
from spamviz.ui import account_search, links, text
from spamviz.ui.suspects import Suspects
from spamviz.ui.view import View

LISTED = 50


def show(
    view: View, study: Study, suspects: Suspects, account: int, expand: Callable[[], None], more: int
) -> None:
    """`expand` would draw `more` accounts."""
    own, real = links_of(study, account), account_search.id_of(view, account)
    (note,) = suspects.notes(np.array([account]))
    st.markdown(
        f"**{text.plain(text.account(real))}**  \n{note}; linked to {text.count(len(own), 'account')}"
    )
    actions = st.container(horizontal=True)
    actions.button("Open the case", type="primary", on_click=links.open_case, args=("reviewer", real))
    actions.button(
        f"Add {text.count(more, 'neighbour')}" if more else "Add neighbours",
        key="add_neighbours",
        on_click=expand,
        disabled=not more,
    )
    if account not in study.get(node_visits).code:
        st.info("This account is in no group. To link it, switch on “Everyone” under “More”.")
    elif len(own):
        first = own.strongest(LISTED)
        partners = study.dump.reviewer_ids.take(first.target).to_pylist()
        rows = pd.DataFrame(
            {"partner": partners, "common": first.common, "weight": first.weight, "cd": first.cd}
        )
        number = partial(st.column_config.NumberColumn, width=58)
        columns = {
            "common": number("Met", help="On how many products the two met within the window."),
            "weight": number(
                "Weight",
                format="%.2f",
                help="The share of their products on which they met (cr), times “Alike”.",
            ),
            "cd": number("Alike", format="%.2f", help="1 if they gave the same ratings there (cd)."),
        }
        links.table(
            rows,
            "partners",
            {"partner": "reviewer"},
            total=len(own),
            column_config=columns,
            height=min(11, len(rows)) * 35 + 38,
        )
