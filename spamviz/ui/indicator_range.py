"""A range of one indicator, chosen on a histogram or by hand, and the accounts in it."""

import numpy as np
import pandas as pd
import streamlit as st

from spamviz.dumps.dump import Dump
from spamviz.evaluation.distributions import Sides, accounts_between, single_indicators
from spamviz.indicators.catalogue import INDICATORS
from spamviz.indicators.table import IndicatorTable
from spamviz.ui import downloads, links, text

LISTED = 200

Range = tuple[str, float, float]


def select_range(name: str, low: float | None, high: float | None) -> None:
    """For a callback: the controls' values can only be set before they are drawn."""
    low, high = (None if end is None or np.isinf(end) else float(f"{end:.10g}") for end in (low, high))
    st.session_state.update(indicator=name, at_least=low, below=high)


def select_drawn(key: str, bins: pd.DataFrame) -> None:
    """Take the bins under a box or a click on `charts.indicators.histograms`."""
    selection = st.session_state[key].selection
    if selection.box:
        panel, ends = int(selection.box[0]["xref"][1:] or 1) - 1, selection.box[0]["x"]
    elif selection.points:
        panel, ends = selection.points[0]["curve_number"] // 2, [selection.points[0]["x"]]
    else:
        return
    name = bins["indicator"].unique()[panel]
    own = bins[bins["indicator"] == name]
    first, last = (np.searchsorted(own["low"], sorted(ends), "right") - 1).clip(0)[[0, -1]]
    select_range(name, own["low"].iloc[first], own["high"].iloc[last])


def range_controls(table: IndicatorTable) -> Range | None:
    which, start, end = st.columns([2, 1, 1])
    name = which.selectbox(
        "Indicator",
        single_indicators(table),
        None,
        lambda name: f"{INDICATORS[name].title} ({name})",
        key="indicator",
        placeholder="Drag across a histogram, or choose here",
        on_change=lambda: st.session_state.update(at_least=None, below=None),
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
