"""A method that has learned from all the labels, applied to the accounts that have none."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from spamviz import progress
from spamviz.dumps.labels import UNKNOWN
from spamviz.methods.method import Method, Prediction, account_labels
from spamviz.methods.nearest import NOBODY
from spamviz.study import Study

LISTED = 200


@dataclass(frozen=True)
class Suspects:
    method: Method
    prediction: Prediction
    unlabelled: bool  # false if every account has a label, and those are ranked instead
    ranked: np.ndarray  # the reviewer codes that the method can judge, highest score first
    listed: pd.DataFrame  # the first of those: code, reviewer, label, score, reasons
    votes: pd.DataFrame  # on the listed ones: code, voter, label, score, similarity
    notes: tuple[str, ...]

    def flags(self, codes: np.ndarray, threshold: float) -> np.ndarray:
        own = self.prediction.flagged
        return self.prediction.scores[codes] >= threshold if own is None else own[codes]


def suspects(study: Study, method: Method, first: int | None = None) -> Suspects:
    """`first` is a reviewer code to list before the rest."""
    study.dump.require(*method.needs, to=f"run {method.name}")
    labels, prediction, ids = study.get(account_labels), study.get(method.predict), study.dump.reviewer_ids
    scores, unlabelled = prediction.scores, bool((labels == UNKNOWN).any())
    judged = np.flatnonzero(np.isfinite(scores) & ((labels == UNKNOWN) == unlabelled))
    ranked = judged[np.argsort(-scores[judged], kind="stable")]
    codes = ranked[:LISTED] if first is None else np.array(list(dict.fromkeys([first, *ranked[:LISTED]])))

    progress.report("Writing reasons")
    listed = pd.DataFrame(
        {
            "code": codes,
            "reviewer": ids.take(codes).to_pylist(),
            "label": labels[codes],
            "score": scores[codes],
            "reasons": method.explain(study, codes) if method.explain and len(codes) else "",
        }
    )
    votes, notes = pd.DataFrame(columns=["code", "voter", "label", "score", "similarity"]), prediction.notes
    if method.votes and len(codes):
        cast = method.votes(study, codes)
        row, column = np.nonzero(cast.voters != NOBODY)
        voters = cast.voters[row, column]
        columns = (
            codes[row],
            ids.take(voters).to_pylist(),
            labels[voters],
            scores[voters],
            cast.similarity[row, column],
        )
        votes = pd.DataFrame(dict(zip(votes.columns, columns, strict=True)))
        notes = tuple(dict.fromkeys(notes + cast.notes))
    return Suspects(method, prediction, unlabelled, ranked, listed, votes, notes)
