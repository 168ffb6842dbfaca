"""The table of metrics, the curves, and SpamTracer's tables and bars."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from spamviz.charts import classifiers as charts
from spamviz.evaluation.census import census
from spamviz.evaluation.compare import SPLIT, Comparison, Level
from spamviz.evaluation.metrics import MEANINGS, METRICS, with_errors
from spamviz.indicators.table import INDICATORS_PARAMETER
from spamviz.methods.catalogue import METHODS
from spamviz.results.overview import percent
from spamviz.ui import downloads, widgets
from spamviz.ui.classifiers.bench import Bench, show_notes

SPAMTRACER_FIVE = ["spamtracer", "svm", "naive-bayes", "adaboost", "mlp"]
TITLES = {name: method.title for name, method in METHODS.items()}


def show_metrics(cells: pd.DataFrame, key: str, more: Mapping[str, Any] | None = None) -> None:
    """`cells` has `method`, and metrics as text."""
    config = {
        metric: st.column_config.TextColumn(title, help=MEANINGS[metric], alignment="right")
        for metric, title in METRICS.items()
    }
    st.dataframe(
        cells.assign(method=cells["method"].map(TITLES)),
        hide_index=True,
        height="content",
        row_height=30,
        placeholder="",
        column_config={"method": st.column_config.TextColumn("Method", width=130), **config, **(more or {})},
        key=key,
    )


def _verdict(summary: pd.DataFrame, of_reviews: bool) -> str:
    best = summary.loc[summary["f1"].idxmax()]
    cases = "reviews" if of_reviews else "accounts"
    verdict = (
        f"**{TITLES[best['method']]}** {'has the best F1: it ' * (len(summary) > 1)}"
        f"catches {percent(best['recall'])} of the fake {cases}, "
        f"and {percent(best['precision'])} of its flags are right."
        if best["f1"]
        else f"No method catches a fake {cases[:-1]} at this threshold. Lower it, or compare them by AUC."
    )
    return f"{verdict} Of the {cases} tested, {percent(best['base_rate'], 1)} are fake."


def show_summary(bench: Bench, comparison: Comparison) -> tuple[Level, pd.DataFrame]:
    """The answer and the table. Gives the accounts or the reviews, as the user chose, and their figures."""
    row = st.container(horizontal=True, vertical_alignment="center")
    answer, level = row.container(), comparison.accounts
    meaning = "Count the labelled reviews instead of the accounts."
    if comparison.reviews and row.toggle("By review", key="by_review", bind="query-params", help=meaning):
        level = comparison.reviews
    downloads.table(lambda: comparison.table(bench.threshold), "methods", "Download the table", row)
    summary = level.summary(bench.threshold)
    answer.markdown(_verdict(summary, level is comparison.reviews))
    show_metrics(with_errors(summary).drop(columns="base_rate"), "metrics")
    notes = [
        f"Mean ± standard error over {comparison.splits} splits, on {comparison.tested:,} accounts whose "
        "labels the methods were not shown.",
        *comparison.notes,
    ]
    notes += [
        f"{TITLES[name]} flags by evidence with so few labels, so the threshold does not move it."
        for name, answers in level.answers.items()
        if answers.flagged is not None
    ]
    show_notes(notes)
    st.expander("What the measures and abbreviations mean").markdown(_glossary(bench))
    return level, summary


def _glossary(bench: Bench) -> str:
    entries = {title: MEANINGS[metric] for metric, title in METRICS.items()}
    entries["ROC curve"] = "Receiver operating characteristic: fakes caught against genuine ones flagged."
    entries |= {method.title: method.help for method in bench.methods}
    entries |= {parameter.title: parameter.help for parameter in (INDICATORS_PARAMETER, SPLIT)}
    return "\n".join(f"- **{title}.** {meaning}" for title, meaning in entries.items())


def show_curves(level: Level, summary: pd.DataFrame) -> None:
    figure = charts.curves(level.curves, summary)
    widgets.chart(figure, "curves")
    row = st.container(horizontal=True, vertical_alignment="center")
    row.caption("All splits together. A dot is where a method flags now, and the dotted lines are chance.")
    downloads.figure(figure, "curves", where=row)


def show_measures(bench: Bench, level: Level, summary: pd.DataFrame) -> None:
    st.subheader(
        "Four measures, on the same splits", help="SpamTracer's Figure 5. The table above is its Table 4."
    )
    figure = charts.measures(summary)
    widgets.chart(figure, "measures")
    row = st.container(horizontal=True)
    row.button(
        "Compare SpamTracer's five", on_click=st.session_state.update, kwargs={"methods": SPAMTRACER_FIVE}
    )
    downloads.figure(figure, "measures", where=row)

    if len(summary) > 1:
        st.subheader("Is a difference more than chance?")
        tests = level.p_values(bench.threshold).rename(index=TITLES, columns=TITLES)
        st.dataframe(tests.map(p_in_words), height="content")
        st.caption(
            "P-values of two-tailed paired t-tests on F1. Below 0.05, chance hardly explains the gap. "
            "The splits share training labels, so these values lean low."
        )

    st.subheader("How much is labelled", help="SpamTracer's Table 3.")
    st.dataframe(
        bench.study.get(census),
        hide_index=True,
        placeholder="",
        width="content",
        column_config={
            "what": "",
            "labelled": st.column_config.NumberColumn("Labelled", format="localized"),
            "total": st.column_config.NumberColumn("Total", format="localized"),
        },
    )


def p_in_words(p: float) -> str:
    return "" if pd.isna(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"
