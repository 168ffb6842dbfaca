"""A range of one indicator, chosen on a histogram or by hand, and the accounts in it."""

import numpy as np
import pandas as pd
import streamlit as st

from spamviz.dumps.dump import Dump
from spamviz.evaluation.distributions import Sides, accounts_between, single_indicators
from spamviz.indicators.catalogue import INDICATORS
from spamviz.indicators.indicator import FAMILIES
from spamviz.indicators.table import IndicatorTable
from spamviz.ui import downloads, links, text

LISTED = 200

Range = tuple[str, float, float]


def select_drawn(key: str, bins: pd.DataFrame) -> None:
    """Take the bins under a box drawn on `charts.indicators.histograms`."""
    boxes = st.session_state[key].selection.box
    if not boxes:
        return
    panel, ends = int(boxes[0]["xref"][1:] or 1) - 1, boxes[0]["x"]
    name = bins["indicator"].unique()[panel]
    own = bins[bins["indicator"] == name]
    first, last = (np.searchsorted(own["low"], sorted(ends), "right") - 1).clip(0)
    low, high = (float(f"{end:.10g}") for end in (own["low"].iloc[first], own["high"].iloc[last]))
    st.session_state.update(indicator=str(name), at_least=low, below=None if np.isinf(high) else high)


def _show_chosen() -> None:
    """A new indicator starts with no range, and with its histogram in view."""
    st.session_state.update(at_least=None, below=None)
    if name := st.session_state["indicator"]:
        st.session_state["family"] = FAMILIES[INDICATORS[name].family]


def range_controls(table: IndicatorTable) -> Range | None:
    which, start, end = st.columns([2, 1, 1])
    name = which.selectbox(
        "Indicator",
        single_indicators(table),
        None,
        lambda name: f"{INDICATORS[name].title} ({name})",
        key="indicator",
        placeholder="Drag across a histogram, or choose here",
        on_change=_show_chosen,
        bind="query-params",
    )
    low, high = (
        where.number_input(
            label, value=None, step=0.05, format="%g", key=key, placeholder="Any", bind="query-params"
        )
        for where, label, key in ((start, "At least", "at_least"), (end, "Below", "below"))
    )
    if name is None:
        return None
    return name, -np.inf if low is None else low, np.inf if high is None else high


def list_accounts(
    dump: Dump, table: IndicatorTable, sides: Sides, side_names: tuple[str, str], chosen: Range
) -> None:
    name, low, high = chosen
    declared, inside = INDICATORS[name], accounts_between(table, name, sides, low, high)
    accounts = np.concatenate(inside)
    shares = [
        f"{len(part):,} of the {len(side):,} {label.lower()} ({len(part) / len(side):.1%})"
        for part, side, label in zip(inside, sides.both, side_names, strict=True)
        if len(side)
    ]
    st.markdown(f"**{text.count(len(accounts), 'account')}** in this range: {' and '.join(shares)}.")
    st.caption(text.plain(f"{name}: {declared.definition}"))
    if not len(accounts):
        return
    values = table.columns[name].raw(accounts)[:, 0]

    def rows(most: int) -> pd.DataFrame:
        order = np.argpartition(-values, min(most, len(values)) - 1)[:most]
        order = order[np.lexsort((order, -values[order]))]
        return pd.DataFrame(
            {
                "reviewer": dump.reviewer_ids.take(accounts[order]).to_pandas(),
                name: values[order],
                "side": np.where(order < len(inside[0]), *side_names),
                "reviews": sides.reviews[accounts[order]],
            }
        )

    columns = {
        "reviewer": "Account",
        name: st.column_config.NumberColumn(declared.title, format="%.4g"),
        "side": "Side",
        "reviews": "Reviews",
    }
    links.table(
        rows(LISTED), "in_range", {"reviewer": "reviewer"}, total=len(accounts), column_config=columns
    )
    shown = text.namer()
    downloads.table(
        lambda: rows(len(accounts)).assign(reviewer=lambda frame: frame["reviewer"].map(shown)),
        f"accounts-by-{name}",
        "Download these accounts",
    )
