"""The table of groups with their collusive indicators."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import streamlit as st

from spamviz.collusion.groups import Groups, group_table, groups
from spamviz.collusion.overlap import count_among
from spamviz.dumps.labels import FAKE
from spamviz.indicators.catalogue import INDICATORS, group_indicators, indicators_in
from spamviz.study import Study
from spamviz.ui import jobs, text
from spamviz.ui.suspects import Suspects
from spamviz.ui.view import View

SHOWN = 200
ORDERS = {
    "suspects": "Suspects, then the mean",
    "mean": "Mean of the indicators",
    "members": "Accounts",
    "products": "Products",
} | {found.name: f"{found.title} ({found.name})" for found in indicators_in("CBI")}


@dataclass(frozen=True, eq=False)
class GroupList:
    """All groups of two or more at one `min_products`, so that the other controls only filter."""

    study: Study
    groups: Groups
    rows: pd.DataFrame  # in the order of `groups`
    absent: dict[str, str]

    def chosen(self, min_members: int, account: int | None, order: str) -> pd.DataFrame:
        """The rows that pass, indexed by their place in `groups`."""
        rows = self.rows[self.rows["members"] >= min_members]
        # GSUP is relative to the groups that are left. GS is too, but the largest group is always left.
        rows = rows.assign(GSUP=rows["GSUP"] / rows["GSUP"].max())
        rows.insert(4, "mean", rows[[name for name in rows if name in INDICATORS]].to_numpy().mean(axis=1))
        if account is not None:
            rows = rows[count_among(self.groups.members, np.array([account]))[: len(rows)] > 0]
        # Many suspects among few others come first. An absent indicator leaves the order to the mean.
        key = (
            rows["suspects"] ** 2 / rows["members"] if order == "suspects" else rows.get(order, rows["mean"])
        )
        return rows.iloc[np.lexsort((-rows["mean"], -key))]

    @property
    def gaps(self) -> str:
        """Which indicators this dump can't show, and why."""
        titles = pd.Series([f"“{INDICATORS[name].title}”" for name in self.absent])
        by_reason = titles.groupby(list(self.absent.values())).agg(", ".join)
        return "; ".join(f"{names}, as {reason}" for reason, names in by_reason.items())

    def export(self, rows: pd.DataFrame, name: Callable[[str], str]) -> pa.Table:
        table = group_table(self.study).take(rows.index.to_numpy())
        members = table["members"].combine_chunks()
        names = pa.array(map(name, members.flatten().to_pylist()), pa.string())
        table = table.set_column(1, "members", pa.ListArray.from_arrays(members.offsets, names))
        for column in rows.columns.intersection(list(INDICATORS)):
            table = table.append_column(column, pa.array(rows[column]))
        return table


def listed_at(view: View, suspects: Suspects, min_products: int) -> GroupList:
    """The list, or while it is being made, the last one."""
    study = view.study()

    def measure(value: int) -> GroupList:
        chosen = study.with_settings(min_products=value)
        return view.recall(("group list", value, suspects.version), lambda: _group_list(chosen, suspects))

    key = (view.identity, min_products, suspects.version)
    outcome = jobs.latest(
        "groups", key, partial(measure, min_products), "Measuring groups", wait=True, where=view.notices
    )
    if outcome.fresh and st.session_state.get("groups_prepared") != key:
        # The slider's next stop is then ready before it gets there.
        st.session_state["groups_prepared"] = key
        jobs.Job(key, partial(measure, min_products + 1), "Measuring groups", delay=0.2)
    assert outcome.value
    return outcome.value


def _group_list(study: Study, suspects: Suspects) -> GroupList:
    found, measured = study.get(groups), study.get(group_indicators)
    rows = {
        "group": np.arange(1, len(found) + 1),
        "members": found.members.sizes,
        "suspects": count_among(found.members, np.flatnonzero(suspects.classes == FAKE)),
        "products": found.products.sizes,
    }
    return GroupList(study, found, pd.DataFrame(rows | measured.values), measured.absent)


def show_table(
    rows: pd.DataFrame, selected: int, suspects: Suspects, on_select: Callable[[int], None]
) -> None:
    """The first rows, and the selected one wherever it ranks. A click on any cell selects its group."""
    shown = rows.head(SHOWN)
    if selected not in shown.index:
        shown = pd.concat([rows.loc[[selected]], shown])
    number = partial(st.column_config.NumberColumn, width=72)
    columns = {
        "drawn": st.column_config.TextColumn(
            "", width=30, pinned=True, help="The group that is drawn below."
        ),
        "group": number("Group", format="localized", pinned=True),
        "members": number("Accounts"),
        "suspects": number(
            suspects.words[FAKE].capitalize(), help=f"How many of them are {suspects.words[FAKE]}."
        ),
        "products": number("Products", help="How many products all of them reviewed."),
        "mean": st.column_config.ProgressColumn(
            "Mean",
            width=105,
            min_value=0,
            max_value=1,
            format="%.2f",
            help="The mean of the indicators to the right.",
        ),
    }
    for found in indicators_in("CBI"):
        columns[found.name] = number(
            found.name, width=56, format="%.2f", help=f"**{found.title}.** {found.definition}"
        )

    def clicked() -> None:
        for row, _ in st.session_state["group_table"].selection.cells:
            on_select(int(shown.index[row]))

    st.dataframe(
        shown.assign(drawn=np.where(shown.index == selected, "▶", "")),
        key="group_table",
        height=min(7, len(shown)) * 35 + 38,
        hide_index=True,
        column_order=["drawn", *shown.columns],
        column_config=columns,
        on_select=clicked,
        selection_mode="single-cell",
    )
    meanings = "; ".join(
        f"**{name}** {INDICATORS[name].title.lower()}" for name in shown if name in INDICATORS
    )
    cut = f"The first {SHOWN} of {text.count(len(rows), 'group')}. " * (len(rows) > SHOWN)
    st.caption(f"{cut}Click a row to draw it. From 0 to 1, higher is more suspicious: {meanings}.")
