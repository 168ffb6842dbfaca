"""How often an account names the brand of the product that it reviews."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.engine.kernels import kernel
from spamviz.indicators.arithmetic import ratio, sum_by
from spamviz.indicators.distinct import distinct_values
from spamviz.indicators.indicator import indicator
from spamviz.indicators.linguistic.usage import review_words
from spamviz.indicators.text.words import HAN, Words, split_words
from spamviz.study import Study, step


@indicator(
    "BNF", "LI", 7, "Names the brand", "Mentions of the reviewed product's brand, per word.",
    needs=("text", "brand"),
)  # fmt: skip
@step(review_words)
def brand_mentions(study: Study) -> np.ndarray:
    dump, words = study.dump.evidence, study.get(review_words)
    brand, names = distinct_values(dump, "brand")
    mentions = _as_words(words, brand, names)

    # The segmenter may join a Chinese name to the next word, so those are sought in the text itself.
    is_chinese = np.append(pc.match_substring_regex(names, HAN).to_numpy(zero_copy_only=False), False)
    rows = np.flatnonzero(is_chinese[brand] & (words.lengths > 0))
    texts, sought = dump.reviews["text"].take(rows).to_pylist(), pc.utf8_lower(names).to_pylist()
    mentions[rows] = [text.lower().count(sought[code]) for text, code in zip(texts, brand[rows], strict=True)]

    named = dump.reviewer >= 0
    mentions, lengths = (
        sum_by(dump.reviewer[named], each[named], dump.reviewer_count) for each in (mentions, words.lengths)
    )
    return ratio(mentions, lengths)


def _as_words(words: Words, brand: np.ndarray, names: pa.Array) -> np.ndarray:
    """How often each review has its brand's words in a row. A possessive counts as the word."""
    phrases = split_words(names)
    both = pa.concat_arrays([words.vocabulary, phrases.vocabulary])
    stem = pc.replace_substring_regex(both, "'s$", "").dictionary_encode().indices.to_numpy().copy()
    sought = stem[len(words.vocabulary) :][phrases.codes]
    return _count_phrases(words.starts, words.codes, stem, brand, phrases.starts, sought)


@kernel
def _count_phrases(
    starts: np.ndarray,
    codes: np.ndarray,
    stem: np.ndarray,
    phrase_of: np.ndarray,
    phrase_starts: np.ndarray,
    phrase_stems: np.ndarray,
) -> np.ndarray:
    found = np.zeros(len(phrase_of))
    for text in range(len(phrase_of)):
        if phrase_of[text] < 0:
            continue
        first = phrase_starts[phrase_of[text]]
        size = phrase_starts[phrase_of[text] + 1] - first
        at = starts[text]
        while size and at + size <= starts[text + 1]:
            same = 0
            while same < size and stem[codes[at + same]] == phrase_stems[first + same]:
                same += 1
            found[text] += same == size
            at += size if same == size else 1
    return found
