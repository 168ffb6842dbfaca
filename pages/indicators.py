"""Which indicators separate the suspects from the rest? Figures 1 to 4 of Xu et al. 2013."""

from functools import partial

import pandas as pd
import streamlit as st

from spamviz.charts.indicators import histograms
from spamviz.collusion.groups import MIN_MEMBERS, MIN_PRODUCTS
from spamviz.evaluation.distributions import LEAST_REVIEWS, distributions, single_indicators
from spamviz.indicators.catalogue import INDICATORS
from spamviz.indicators.collusive.timing import BETA, TAU
from spamviz.indicators.indicator import FAMILIES
from spamviz.indicators.table import as_arrow, indicator_table
from spamviz.ui import downloads, jobs, session, text, widgets
from spamviz.ui.indicator_range import list_accounts, range_controls, select_drawn
from spamviz.ui.indicator_ranking import show_ranking
from spamviz.ui.indicator_sides import comparison_for

st.title("Indicators")
view = session.current()
dump = view.require("reviewer", to="compute indicators")
comparison = comparison_for(view)
answer = st.container(height=54, border=False).empty()  # a fixed height holds the slider still
if not comparison.labelled:
    st.caption(
        "Without labels for both fake and genuine accounts, this compares the flagged accounts with the "
        "rest. **That is no validation**: it describes the flags, which rest on some of the same behaviour."
    )

slider, more = st.columns([3, 1], vertical_alignment="center", gap="large")
least_reviews = widgets.control(LEAST_REVIEWS, slider)
settings = widgets.controls(
    (TAU, BETA, MIN_MEMBERS, MIN_PRODUCTS), more.popover("Group settings", icon=":material/tune:")
)
study = view.study(**settings)
wanted = study.key(indicator_table)
computed = jobs.latest(
    "indicators", wanted, lambda: (wanted, study.get(indicator_table)), "Computing indicators", wait=True
)
assert computed.value
table_key, table = computed.value
sides = comparison.sides.with_at_least(least_reviews)
if not len(sides.suspects) + len(sides.others):
    st.info(f"None of these accounts has {least_reviews} reviews. Move the slider to the left.")
    st.stop()
shown = (table_key, comparison.sides.version, least_reviews)

singles = single_indicators(table)
families = {
    FAMILIES[family]: names
    for family in reversed(FAMILIES)
    if (names := [name for name in singles if INDICATORS[name].family == family])
}
# With no groups, their indicators are all 0, and so no place to start.
start = next(
    (title for title, names in families.items() if table.columns[names[-1]].varies), next(iter(families))
)
row = st.container(horizontal=True, horizontal_alignment="distribute")
family = row.segmented_control(
    "Kind of indicator", families, default=start, required=True, key="family", bind="query-params",
    help="The paper's collusive (CBI), individual (IBI) and linguistic (LI) indicators: Figures 1 to 3.",
)  # fmt: skip
style = row.segmented_control(
    "Histogram", ("Cumulative", "Plain"), default="Cumulative", required=True, key="histogram",
    bind="query-params",
)  # fmt: skip
plot = st.container()

st.subheader("Accounts in a range")
chosen = range_controls(table)
with st.container():
    if chosen:
        list_accounts(dump, table, sides, comparison.names, chosen)

bins = view.recall(("distributions", *shown, family), lambda: distributions(table, families[family], sides))
figure = histograms(bins, comparison.names, style == "Cumulative", chosen, comparison.other_colour)
widgets.chart(
    figure,
    "histograms",
    plot,
    on_select=partial(select_drawn, "histograms", bins),
    selection_mode="box",
    config={"displayModeBar": False},
)
reading = (
    "up to each value; the wider the gap, the more it tells" if style == "Cumulative" else "at each value"
)
counts = " and of the ".join(comparison.counts(sides))
plot.caption(
    f"The share of the {counts} accounts {reading}. The last bin takes all higher "
    "values. Point at a heading for its definition, and drag across a panel to list its accounts."
)

st.subheader(
    "How well each one separates",
    help="The paper's Figure 4. AUC is the area under the ROC curve: how often a logistic regression puts a "
    "suspect above another account, on accounts that it did not learn from.",
)
show_ranking(view, table, comparison, sides, shown, answer)

absent = table.absent
if comparison.labelled:
    absent = {name: reason for name, reason in absent.items() if name not in table.learners}
title = f"Definitions, and why {len(absent)} of the {len(INDICATORS)} are absent" if absent else "Definitions"
reference = st.expander(title, key="definitions", on_change="rerun")
if reference.open:
    reference.table(
        pd.DataFrame(
            {
                "Name": [text.plain(name) for name in INDICATORS],
                "Indicator": [declared.title for declared in INDICATORS.values()],
                "Definition": [text.plain(declared.definition) for declared in INDICATORS.values()],
                "Absent because": [text.plain(absent.get(name, "")) for name in INDICATORS],
            }
        ),
        hide_index=True,
    )

name_of = text.namer()
footer = st.container(horizontal=True)
downloads.table(
    lambda: as_arrow(dump, table, raw=True).set_column(
        0, "reviewer", [list(map(name_of, dump.reviewer_ids.to_pylist()))]
    ),
    "indicators",
    "Download every account's indicators",
    footer,
)
downloads.figure(figure, "indicator-histograms", "Download the histograms", footer)
