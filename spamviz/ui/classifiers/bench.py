"""What every part of the page works from: the chosen methods and settings, and their background jobs."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from spamviz.collusion.graph import WINDOW
from spamviz.errors import InputError
from spamviz.evaluation.compare import SPLIT, Comparison, compare, parameters_of
from spamviz.indicators.table import INDICATORS_PARAMETER
from spamviz.methods.catalogue import METHODS
from spamviz.methods.knn import K
from spamviz.methods.method import THRESHOLD, Method
from spamviz.parameters import Parameter
from spamviz.study import Study
from spamviz.ui import jobs, text, widgets
from spamviz.ui.cache import SHARED
from spamviz.ui.view import View

FIRST_SHOWN = ("auto", "knn-plus", "collective", "svm", "knn")
QUICK = ("knn-plus", "knn", "logistic", "naive-bayes")
LEADING: tuple[Parameter[Any], ...] = (THRESHOLD, INDICATORS_PARAMETER, SPLIT, K, WINDOW)


@dataclass(frozen=True)
class Bench:
    view: View
    study: Study  # with the labels to test against, and without the threshold, which refits nothing
    methods: tuple[Method, ...]
    threshold: float

    def latest[T](
        self, name: str, work: Callable[[Study], T], *key: Hashable, ignoring: str = ""
    ) -> T | None:
        """The last value of `work`, which runs anew when a setting other than `ignoring` moves."""
        study = replace(self.study, settings={k: v for k, v in self.study.settings.items() if k != ignoring})
        assert study.labels
        key = (
            study.dump.fingerprint,
            name,
            study.labels.version,
            tuple(sorted(study.settings.items())),
            *key,
        )
        return jobs.latest(name, key, lambda: SHARED.recall(key, lambda: work(study)), "Getting ready").value

    def comparison(self) -> Comparison | None:
        """Until the first one is ready, the quick methods stand in for it."""

        def of(name: str, methods: tuple[Method, ...]) -> Comparison | None:
            names = (method.name for method in methods)
            return self.latest(name, lambda study: compare(study, methods, lenient=True), *names)

        whole = of("comparison", self.methods)
        quick = tuple(method for method in self.methods if method.name in QUICK)
        with st.container():  # always there, so that what follows keeps its place
            if whole or len(quick) in (0, len(self.methods)):
                return whole
            st.caption("The quickest methods come first; the others follow.")
            try:
                return of("first look", quick)
            except InputError:  # the whole comparison will say why
                return None


def choose(view: View) -> Bench:
    """Draw the controls."""
    row = st.container(horizontal=True, vertical_alignment="bottom")
    names = row.pills(
        "Methods",
        list(METHODS),
        selection_mode="multi",
        default=[name for name in FIRST_SHOWN if name in METHODS],
        format_func=lambda name: METHODS[name].title,
        help="\n\n".join(f"**{method.title}**: {method.help}" for method in METHODS.values()),
        key="methods",
        bind="query-params",
    )
    row.button(
        "All",
        type="tertiary",
        help="Compare all methods.",
        on_click=st.session_state.update,
        kwargs={"methods": list(METHODS)},
    )
    methods = tuple(method for name, method in METHODS.items() if name in names)
    settings: dict[str, Any] = {}
    for parameter, column in zip(LEADING, st.columns([3, 2, 2, 3, 3], gap="medium"), strict=True):
        if parameter is WINDOW and (reason := view.require().lacks("date")):
            column.caption(f"No window to move: {reason}.")
            settings[WINDOW.name] = WINDOW.default
        else:
            settings[parameter.name] = widgets.control(parameter, column)
    # The parts that study KNN+ and the collective method show whichever methods are chosen.
    read = parameters_of([METHODS["knn-plus"], METHODS["collective"], *methods], settings[SPLIT.name])
    columns = st.expander("More settings").columns(4, gap="medium")
    for place, parameter in enumerate(parameter for parameter in read if parameter.name not in settings):
        settings[parameter.name] = widgets.control(parameter, columns[place % len(columns)])
    threshold = settings.pop(THRESHOLD.name)
    return Bench(view, Study(view.require(), settings, view.truth, None, SHARED), methods, threshold)


def show_notes(notes: Iterable[str], where: Any = st) -> None:
    if lines := [text.plain(note) for note in notes]:
        where.caption("  \n".join(lines))
