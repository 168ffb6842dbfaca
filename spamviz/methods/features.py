"""Accounts as rows of numbers. All that is learned here comes from the study's labels alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spamviz import progress
from spamviz.dumps.labels import FAKE, GENUINE
from spamviz.indicators.table import INDICATORS_PARAMETER, IndicatorTable, indicator_table
from spamviz.methods.method import account_labels, too_few
from spamviz.methods.side_columns import repeats_labels, side_numbers
from spamviz.study import Study, step

_CHUNK = 50_000  # accounts whose rows are held at once


@dataclass(frozen=True)
class Features:
    """The chosen indicators, with the unigrams that the labels pick, and then any side columns."""

    table: IndicatorTable
    side: dict[str, np.ndarray]
    notes: tuple[str, ...]

    def rows(self, accounts: np.ndarray) -> np.ndarray:
        side = [_tamed(values[accounts]) for values in self.side.values()]
        return np.column_stack([self.table.matrix(accounts), *side]) if side else self.table.matrix(accounts)

    def raw(self, accounts: np.ndarray) -> np.ndarray:
        """The same columns in their own units, with NaN where a value is missing."""
        return np.column_stack(
            [self.table.raw(accounts), *(values[accounts] for values in self.side.values())]
        )

    @property
    def titles(self) -> list[str]:
        return [*self.table.titles, *self.side]

    def in_chunks(self, accounts: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for start in range(0, len(accounts), _CHUNK):
            if start:
                progress.report("Scoring accounts", start / len(accounts))
            yield accounts[start : start + _CHUNK], self.rows(accounts[start : start + _CHUNK])


@dataclass(frozen=True)
class Scale:
    """Gives each column of the training rows a mean of 0 and a spread of 1."""

    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray) -> Scale:
        mean, spread = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float)
        return cls(mean.astype(np.float32), np.where(spread > 1e-7, spread, 1).astype(np.float32))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.mean) / self.spread


@step(indicator_table, side_numbers)
def _content_order(study: Study) -> np.ndarray:
    """Reviewer codes sorted by their numbers, so that a seeded draw from them owes nothing to their ids."""
    everybody = np.arange(study.dump.reviewer_count)
    key = np.empty(len(everybody))
    for accounts, rows in Features(study.get(indicator_table), _side(study), ()).in_chunks(everybody):
        key[accounts] = rows @ np.random.default_rng(0).normal(size=rows.shape[1])
    return np.argsort(key, kind="stable").astype(np.int32)


# What a step declares in order to call `features_of` and `training_sample`.
FEATURE_READS = (account_labels, indicator_table, side_numbers, _content_order)


def features_of(study: Study) -> Features:
    labels, offered = study.get(account_labels), _side(study)
    table = study.get(indicator_table).learn(labels)
    side = {name: values for name, values in offered.items() if not repeats_labels(values, labels)}
    if not side:
        table.require()
    notes = [f"Used beside the indicators, from the reviewers' side file: {', '.join(side)}."] if side else []
    notes += [
        f"The column {name} is left out: it repeats the labels." for name in offered if name not in side
    ]
    return Features(table, side, (*notes, *too_few(labels)))


def training_sample(study: Study, most: int, keep_rare: bool) -> np.ndarray:
    """The labelled accounts in a seeded order; if there are over `most`, that many of them.

    The sample has the labels' class shares, unless `keep_rare` gives the rarer class at least a fifth of it.
    """
    order, labels = study.get(_content_order), study.get(account_labels)
    rare, usual = sorted((order[labels[order] == label] for label in (FAKE, GENUINE)), key=len)
    places = max(-(-most * len(rare) // (len(rare) + len(usual))), most // 5 if keep_rare else 0)
    random = np.random.default_rng(0)
    rare = random.permutation(rare)[:places]
    return random.permutation(np.concatenate([rare, random.permutation(usual)[: most - len(rare)]]))


def _side(study: Study) -> dict[str, np.ndarray]:
    return study.get(side_numbers) if study.value(INDICATORS_PARAMETER) == "ALL" else {}


def _tamed(values: np.ndarray) -> np.ndarray:
    """Counts such as friends have heavy tails, so they go in as logarithms. An empty cell counts as none."""
    return np.nan_to_num(np.sign(values) * np.log1p(np.abs(values))).astype(np.float32)
