"""Bags of words: how often each word occurs in a document, which is any set of texts."""

from typing import NamedTuple

import numpy as np

from spamviz.engine.kernels import kernel
from spamviz.indicators.text.words import Words


class Bags(NamedTuple):
    """Document d has `counts[i]` of the word `codes[i]`, for i in `starts[d]:starts[d + 1]`."""

    starts: np.ndarray
    codes: np.ndarray
    counts: np.ndarray
    width: int  # the size of the vocabulary


def count_words(words: Words, bounds: np.ndarray, texts: np.ndarray) -> Bags:
    """Document d is the texts numbered `texts[bounds[d]:bounds[d + 1]]`."""
    width, most = len(words.vocabulary), int(words.lengths[texts].sum())
    codes, counts = np.empty(most, np.int32), np.empty(most, np.float32)
    starts = _count(
        words.starts, words.codes, bounds.astype(np.int64), texts.astype(np.int32), width, codes, counts
    )
    for array in (codes, counts):
        array.resize(starts[-1], refcheck=False)
    return Bags(starts, codes, counts, width)


@kernel
def _count(
    word_starts: np.ndarray,
    words: np.ndarray,
    bounds: np.ndarray,
    texts: np.ndarray,
    width: int,
    codes: np.ndarray,
    counts: np.ndarray,
) -> np.ndarray:
    starts = np.zeros(len(bounds), np.int64)
    place_of = np.full(width, -1, np.int64)
    filled = 0
    for document in range(len(bounds) - 1):
        first = filled
        for text in texts[bounds[document] : bounds[document + 1]]:
            for word in words[word_starts[text] : word_starts[text + 1]]:
                if place_of[word] < first:
                    place_of[word], codes[filled], counts[filled] = filled, word, 1
                    filled += 1
                else:
                    counts[place_of[word]] += 1
        starts[document + 1] = filled
    return starts


def mean_cosines(bags: Bags, bounds: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """The mean cosine between the pairs in each set `documents[bounds[s]:bounds[s + 1]]`.

    Documents with no words are left out, and a set with no pair gives 0. No pair is visited: each
    unit vector is multiplied with the sum of those before it.
    """
    return _mean_cosines(*bags, bounds.astype(np.int64, copy=False), documents.astype(np.int32, copy=False))


@kernel
def _mean_cosines(
    starts: np.ndarray,
    codes: np.ndarray,
    counts: np.ndarray,
    width: int,
    bounds: np.ndarray,
    documents: np.ndarray,
) -> np.ndarray:
    means = np.zeros(len(bounds) - 1)
    total = np.zeros(width)
    for chosen in range(len(means)):
        cosines, size = 0.0, 0
        for document in documents[bounds[chosen] : bounds[chosen + 1]]:
            squares = 0.0
            for at in range(starts[document], starts[document + 1]):
                squares += np.float64(counts[at]) ** 2
            size += squares > 0
            scale = 1 / np.sqrt(squares)
            for at in range(starts[document], starts[document + 1]):
                cosines += total[codes[at]] * counts[at] * scale
                total[codes[at]] += counts[at] * scale
        for document in documents[bounds[chosen] : bounds[chosen + 1]]:
            for at in range(starts[document], starts[document + 1]):
                total[codes[at]] = 0
        if size > 1:
            means[chosen] = min(1.0, cosines / (size * (size - 1) / 2))
    return means
