"""How much an account speaks of itself, and to the reader."""

import numpy as np

from spamviz.indicators.indicator import Absent, indicator
from spamviz.indicators.linguistic.usage import readable
from spamviz.indicators.text.lexicons import FIRST_PERSON, SECOND_PERSON
from spamviz.study import Study, step


@indicator(
    "FPF", "LI", 8, "First-person words", "The share of words such as I, my and we.", needs=("text",)
)  # fmt: skip
@step(readable)
def first_person(study: Study) -> np.ndarray | Absent:
    text = study.get(readable)
    return text if isinstance(text, Absent) else text.share_of(FIRST_PERSON)


@indicator(
    "SPF", "LI", 9, "Second-person words", "The share of words such as you and your.", needs=("text",)
)  # fmt: skip
@step(readable)
def second_person(study: Study) -> np.ndarray | Absent:
    text = study.get(readable)
    return text if isinstance(text, Absent) else text.share_of(SECOND_PERSON)
