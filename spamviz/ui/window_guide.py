"""Xu's Table 1 and Figures 10 and 11, as a help in choosing the window."""

import streamlit as st

from spamviz.charts.windows import intervals_by_kind, weights_by_window
from spamviz.collusion.graph import MIN_COMMON, WINDOW, node_visits
from spamviz.collusion.windows import KINDS, window_guide
from spamviz.dumps.labels import FAKE, GENUINE
from spamviz.study import Study
from spamviz.ui import downloads, jobs, text, widgets
from spamviz.ui.suspects import Suspects
from spamviz.ui.view import View


def show(view: View, study: Study, suspects: Suspects) -> None:
    if reason := study.dump.lacks("date"):
        st.info(f"The window has no effect: {reason}.", icon=":material/info:")
        return
    key = ("window guide", study.key(node_visits), study.value(MIN_COMMON), suspects.version)
    guide = jobs.latest(
        "window guide", key, lambda: view.recall(key, lambda: window_guide(study, suspects.classes)),
        "Comparing windows", wait=True, where=view.notices,
    ).value  # fmt: skip
    assert guide
    if not guide.components["links"].any():
        st.info(
            "No accounts are linked at any usual window. Ask for fewer common products.",
            icon=":material/info:",
        )
        return
    fake, genuine = suspects.words[FAKE], suspects.words[GENUINE]
    names = dict(zip(KINDS, (f"Both {genuine}", f"One {fake}", f"Both {fake}"), strict=True))
    medians = guide.intervals.set_index("kind")["median"]
    advice = "A good window keeps the links between suspects and adds few between them and others."
    if KINDS[2] in medians:
        days = text.count(round(medians[KINDS[2]]), "day")
        advice += f" A window of **{days}** keeps half of the links between two {fake} accounts."
    st.markdown(advice)
    if not suspects.labelled:
        st.caption("With no labels, this compares flagged accounts with the rest, which is no validation.")

    left, right = st.columns(2)
    left.subheader(
        "How far apart they reviewed",
        anchor=False,
        help="Figure 11 of Xu et al. 2013: for each link at any window, the shortest window that makes it.",
    )
    widgets.chart(intervals_by_kind(guide.intervals, names, study.value(WINDOW)), "intervals", left)
    right.subheader(
        "How strong the links are",
        anchor=False,
        help="Figure 10 of Xu et al. 2013: the weights in the largest connected part.",
    )
    widgets.chart(weights_by_window(guide.weights, names), "weights", right)
    sample = f" The left figure uses a random {100 * guide.sampled:.2g}% of the accounts." * (
        guide.sampled < 1
    )
    st.caption(f"A box holds the middle half of the links, and its whiskers 90%.{sample}")

    st.subheader(
        "The largest connected part",
        anchor=False,
        help="Table 1 of Xu et al. 2013. Shares are of the links whose two ends have a class.",
    )
    table = guide.components.drop(columns="density")
    for kind in KINDS:
        table[f"{kind} share"] = table[kind] / table[list(KINDS)].sum(axis="columns")
    titles = {
        "window": "Window",
        "size": "Accounts",
        "fake": fake.capitalize(),
        "genuine": genuine.capitalize(),
        "links": "Links",
        **names,
    }
    columns = {
        name: st.column_config.NumberColumn(title, format="localized") for name, title in titles.items()
    }
    for kind, name in names.items():
        columns[f"{kind} share"] = st.column_config.NumberColumn(
            "Share", format="percent", step=0.001, help=name
        )
    columns["density"] = st.column_config.NumberColumn(
        "Density", format="%.4f", help="The share of all pairs that are linked."
    )
    order = [
        "window",
        "size",
        "fake",
        "genuine",
        *(name for kind in KINDS for name in (kind, f"{kind} share")),
        "density",
    ]
    table["density"] = guide.components["density"]
    st.dataframe(
        table, hide_index=True, column_order=order, column_config=columns, placeholder="", key="components"
    )
    downloads.table(
        table.rename(columns=lambda name: name.replace("fake", fake).replace("genuine", genuine)), "windows"
    )
