"""Reasons from indicators: where an account is furthest from the genuine ones, on the side of the fakes."""

import numpy as np

from spamviz.dumps.labels import FAKE
from spamviz.methods.features import features_of, training_sample
from spamviz.methods.method import account_labels
from spamviz.study import Study

_SHOWN = 3
_SAMPLE = 20_000
_FURTHEST = 3  # in spreads; beyond it a rare word would outweigh an indicator that tells the classes apart


def standing_out(study: Study, accounts: np.ndarray) -> list[str]:
    """A sentence for each account. It describes the account, and is no trace of any model's workings."""
    if not len(accounts):
        return []
    features, sample = features_of(study), training_sample(study, _SAMPLE, keep_rare=True)
    taught, is_fake = np.ma.masked_invalid(features.raw(sample)), study.get(account_labels)[sample] == FAKE
    fake, genuine = (taught[part].mean(axis=0, dtype=float).filled(np.nan) for part in (is_fake, ~is_fake))
    spread = np.maximum(taught.std(axis=0, dtype=float).filled(0), 1e-9)
    against = [
        f"(genuine accounts average {_figure(usual)}, fake ones {_figure(suspect)})"
        for usual, suspect in zip(genuine, fake, strict=True)
    ]
    titles, sentences = features.titles, []
    for chunk in np.array_split(accounts, 1 + len(accounts) // _SAMPLE):
        values = features.raw(chunk)
        beyond_midpoint = np.clip((values - (fake + genuine) / 2) / spread, -_FURTHEST, _FURTHEST)
        strength = np.nan_to_num(beyond_midpoint * (fake - genuine) / spread)
        for row, columns in enumerate(np.argsort(-strength, axis=1, kind="stable")[:, :_SHOWN]):
            facts = [
                f"{titles[column]}: {_figure(values[row, column])} {against[column]}."
                for column in columns
                if strength[row, column] > 0
            ]
            sentences.append(
                " ".join(facts) or "No single indicator is nearer to the fake accounts' average."
            )
    return sentences


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 10 else f"{value:.2g}" if abs(value) >= 1e-4 else "0"
