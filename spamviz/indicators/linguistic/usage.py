"""How often each account uses each word: what most linguistic indicators are read from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from scipy import sparse

from spamviz.engine.buckets import Buckets, bucket
from spamviz.indicators.arithmetic import ratio
from spamviz.indicators.indicator import Absent
from spamviz.indicators.text.bags import count_words
from spamviz.indicators.text.language import Languages, languages_of
from spamviz.indicators.text.words import HAN, Words, split_words
from spamviz.study import Study, step

# Below this share of a dump's words, the texts taken for English or Chinese are mostly mistakes.
_LEAST_READABLE = 0.05
UNREADABLE = Absent("the text is neither English nor Chinese")


@dataclass(frozen=True, eq=False)
class Usage:
    counts: Any  # sparse, reviewer codes x words
    totals: np.ndarray
    vocabulary: pa.Array

    def frequencies(self, counts: Any) -> Any:
        """Sparse counts for each reviewer, divided by the reviewer's words."""
        shares = counts.tocsr().astype(np.float64)
        shares.data /= np.repeat(self.totals, np.diff(shares.indptr))
        return shares


@dataclass(frozen=True, eq=False)
class Readable:
    """The usage in English and Chinese texts alone."""

    usage: Usage
    unread: np.ndarray  # the accounts that wrote only in other languages
    has_chinese: bool

    def share_of(self, words: Iterable[str]) -> np.ndarray:
        vocabulary = self.usage.vocabulary
        chosen = pc.is_in(vocabulary, pa.array(list(words), vocabulary.type)).to_numpy(zero_copy_only=False)
        shares = ratio(self.usage.counts @ chosen.astype(np.float32), self.usage.totals)
        return np.where(self.unread, np.nan, shares)


@step()
def review_words(study: Study) -> Words:
    return split_words(study.dump.evidence.reviews["text"])


@step(review_words)
def languages(study: Study) -> Languages:
    return languages_of(study.get(review_words))


@step(review_words)
def usage(study: Study) -> Usage:
    return _usage(study.get(review_words), study.dump.evidence.by_reviewer)


@step(usage, languages)
def readable(study: Study) -> Readable | Absent:
    dump, foreign = study.dump.evidence, study.get(languages).foreign
    known = everything = study.get(usage)
    if foreign.any():
        reviews = bucket(np.where(foreign, -1, dump.reviewer), dump.reviewer_count)
        known = _usage(study.get(review_words), reviews)
    if known.totals.sum() < _LEAST_READABLE * everything.totals.sum():
        return UNREADABLE
    has_chinese = pc.match_substring_regex(known.vocabulary, HAN).true_count > 0
    return Readable(known, (known.totals == 0) & (everything.totals > 0), has_chinese)


def _usage(words: Words, reviews: Buckets) -> Usage:
    bags = count_words(words, *reviews)
    starts = bags.starts.astype(sparse.get_index_dtype(maxval=len(bags.codes)))
    counts = sparse.csr_array((bags.counts, bags.codes, starts), (len(starts) - 1, bags.width))
    totals = np.diff(np.concatenate([[0], np.cumsum(words.lengths[reviews.rows])])[reviews.starts])
    return Usage(counts, totals, words.vocabulary)
