"""Which indicators separate the suspects from the rest? Figures 1 to 4 of Xu et al. 2013."""

from functools import partial

import pandas as pd
import streamlit as st

from spamviz.charts.indicators import auc_bars, histograms
from spamviz.collusion.groups import MIN_MEMBERS, MIN_PRODUCTS
from spamviz.evaluation.distributions import LEAST_REVIEWS, distributions, single_indicators
from spamviz.evaluation.separation import FOLDS, MOST_PER_SIDE, separation
from spamviz.indicators.catalogue import INDICATORS
from spamviz.indicators.collusive.timing import BETA, TAU
from spamviz.indicators.indicator import FAMILIES
from spamviz.indicators.table import as_arrow, indicator_table
from spamviz.ui import downloads, jobs, session, text, widgets
from spamviz.ui.indicator_range import list_accounts, range_controls, select_drawn
from spamviz.ui.indicator_sides import comparison_for

st.title("Indicators")
view = session.current()
dump = view.require("reviewer", to="compute indicators")
comparison = comparison_for(view)
answer = st.empty()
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
counts = [f"{len(side):,} {name.lower()}" for side, name in zip(sides.both, comparison.names, strict=True)]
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
    selection_mode=("box", "points"),
    config={"displayModeBar": False},
)
reading = (
    "up to each value; the wider the gap, the more it tells" if style == "Cumulative" else "at each value"
)
plot.caption(
    f"The share of the {' and of the '.join(counts)} accounts {reading}. The last bin takes all higher "
    "values. Point at a heading for its definition, and drag across a panel to list its accounts."
)

st.subheader(
    "How well each one separates",
    help="The paper's Figure 4. AUC is the area under the ROC curve: how often a logistic regression puts a "
    "suspect above another account, on accounts that it did not learn from.",
)
fewest, most = sorted(map(len, sides.both))
if fewest < FOLDS:
    answer.markdown(f"There are {' and '.join(counts)} accounts here: too few to say what separates them.")
    st.info(f"Ranking the indicators takes at least {FOLDS} accounts on each side.")
else:
    rank = partial(separation, table, sides, comparison.labelled)
    ranking = jobs.latest(
        "separation",
        shown,
        lambda: view.recall(("separation", *shown, comparison.labelled), rank),
        "Ranking the indicators",
        delay=0.8,
    )
    if ranking.value is None:
        answer.markdown("Finding the indicators that separate best…")
    else:
        best = ranking.value[ranking.value["family"] != "set"].head(3).query("auc >= 0.6")
        sides_named = " from ".join(name.lower() for name in comparison.names)
        direction = best["higher"].map({True: "higher, ", False: "lower, "}).fillna("")
        found = [
            f"**{title}** ({way}AUC {auc:.2f})"
            for title, way, auc in zip(best["title"], direction, best["auc"], strict=True)
        ]
        answer.markdown(
            f"What best tells {sides_named} accounts: {', '.join(found)}."
            if found
            else f"No single indicator tells {sides_named} accounts much better than chance."
        )
        widgets.chart(auc_bars(ranking.value), "aucs")
        sample = f", on a sample of at most {MOST_PER_SIDE:,} accounts a side" * (most > MOST_PER_SIDE)
        st.caption(f"The mean over {FOLDS} folds{sample}.")
        downloads.table(ranking.value, "indicator-aucs", "Download the AUCs")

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
