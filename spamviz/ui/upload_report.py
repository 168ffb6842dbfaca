"""What an upload came to: its size, what became of every row, and its labels."""

import numpy as np
import streamlit as st

from spamviz.dumps.dump import Dump
from spamviz.dumps.labels import FAKE, GENUINE, Labels
from spamviz.dumps.summary import summary_of
from spamviz.ui import downloads, text

SHOWN_ROWS = 100


def show_report(dump: Dump) -> None:
    summary, report = summary_of(dump), dump.report
    assert report
    figures = st.container(horizontal=True, gap="large", key="figures")
    for name in ("reviews", "reviewers", "products"):
        figures.metric(name.capitalize(), f"{summary[name]:,}", width="content")
    if summary["mean_rating"] is not None:
        figures.metric("Mean rating", f"{summary['mean_rating']:.2f}", width="content")
    if summary["first_date"]:
        figures.metric("Dates", f"{summary['first_date']} to {summary['last_date']}", width="content")

    aside = sum(report.set_aside.values())
    lines = [
        f"Of {text.count(report.rows, 'row')}, {report.kept:,} kept, "
        f"{report.merged:,} merged as copies and {aside:,} set aside."
    ]
    if summary["anonymous"] and dump.reviewer_count:
        lines.append(
            f"Anonymous (an empty, masked or placeholder name): {text.count(summary['anonymous'], 'review')}."
        )
    if lacking := [role for role in ("rating", "date", "text") if role not in dump.roles]:
        lines.append(f"No {' or '.join(lacking)} was found, so the checks that need one will be left out.")
    st.markdown("\n".join(f"- {text.plain(line)}" for line in (*lines, *report.notes)))
    if aside:
        reasons = "; ".join(f"{reason} ({count:,})" for reason, count in report.set_aside.items())
        with st.expander(f"Set aside: {text.plain(reasons)}", icon=":material/filter_alt_off:"):
            shown = report.rejected.slice(0, SHOWN_ROWS).to_pandas()
            shown["row"] = (
                "(hidden with the names)" if text.hiding_names() else shown["row"].str.slice(0, 500)
            )
            st.dataframe(shown.rename(columns=str.capitalize), hide_index=True, row_height=30)
            if aside > SHOWN_ROWS:
                st.caption(f"The first {SHOWN_ROWS} of {aside:,}.")
            downloads.table(report.rejected, "set-aside", "Download these rows")


def show_labels(labels: Labels | None, dump: Dump) -> None:
    if labels is None:
        if "label" in dump.roles:
            st.caption(
                "The labels in these files serve charts and comparisons only. "
                "To let them teach the detector, also drop their file under Labels."
            )
        return
    for noun, given in (("reviewer", labels.reviewers), ("review", labels.reviews)):
        fake, genuine = (int(np.count_nonzero(given == label)) for label in (FAKE, GENUINE))
        if fake or genuine:
            st.markdown(f"Labels: {fake:,} fake and {genuine:,} genuine, of {text.count(len(given), noun)}.")
