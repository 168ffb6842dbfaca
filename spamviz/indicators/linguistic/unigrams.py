"""The words that best tell fake accounts from genuine ones in the training labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN
from spamviz.indicators.arithmetic import ratio
from spamviz.indicators.columns import Columns
from spamviz.indicators.indicator import Absent, indicator
from spamviz.indicators.linguistic.usage import Usage, languages, usage
from spamviz.indicators.text.lexicons import stop_words
from spamviz.study import Study, step

UNIGRAMS = 100


@dataclass(frozen=True, eq=False)
class UnigramChooser:
    usage: Usage
    languages: tuple[str, ...]

    def __call__(self, labels: np.ndarray) -> Columns | Absent:
        """`labels` has FAKE or GENUINE for the training accounts, and UNKNOWN for every other."""
        if not (labels == FAKE).any() or not (labels == GENUINE).any():
            return Absent("they are chosen from labels, which need both fake and genuine accounts")
        vocabulary, training = self.usage.vocabulary, np.flatnonzero(labels != UNKNOWN)
        scores = chi_squared(self.usage.counts[training], labels[training] == FAKE)
        stops = pa.array(
            [word for language in self.languages for word in stop_words(language)], vocabulary.type
        )
        scores[pc.is_in(vocabulary, stops).to_numpy(zero_copy_only=False)] = 0
        ranked = pa.table({"code": np.arange(len(scores)), "score": scores, "word": vocabulary}).filter(
            scores > 0
        )
        best = ranked.sort_by([("score", "descending"), ("word", "ascending")])[:UNIGRAMS]
        if not len(best):
            return Absent("no word tells the labelled accounts apart")
        words = best["word"].to_pylist()
        return Columns(
            tuple(f"Unigrams_{word}" for word in words),
            self.usage.frequencies(self.usage.counts[:, best["code"].to_numpy()]),
            tuple(f"Share of the word “{word}”" for word in words),
        )


def chi_squared(counts: Any, fake: np.ndarray) -> np.ndarray:
    """For each word, from the table of accounts that are fake or not, and use the word or not."""
    accounts, fakes = float(len(fake)), float(fake.sum())
    users = np.bincount(counts.indices, minlength=counts.shape[1]).astype(np.float64)
    fake_users = np.bincount(counts[np.flatnonzero(fake)].indices, minlength=counts.shape[1])
    margins = users * (accounts - users) * fakes * (accounts - fakes)
    return ratio(accounts * (fake_users * accounts - users * fakes) ** 2, margins)


@indicator(
    "Unigrams", "LI", 1, "Telling words",
    f"The share of words that each of {UNIGRAMS} words makes up. They are those with the highest chi-squared "
    "on the training labels, stop words aside.",
    needs=("text",), needs_labels=True,
)  # fmt: skip
@step(usage, languages)
def unigrams(study: Study) -> UnigramChooser:
    other = study.get(languages).other
    return UnigramChooser(study.get(usage), ("en", "zh", other) if other else ("en", "zh"))
