"""Tells the texts that the lexicons can read, English and Chinese, from the rest."""

from dataclasses import dataclass

import numpy as np

from spamviz.indicators.text import lexicons
from spamviz.indicators.text.words import Words


@dataclass(frozen=True, eq=False)
class Languages:
    foreign: np.ndarray  # for each text, whether it is neither English nor Chinese
    other: str | None  # the likeliest language of those texts


def languages_of(words: Words) -> Languages:
    """Words vote. A text with too few votes to tell goes with the majority of the texts."""
    vocabulary = words.vocabulary.to_pylist()
    stop_words = frozenset().union(*lexicons.other_languages().values())
    familiar = np.array([lexicons.is_english(word) or lexicons.is_chinese(word) for word in vocabulary], bool)
    # A word that is merely unknown may be a brand or a typo, and has no vote.
    telling = [
        (word in stop_words and len(word) > 1 and word.isalpha()) or not word.isascii() for word in vocabulary
    ]
    strange = np.array(telling, bool) & ~familiar

    for_us, against = _count(words, familiar), _count(words, strange)
    foreign = (against >= 2) & (2 * against >= for_us)
    foreign |= (against >= 1) & (words.lengths >= 5) & (2 * for_us < words.lengths)
    native = (for_us >= 3) & ~foreign
    if foreign.sum() > native.sum():
        foreign = ~native
    if not foreign.any():
        return Languages(foreign, None)
    uses = np.bincount(words.codes[np.repeat(foreign, words.lengths)], minlength=len(vocabulary))
    seen = {vocabulary[code]: uses[code] for code in np.flatnonzero(uses * strange)}
    votes = {
        language: sum(seen.get(word, 0) for word in stops)
        for language, stops in lexicons.other_languages().items()
    }
    return Languages(foreign, max(votes, key=votes.__getitem__))


def _count(words: Words, chosen: np.ndarray) -> np.ndarray:
    """How many of each text's words are among the chosen ones of the vocabulary."""
    running = np.zeros(len(words.codes) + 1, np.uint32)
    np.cumsum(chosen[words.codes], out=running[1:], dtype=np.uint32)
    return np.diff(running[words.starts])
