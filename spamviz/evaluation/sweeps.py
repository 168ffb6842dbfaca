"""A comparison repeated as one parameter moves: Xu's Table 2, and Figures 8 and 9."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spamviz.errors import InputError
from spamviz.evaluation.compare import compare
from spamviz.evaluation.metrics import Scorecard, paired_p_value, summarise
from spamviz.evaluation.trial import reported_as
from spamviz.methods.method import Method
from spamviz.parameters import Parameter
from spamviz.study import Study

KS = (1, 3, 5, 7, 9, 13, 17, 21, 25)
WINDOWS = tuple(range(7, 120, 14))  # those of Xu's Table 1
BASELINES = ("knn", "svm")


@dataclass(frozen=True)
class Sweep:
    parameter: str
    cards: dict[Any, dict[str, Scorecard]]  # by value, then by method
    notes: tuple[str, ...]  # why any value is missing

    def table(self, threshold: float) -> pd.DataFrame:
        """A row for each value and method, with the paired t-tests on F1 against any of Xu's baselines."""
        parts = []
        for value, cards in self.cards.items():
            part = summarise(cards, threshold)
            part.insert(1, self.parameter, value)
            f1 = {name: card.at(threshold)["f1"] for name, card in cards.items()}
            for baseline in filter(f1.__contains__, BASELINES):
                part[f"p_vs_{baseline}"] = [
                    np.nan if name == baseline else paired_p_value(own, f1[baseline])
                    for name, own in f1.items()
                ]
            parts.append(part)
        return pd.concat(parts, ignore_index=True)


def sweep(study: Study, methods: Sequence[Method], parameter: Parameter[Any], values: Sequence[Any]) -> Sweep:
    cards, notes = {}, []
    for done, value in enumerate(values):
        try:
            with reported_as(f"{{}} at {parameter.name}={value}", done / len(values)):
                cards[value] = compare(study.with_settings(**{parameter.name: value}), methods).accounts.cards
        except InputError as error:
            notes.append(f"No figures for {parameter.name}={value}. {error}")
    if not cards:
        raise InputError(notes[0])
    return Sweep(parameter.name, cards, tuple(notes))
