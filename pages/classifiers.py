"""Which method and settings are best, and what changes if I move this?"""

import streamlit as st

from spamviz.evaluation.compare import SPLIT
from spamviz.ui import session
from spamviz.ui.classifiers import figures, studies
from spamviz.ui.classifiers.applying import show_applied
from spamviz.ui.classifiers.bench import choose
from spamviz.ui.classifiers.confusion import show_confusion
from spamviz.ui.classifiers.unlabelled import show_unlabelled

st.title("Compare methods")
view = session.current()
view.require("reviewer", to="compare methods")
if view.truth is None:
    show_unlabelled(view)
    st.stop()

bench = choose(view)
if not bench.methods:
    st.info("Choose a method above.", icon=":material/info:")
    st.stop()
comparison = bench.comparison()
if comparison is None:
    st.stop()

level, summary = figures.show_summary(bench, comparison)
of_reviews = level is comparison.reviews
parts = {
    "Curves": lambda: figures.show_curves(level, summary),
    "Hits and mistakes": lambda: show_confusion(bench, level, of_reviews, bench.study.value(SPLIT) == "bfs"),
    "Measures and tests": lambda: figures.show_measures(bench, level, summary),
    "Indicator sets": lambda: studies.show_sets(bench),
    "Neighbours": lambda: studies.show_neighbours(bench),
    "Window": lambda: studies.show_window(bench),
    "Apply and see votes": lambda: show_applied(bench),
}
tabs = st.tabs(list(parts), key="tab", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, parts.values(), strict=True):
    if tab.open:
        with tab:
            show()
