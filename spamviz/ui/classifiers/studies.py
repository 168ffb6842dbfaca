"""Xu's studies of indicator sets, neighbours and the window: Table 2, and Figures 6 to 9."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from spamviz.charts import classifiers as charts
from spamviz.collusion.graph import WINDOW
from spamviz.evaluation.compare import SPLIT
from spamviz.evaluation.metrics import with_errors
from spamviz.evaluation.neighbourhoods import neighbourhoods
from spamviz.evaluation.sweeps import BASELINES, KS, WINDOWS, Sweep, sweep
from spamviz.indicators.catalogue import SET_TITLES
from spamviz.indicators.table import INDICATORS_PARAMETER
from spamviz.methods.catalogue import METHODS
from spamviz.methods.knn import K
from spamviz.methods.method import Method
from spamviz.parameters import Parameter
from spamviz.ui import downloads, widgets
from spamviz.ui.classifiers.bench import Bench, show_notes
from spamviz.ui.classifiers.figures import TITLES, p_in_words, show_metrics

SETS = ("LI", "IBI", "CBI", "BI", "ALL")
_ONLY_FOLDS = "The paper used the BFS split here; choose it under Split."


def show_sets(bench: Bench) -> None:
    st.subheader("Which indicators does each method need?", help="Xu's Table 2.")
    methods = [method for method in bench.methods if INDICATORS_PARAMETER in method.parameters]
    if not methods:
        st.info("None of the chosen methods has a choice of indicators. Add KNN+, Collective, SVM or KNN.")
    elif swept := _sweep(bench, methods, INDICATORS_PARAMETER, SETS):
        table = swept.table(bench.threshold)
        table = table.sort_values("method", key=lambda names: names.map(list(METHODS).index), kind="stable")
        cells = with_errors(table)[["method", "precision", "recall", "f1", "mcc"]]
        cells.insert(1, "indicators", [f"{SET_TITLES[name]} ({name})" for name in table["indicators"]])
        config: dict[str, Any] = {"indicators": "Indicators"}
        for baseline in BASELINES:
            if (column := f"p_vs_{baseline}") in table:
                cells[column] = table[column].map(p_in_words)
                meaning = (
                    f"The p-value of a paired t-test on F1 against {TITLES[baseline]} on the same indicators."
                )
                config[column] = st.column_config.TextColumn(
                    f"p, {TITLES[baseline]}", help=meaning, alignment="right"
                )
        show_metrics(cells, "sets", config)
        show_notes([*swept.notes, *[_ONLY_FOLDS] * (bench.study.value(SPLIT) == "folds")])
        downloads.table(table, "indicator-sets", "Download this table")


def show_neighbours(bench: Bench) -> None:
    k = bench.study.value(K)
    found = bench.latest("neighbourhoods", lambda study: study.get(neighbourhoods), ignoring=K.name)
    with st.container():
        if found:
            left, right = st.columns(2, gap="large")
            left.subheader(
                "Are fakes alike?",
                help="Xu's Figure 6. KNN+ does well where mixed pairs lie far below the others.",
            )
            _draw(charts.similarities(found.similarities), "similarities", left)
            right.subheader("Are there enough voters?", help="Xu's Figure 7.")
            _draw(charts.neighbour_counts(found.neighbours, k), "neighbours", right)
            show_notes(found.notes)
    st.subheader("How many should vote in KNN+?", help="Xu's Figure 8, with standard errors.")
    _show_along(bench, METHODS["knn-plus"], K, KS)


def show_window(bench: Bench) -> None:
    st.subheader(
        "Does the window matter to the collective method?", help="Xu's Figure 9, with standard errors."
    )
    if reason := bench.study.dump.lacks("date"):
        st.info(f"The window changes nothing here: {reason}.", icon=":material/info:")
        return
    _show_along(bench, METHODS["collective"], WINDOW, WINDOWS)
    show_notes([_ONLY_FOLDS] * (bench.study.value(SPLIT) == "folds"))


def _show_along(bench: Bench, method: Method, parameter: Parameter[int], values: Sequence[int]) -> None:
    if swept := _sweep(bench, [method], parameter, values):
        table, current = swept.table(bench.threshold), bench.study.value(parameter)
        _draw(
            charts.by_parameter(table, parameter.name, parameter.title, current), f"by-{parameter.name}", st
        )
        show_notes(swept.notes)


def _sweep(
    bench: Bench, methods: Sequence[Method], parameter: Parameter[Any], values: Sequence[Any]
) -> Sweep | None:
    return bench.latest(
        f"sweep of {parameter.name}",
        lambda study: sweep(study, methods, parameter, values),
        *(method.name for method in methods),
        ignoring=parameter.name,
    )


def _draw(figure: go.Figure, stem: str, where: Any) -> None:
    widgets.chart(figure, stem, where)
    downloads.figure(figure, stem, where=where)
