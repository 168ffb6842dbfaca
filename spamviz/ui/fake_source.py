"""What counts as fake on /regularities: labels, moderators' decisions, or a method's flags."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import streamlit as st

from spamviz.dumps.dump import Dump
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN, Labels
from spamviz.methods.catalogue import METHODS
from spamviz.methods.scoring import result_of
from spamviz.results.result import Result
from spamviz.study import Study
from spamviz.ui import jobs
from spamviz.ui.view import View

LABELS, DECISIONS, FLAGS = "Labels", "Decisions", "Flags"


def choose_source(view: View, where: Any) -> tuple[str, Study | None]:
    """The choice, and a study whose labels stand for it. None if there is nothing of that kind."""
    study = view.study()
    source = where.segmented_control(
        "What counts as fake",
        [LABELS, DECISIONS, FLAGS],
        default=LABELS if view.truth else FLAGS,
        required=True,
        key="source",
        bind="query-params",
    )
    if source == LABELS:
        labels = view.truth
    elif source == DECISIONS:
        decided = study.decisions
        labels = decided and view.recall(
            ("confirmed", decided.version, view.about(_token)),
            lambda: confirmed(study.dump, decided, _own_flags(view, study)),
        )
    else:
        labels = _flags(view, study, where)
    return source, replace(study, labels=labels, decisions=None) if labels else None


def confirmed(dump: Dump, decided: Labels, flags: Labels) -> Labels:
    """Moderators see only suspects, so those they cleared are no sample. Everybody else stands in.

    Of a confirmed account's reviews only the flagged count, and not those that it wrote as cover.
    """
    accounts = np.where(decided.reviewers == FAKE, FAKE, GENUINE).astype(np.int8)
    of_author = np.append(accounts, np.int8(GENUINE))[dump.reviewer]
    of_author[flags.reviews != FAKE] = GENUINE
    return Labels(accounts, np.where(decided.reviews != UNKNOWN, decided.reviews, of_author))


def _flags(view: View, study: Study, where: Any) -> Labels | None:
    usable = [
        name
        for name, method in METHODS.items()
        if not study.dump.lacks(*method.needs) and (view.truth or not method.needs_labels)
    ]
    name = where.selectbox(
        "Method",
        sorted(usable, key=lambda name: name != "auto"),
        format_func=lambda name: METHODS[name].title,
        key="method",
        bind="query-params",
        width=220,
    )
    if name == "auto":
        return _own_flags(view, study)

    method, learning = METHODS[name], replace(study, labels=view.truth, decisions=None)
    key = ("flags", learning.key(method.predict))

    def score() -> Labels:
        return learning.memory.recall(key, lambda: _flags_of(study.dump, result_of(learning, method)))

    return jobs.latest("flags", key, score, f"Running {method.title}", wait=True, where=st).value


def _own_flags(view: View, study: Study) -> Labels:
    result = view.result
    return view.recall(("flags", view.about(_token)), lambda: _flags_of(study.dump, result))


def _token(_result: Result) -> object:
    """Stands for a result in a cache key, without keeping it or the dump in memory."""
    return object()


def _flags_of(dump: Dump, result: Result) -> Labels:
    """What a method could not judge stays unknown."""

    def verdicts(table: pa.Table, column: str, ids: pa.Array) -> np.ndarray:
        unflagged = pc.if_else(pc.is_null(table["score"], nan_is_null=True), UNKNOWN, GENUINE)
        given = pc.if_else(table["flagged"], FAKE, unflagged)
        rows = pc.index_in(ids, table[column].cast(ids.type))
        return pc.fill_null(given.take(rows), UNKNOWN).to_numpy().astype(np.int8)

    return Labels(
        verdicts(result.table("reviewers"), "reviewer", dump.reviewer_ids),
        verdicts(result.table("reviews"), "review_id", dump.reviews["review_id"]),
    )
