"""One method, run on each split with that split's labels hidden."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from spamviz import progress
from spamviz.dumps.labels import UNKNOWN, Labels
from spamviz.engine.kernels import together
from spamviz.evaluation.splits import Splits, training_labels, written_by
from spamviz.methods.method import THRESHOLD, Method
from spamviz.study import CallMemory, Memory, Study


@dataclass(frozen=True)
class Answers:
    """What a method said of accounts or of reviews, split after split."""

    split: np.ndarray
    code: np.ndarray  # a reviewer code or a review's row
    score: np.ndarray  # NaN where the method can't judge
    flagged: np.ndarray | None  # None: the flag follows the threshold

    def where(self, kept: np.ndarray) -> Answers:
        flagged = None if self.flagged is None else self.flagged[kept]
        return Answers(self.split[kept], self.code[kept], self.score[kept], flagged)

    def flags(self, threshold: float) -> np.ndarray:
        return self.score >= threshold if self.flagged is None else self.flagged


@dataclass(frozen=True)
class Trial:
    accounts: Answers
    reviews: Answers  # the tested accounts' labelled reviews
    notes: tuple[str, ...]


class _RoundMemory(CallMemory):
    """Keeps what a round learns out of a shared cache, where it would oust what all the labels taught."""

    def __init__(self, shared: Memory, labels: Labels | None) -> None:
        super().__init__()
        self._shared, self._version = shared, labels and labels.version

    def recall[T](self, key: Any, compute: Callable[[], T]) -> T:
        learned = isinstance(key[-1], tuple) and self._version in key[-1]
        return super().recall(key, compute) if learned else self._shared.recall(key, compute)


def reported_as(doing: str, done: float) -> AbstractContextManager[None]:
    """Restate a part's reports, so that the bar only moves forward. "{}" is the part's text."""
    outer = copy_context()
    return progress.listening(lambda inner, _: outer.copy().run(progress.report, doing.format(inner), done))


def trial_of(study: Study, method: Method, splits: Splits) -> Trial:
    key = (study.key(method.predict), "trial", study.labels and study.labels.version, splits.version)
    return study.memory.recall(key, lambda: _run(study, method, splits))


def _run(study: Study, method: Method, splits: Splits) -> Trial:
    rounds = [partial(_round, study, method, splits, number) for number in range(len(splits))]
    # The first round runs alone: it computes what needs no labels, and the others find that remembered.
    done = [rounds[0](), *together(*rounds[1:])]
    # Rounds give the same note with slightly different counts; one of each kind is enough.
    notes = {re.sub(r"[\d,.]+", "", note): note for each in done for note in each.notes}
    threshold = study.value(THRESHOLD)
    accounts = _joined([each.accounts for each in done], threshold)
    return Trial(accounts, _joined([each.reviews for each in done], threshold), tuple(notes.values()))


def _round(study: Study, method: Method, splits: Splits, number: int) -> Trial:
    dump, tested = study.dump, splits.tested[number]
    assert study.labels is not None
    blind = replace(study, labels=training_labels(dump, study.labels, splits.hidden[number]), decisions=None)
    with reported_as(f"Testing {method.title}", number / len(splits)):
        progress.report("Starting a split")
        if method.predict_some:
            said = method.predict_some(blind, tested)
        else:
            said = replace(blind, memory=_RoundMemory(study.memory, blind.labels)).get(method.predict)
    rows = np.flatnonzero(study.labels.reviews != UNKNOWN)
    rows = rows[written_by(dump, tested)[rows]]
    authors = dump.reviewer[rows]

    def answers(codes: np.ndarray, scores: np.ndarray, accounts: np.ndarray) -> Answers:
        flagged = None if said.flagged is None else said.flagged[accounts]
        return Answers(np.full(len(codes), number, np.int8), codes.astype(np.int32), scores, flagged)

    review_scores = said.scores[authors] if said.review_scores is None else said.review_scores[rows]
    return Trial(
        answers(tested, said.scores[tested], tested), answers(rows, review_scores, authors), said.notes
    )


def _joined(parts: list[Answers], threshold: float) -> Answers:
    split, code, score = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("split", "code", "score")
    )
    if all(part.flagged is None for part in parts):
        return Answers(split, code, score, None)
    return Answers(split, code, score, np.concatenate([part.flags(threshold) for part in parts]))
