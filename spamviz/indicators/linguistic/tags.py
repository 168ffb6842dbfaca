"""An account's mix of parts of speech."""

import numpy as np
lazy from scipy import sparse

from spamviz.indicators.columns import Columns
from spamviz.indicators.indicator import Absent, indicator
from spamviz.indicators.linguistic.usage import readable
from spamviz.indicators.text.lexicons import TAGS, tag_of
from spamviz.study import Study, step


@indicator(
    "POS", "LI", 2, "Parts of speech",
    "The share of words with each part-of-speech tag: one column for each tag that occurs.",
    needs=("text",),
)  # fmt: skip
@step(readable)
def parts_of_speech(study: Study) -> Columns | Absent:
    text = study.get(readable)
    if isinstance(text, Absent):
        return text
    counts, place = text.usage.counts, {tag: place for place, tag in enumerate(TAGS)}
    tags = np.array([place[tag_of(word)] for word in text.usage.vocabulary.to_pylist()], np.int32)
    seen = np.unique(tags[counts.T @ np.ones(counts.shape[0], np.float32) > 0])
    if not len(seen):
        return Absent("no review has any words")
    # Several words of a row now share a column, and `toarray` adds them up.
    columns = np.searchsorted(seen, tags).astype(np.int32)[counts.indices]
    shares = sparse.csr_array((counts.data, columns, counts.indptr), (counts.shape[0], len(seen))).toarray()
    shares /= np.maximum(text.usage.totals, 1).astype(np.float32)[:, None]
    shares[text.unread] = np.nan
    names = [list(TAGS)[tag] for tag in seen]
    return Columns(
        tuple(f"POS_{name}" for name in names), shares, tuple(f"Share of {TAGS[name]}" for name in names)
    )
