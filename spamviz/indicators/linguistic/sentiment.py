"""The share of an account's words that carry a feeling."""

from collections.abc import Callable

import numpy as np

from spamviz.indicators.indicator import Absent, indicator
from spamviz.indicators.linguistic.usage import readable
from spamviz.indicators.text.lexicons import Sentiment, chinese_sentiment, english_sentiment
from spamviz.study import Study, step


def _share(study: Study, kind: Callable[[Sentiment], frozenset[str]]) -> np.ndarray | Absent:
    text = study.get(readable)
    if isinstance(text, Absent):
        return text
    words = kind(english_sentiment())
    return text.share_of(words | kind(chinese_sentiment()) if text.has_chinese else words)


@indicator("PWF", "LI", 3, "Positive words", "The share of words that are positive.", needs=("text",))
@step(readable)
def positive_words(study: Study) -> np.ndarray | Absent:
    return _share(study, lambda lexicon: lexicon.positive)


@indicator("NWF", "LI", 4, "Negative words", "The share of words that are negative.", needs=("text",))
@step(readable)
def negative_words(study: Study) -> np.ndarray | Absent:
    return _share(study, lambda lexicon: lexicon.negative)


@indicator("SWF", "LI", 5, "Subjective words", "The share of words that are subjective.", needs=("text",))
@step(readable)
def subjective_words(study: Study) -> np.ndarray | Absent:
    return _share(study, lambda lexicon: lexicon.subjective)
