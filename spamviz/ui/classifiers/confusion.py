"""The confusion matrix, whose cells list their accounts or reviews."""

import numpy as np
import pandas as pd
import streamlit as st

from spamviz.dumps.dump import Dump
from spamviz.evaluation.compare import Level
from spamviz.ui import downloads, links, text
from spamviz.ui.classifiers.bench import Bench
from spamviz.ui.classifiers.figures import TITLES

# Whether its cases are fake, and whether they are flagged.
CELLS = {"caught": (True, True), "missed": (True, False), "accused": (False, True), "cleared": (False, False)}
NAMES = {"caught": "caught", "missed": "missed", "accused": "wrongly flagged", "cleared": "left alone"}
LISTED = 500


def show_confusion(bench: Bench, level: Level, of_reviews: bool, splits_overlap: bool) -> None:
    left, right = st.columns(2, gap="large")
    method = left.selectbox(
        "Method", list(level.answers), format_func=TITLES.__getitem__, key="of", bind="query-params"
    )
    chosen = linked if (linked := st.query_params.get("cell", "")) in CELLS else "accused"
    members = {cell: level.cell(method, bench.threshold, *kind) for cell, kind in CELLS.items()}

    widths = [1, 2, 2]
    for column, heading in zip(left.columns(widths)[1:], ("Flagged", "Not flagged"), strict=True):
        column.markdown(f"**{heading}**", text_alignment="center")
    for label, cells in (("Fake", ("caught", "missed")), ("Genuine", ("accused", "cleared"))):
        side, *columns = left.columns(widths, vertical_alignment="center", gap="xsmall")
        side.markdown(f"**{label}**")
        for cell, column in zip(cells, columns, strict=True):
            column.button(
                f"**{np.count_nonzero(members[cell]):,}** {NAMES[cell]}",
                key=f"cell:{cell}",
                type="primary" if cell == chosen else "secondary",
                width="stretch",
                on_click=st.query_params.update,
                kwargs={"cell": cell},
            )
    left.caption(
        "Click a cell to list it, the most confident first."
        + " The splits overlap, so a case counts once for each split that tests it." * splits_overlap
    )

    dump, answers = bench.study.dump, level.answers[method].where(members[chosen])
    doubt = -answers.score if CELLS[chosen][1] else answers.score
    name = text.namer()

    def listing(most: int) -> pd.DataFrame:
        first = np.argpartition(doubt, most)[:most] if most < len(doubt) else np.arange(len(doubt))
        first = first[np.argsort(doubt[first], kind="stable")]
        return _cases(dump, answers.code[first], of_reviews).assign(
            score=answers.score[first], split=answers.split[first] + 1
        )

    def whole() -> pd.DataFrame:
        rows = listing(len(doubt))
        return rows.assign(reviewer=rows["reviewer"].map(name))

    with right:
        if not len(doubt):
            st.info(f"No {'review' if of_reviews else 'account'} is {NAMES[chosen]}.")
            return
        links.table(
            listing(LISTED),
            "cell_cases",
            {"reviewer": "reviewer", "review_id": "review"},
            total=len(doubt),
            height=320,
            column_config={
                "reviewer": "Account",
                "review_id": "Review",
                "reviews": "Reviews",
                "split": "Split",
                "score": st.column_config.ProgressColumn("Score", format="%.2f", min_value=0, max_value=1),
            },
        )
        downloads.table(whole, f"{method}-{chosen}", "Download this cell")


def _cases(dump: Dump, codes: np.ndarray, of_reviews: bool) -> pd.DataFrame:
    if of_reviews:
        reviews, authors = dump.reviews["review_id"].take(codes), dump.reviewer_ids.take(dump.reviewer[codes])
        return pd.DataFrame({"review_id": reviews.to_pandas(), "reviewer": authors.to_pandas()})
    starts = dump.by_reviewer.starts
    return pd.DataFrame(
        {"reviewer": dump.reviewer_ids.take(codes).to_pandas(), "reviews": starts[codes + 1] - starts[codes]}
    )
