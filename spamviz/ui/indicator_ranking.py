"""The indicators ranked by how well they separate, and the page's answer drawn from that."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from spamviz.charts.indicators import auc_bars
from spamviz.evaluation.distributions import Sides
from spamviz.evaluation.separation import FOLDS, MOST_PER_SIDE, separation, telling_words
from spamviz.indicators.table import IndicatorTable
from spamviz.ui import downloads, jobs, widgets
from spamviz.ui.indicator_sides import Comparison
from spamviz.ui.view import View

WORTH_NAMING = 0.6  # the least AUC


def show_ranking(
    view: View, table: IndicatorTable, comparison: Comparison, sides: Sides, key: Hashable, answer: Any
) -> None:
    """`key` stands for the table and the sides. The best indicators are named in the placeholder `answer`."""
    fewest, most = sorted(map(len, sides.both))
    if fewest < FOLDS:
        counts = " and ".join(comparison.counts(sides))
        answer.markdown(f"With {counts} accounts, one side is too small to say what separates them.")
        st.info(f"Ranking the indicators takes at least {FOLDS} accounts on each side.")
        return
    rank = partial(separation, table, sides, comparison.labelled)
    work = partial(view.recall, ("separation", key, comparison.labelled), rank)
    # The delay keeps the processor free while a slider is still moving.
    ranking = jobs.latest("separation", key, work, "Ranking the indicators", delay=0.8)
    if ranking.value is None:
        answer.markdown(":gray[Finding the indicators that separate best…]")
        return
    sentence = _best(ranking.value, " from ".join(comparison.names).lower())
    answer.markdown(sentence if ranking.fresh else f":gray[{sentence}]")
    ranked = ranking.value
    widgets.chart(view.recall(("aucs", ranked.to_json()), lambda: auc_bars(ranked)), "aucs")
    sample = f", on a sample of at most {MOST_PER_SIDE:,} accounts a side" * (most > MOST_PER_SIDE)
    st.caption(f"The mean over {FOLDS} folds{sample}.")
    downloads.table(ranking.value, "indicator-aucs", "Download the AUCs")
    if comparison.labelled and "Unigrams" in table.learners:
        _show_words(view, table, sides, key)


def _show_words(view: View, table: IndicatorTable, sides: Sides, key: Hashable) -> None:
    box = st.expander("The telling words", key="telling_words", on_change="rerun")
    if box.open:
        share = partial(st.column_config.NumberColumn, format="percent")
        box.dataframe(
            view.recall(("telling words", key), partial(telling_words, table, sides)),
            hide_index=True,
            column_config={
                "word": "Word",
                "suspects": share("Fake accounts that use it"),
                "others": share("Genuine accounts that use it"),
            },
        )


def _best(ranked: pd.DataFrame, sides: str) -> str:
    # With a handful of accounts, the best of 25 indicators is high by luck.
    clear = (ranked["auc"] >= WORTH_NAMING) & (ranked["auc"] - 2 * ranked["error"] > 0.5)
    best = ranked[clear & (ranked["family"] != "set")].head(3)
    if best.empty:
        return f"No single indicator clearly tells {sides} accounts."
    ways = ["" if pd.isna(higher) else "higher, " if higher else "lower, " for higher in best["higher"]]
    named = zip(best["title"], ways, best["auc"], strict=True)
    found = ", ".join(f"**{title}** ({way}AUC {auc:.2f})" for title, way, auc in named)
    meaning = "AUC, the area under the curve, runs from 0.5 (chance) to 1."
    return f"What best tells {sides} accounts: {found}. :gray[{meaning}]"
