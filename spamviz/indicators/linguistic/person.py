"""How much an account speaks of itself, and to the reader."""

import numpy as np
import pyarrow.compute as pc

from spamviz.indicators.indicator import Absent, indicator
from spamviz.indicators.linguistic.usage import readable
from spamviz.study import Study, step

# The segmenter often joins a Chinese pronoun to the next character, as in 我要 (I want), but 我国 is "China".
FIRST_PERSON = (
    r"^((i|we)('m|'re|'ve|'d|'ll)?|im|ive|me|my|mine|myself|us|ours?|ourselves|let's|本人|[我咱俺][^国]?)$"
)
SECOND_PERSON = r"^(you('re|'ve|'d|'ll|re)?|yours?|yourself|yourselves|y'all|[你您妳].?)$"


def _share(study: Study, pattern: str) -> np.ndarray | Absent:
    text = study.get(readable)
    if isinstance(text, Absent):
        return text
    vocabulary = text.usage.vocabulary
    return text.share_of(vocabulary.filter(pc.match_substring_regex(vocabulary, pattern)).to_pylist())


@indicator("FPF", "LI", 8, "First-person words", "The share of words such as I, my and we.", needs=("text",))
@step(readable)
def first_person(study: Study) -> np.ndarray | Absent:
    return _share(study, FIRST_PERSON)


@indicator("SPF", "LI", 9, "Second-person words", "The share of words such as you and your.", needs=("text",))
@step(readable)
def second_person(study: Study) -> np.ndarray | Absent:
    return _share(study, SECOND_PERSON)
