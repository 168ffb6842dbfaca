"""A method's scores for the unlabelled accounts, and the neighbours that voted on each."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import streamlit as st

from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN
from spamviz.evaluation.suspects import Suspects, suspects
from spamviz.methods.catalogue import METHODS
from spamviz.ui import downloads, links, text
from spamviz.ui.classifiers.bench import Bench, show_notes
from spamviz.ui.classifiers.figures import TITLES

LABELS = {FAKE: "fake", GENUINE: "genuine", UNKNOWN: "none"}
SCORE = st.column_config.ProgressColumn("Score", format="%.2f", min_value=0, max_value=1, width="small")


def show_applied(bench: Bench) -> None:
    left, right = st.columns(2, gap="large")
    names = sorted((method.name for method in bench.methods), key=lambda name: METHODS[name].votes is None)
    method = METHODS[
        left.selectbox("Apply", names, format_func=TITLES.__getitem__, key="apply", bind="query-params")
    ]
    sought = right.text_input("Find an account", type="search", placeholder="Its exact id").strip()
    code = pc.index(bench.study.dump.reviewer_ids, text.account_id(sought)).as_py() if sought else -1
    if sought and code < 0:
        right.caption(f"No account has the id {text.plain(sought)}.")
    found = bench.latest(
        "suspects", lambda study: suspects(study, method, None if code < 0 else code), method.name, code
    )
    if not found:
        return

    flagged = np.count_nonzero(found.flags(found.ranked, bench.threshold))
    st.markdown(
        f"Having learned from all the labels, **{found.method.title}** flags {flagged:,} of the "
        f"{text.count(len(found.ranked), 'unlabelled account')} that it can judge."
        if found.unlabelled
        else f"Every account has a label already. This is how **{found.method.title}** scores them, "
        "which is no test: it learned from them."
    )
    if len(found.listed):
        left, right = st.columns(2, gap="large")
        with left:
            row = _choose_account(bench, found)
        with right:
            _show_account(found, found.listed.iloc[row])
    show_notes(found.notes)


def _choose_account(bench: Bench, found: Suspects) -> int:
    listed, dump, name = found.listed, bench.study.dump, text.namer()
    shown = listed[["reviewer", "score"]].assign(
        flagged=found.flags(listed["code"].to_numpy(), bench.threshold)
    )
    state = links.table(
        shown,
        f"suspects:{found.method.name}:{listed['code'].iloc[0]}",
        {"reviewer": "reviewer"},
        total=max(len(found.ranked), len(listed)),
        height=360,
        on_select="rerun",
        selection_mode="single-row-required",
        column_config={"reviewer": "Account", "score": SCORE, "flagged": "Flagged"},
    )

    def whole() -> pd.DataFrame:
        ids, flags = (
            dump.reviewer_ids.take(found.ranked).to_pandas(),
            found.flags(found.ranked, bench.threshold),
        )
        return pd.DataFrame(
            {"reviewer": ids.map(name), "score": found.prediction.scores[found.ranked], "flagged": flags}
        )

    downloads.table(whole, f"{found.method.name}-scores", "Download all these scores")
    return min(state.selection.rows[0], len(listed) - 1) if state.selection.rows else 0


def _show_account(found: Suspects, account: pd.Series) -> None:
    label = "" if account["label"] == UNKNOWN else f", labelled {LABELS[account['label']]}"
    links.case(
        "reviewer", account["reviewer"], f"Open the case of {text.account(account['reviewer'])}{label}"
    )
    if account["reasons"]:
        st.markdown(text.plain(account["reasons"]))
    votes = found.votes[found.votes["code"] == account["code"]]
    if not len(votes):
        st.caption(
            "No neighbour votes on this account." if found.method.votes else "This method takes no votes."
        )
        return
    links.table(
        votes.drop(columns="code").assign(
            label=votes["label"].map(LABELS), similarity=votes["similarity"].where(votes["similarity"] > 0)
        ),
        "voters",
        {"voter": "reviewer"},
        column_config={
            "label": "Its label",
            "score": st.column_config.NumberColumn("Its score", format="%.2f"),
            "similarity": st.column_config.NumberColumn(
                "Similarity",
                format="%.3f",
                help="How alike their groups are, or the weight of their link. "
                "Empty for a voter that was chosen by its indicators.",
            ),
        },
    )
