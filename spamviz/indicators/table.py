"""The indicators of every reviewer, as one table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
lazy import pandas as pd

from spamviz import progress
from spamviz.collusion.groups import groups
from spamviz.dumps.dump import Dump
from spamviz.dumps.labelling import read_labels
from spamviz.dumps.labels import BENIGN_BELOW, FAKE_ABOVE
from spamviz.errors import MissingRoleError
from spamviz.indicators.catalogue import INDICATORS, SETS, indicators_in
from spamviz.indicators.columns import Columns, Rows
from spamviz.indicators.indicator import Absent, Indicator
from spamviz.parameters import Parameter, check_settings
from spamviz.study import Step, Study, step

INDICATORS_PARAMETER = Parameter(
    "indicators", "ALL", "Indicators",
    "LI: language. IBI: an account's own behaviour. CBI: its groups' behaviour. BI: both kinds of behaviour. "
    "ALL: everything.",
    choices=tuple(SETS),
)  # fmt: skip
NO_LABELS = "they are chosen from labels, and none were given"

Learner = Callable[[np.ndarray], Columns | Absent]


@dataclass(frozen=True, eq=False)
class IndicatorTable:
    columns: dict[str, Columns]  # by indicator
    absent: dict[str, str]  # the reason for each of the others
    reviewer_count: int
    learners: dict[str, Learner] = field(default_factory=dict)  # the absent ones that labels would bring

    @property
    def names(self) -> list[str]:
        return [name for columns in self.columns.values() for name in columns.names]

    @property
    def titles(self) -> list[str]:
        """Each column in plain words. A unigram's title holds users' text."""
        return [title for columns in self.columns.values() for title in columns.titles]

    def matrix(self, rows: Rows | None = None) -> np.ndarray:
        """What a model learns from: these reviewers' columns, scaled to [0, 1], with no value missing."""
        return self._stacked(Columns.filled, rows)

    def raw(self, rows: Rows | None = None) -> np.ndarray:
        return self._stacked(Columns.raw, rows)

    def learn(self, labels: np.ndarray) -> IndicatorTable:
        """With the indicators that need labels. Give the training part only, and UNKNOWN for the rest."""
        learned = {name: learner(labels) for name, learner in self.learners.items()}
        absent = {name: Absent(reason) for name, reason in self.absent.items()}
        return _table_of({**self.columns, **absent, **learned}, self.reviewer_count)

    def require(self) -> IndicatorTable:
        if not self.columns:
            raise MissingRoleError(f"None of these indicators can be computed. {' '.join(self.notes)}")
        return self

    @property
    def notes(self) -> list[str]:
        """A sentence for each reason that indicators are absent."""
        return [
            f"No {', '.join(name for name in self.absent if self.absent[name] == reason)}: {reason}."
            for reason in dict.fromkeys(self.absent.values())
        ]

    def _stacked(self, read: Callable[[Columns, Rows], np.ndarray], rows: Rows | None) -> np.ndarray:
        rows = slice(None) if rows is None else rows
        stacked = np.empty((len(np.arange(self.reviewer_count)[rows]), len(self.names)), np.float32)
        filled = 0
        for columns in self.columns.values():
            stacked[:, filled : filled + len(columns.names)] = read(columns, rows)
            filled += len(columns.names)
        return stacked


def _table_of(measured: dict[str, Any], reviewer_count: int) -> IndicatorTable:
    columns, absent, learners = {}, {}, {}
    for name in filter(measured.__contains__, INDICATORS):
        if isinstance(value := measured[name], Columns):
            columns[name] = value
        elif isinstance(value, Absent):
            absent[name] = value.reason
        else:
            absent[name], learners[name] = NO_LABELS, value
    return IndicatorTable(columns, absent, reviewer_count, learners)


def _for_reviewers(declared: Indicator) -> Step[Any]:
    @step(declared.compute)
    def measured(study: Study) -> Any:
        value = declared.measure(study)
        if not isinstance(value, np.ndarray):
            return value
        if declared.family == "CBI":
            members = study.get(groups).members
            value, of_group = np.zeros(study.dump.reviewer_count), value
            np.maximum.at(value, members.rows, np.repeat(of_group, members.sizes))
        return Columns((declared.name,), value[:, None], (declared.title,))

    return measured


# Each is a step of its own, so that a parameter costs only the indicators that read it.
MEASURED = {name: _for_reviewers(declared) for name, declared in INDICATORS.items()}


@step(INDICATORS_PARAMETER, *MEASURED.values())
def indicator_table(study: Study) -> IndicatorTable:
    wanted, measured = indicators_in(study.value(INDICATORS_PARAMETER)), {}
    for done, declared in enumerate(wanted):
        progress.report("Computing indicators", done / len(wanted))
        measured[declared.name] = study.get(MEASURED[declared.name])
    return _table_of(measured, study.dump.reviewer_count)


def compute_indicators(dump: Dump, raw: bool = False, labels: Any = None, **settings: Any) -> pd.DataFrame:
    """`reviewer` and the indicators of Xu et al. 2013, each scaled to [0, 1] unless `raw`.

    An indicator that the dump can't give has no column, and `attrs["absent"]` has the reason. The
    unigrams need `labels`, a path or a DataFrame. Takes `indicators`, `tau`, `beta`, `min_members`
    and `min_products`.
    """
    table = table_for(dump, labels, settings)
    frame = as_arrow(dump, table, raw).to_pandas()
    frame.attrs["absent"] = table.absent
    return frame


def table_for(dump: Dump, labels: Any, settings: dict[str, Any]) -> IndicatorTable:
    study = Study(dump, check_settings(settings, (*indicator_table.parameters, FAKE_ABOVE, BENIGN_BELOW)))
    dump.require("reviewer", to="compute indicators")
    known = None if labels is None else read_labels(dump, labels)
    table = study.get(indicator_table).require()
    if known is None:
        return table
    return table.learn(known.of_accounts(dump, study.value(FAKE_ABOVE), study.value(BENIGN_BELOW)))


def as_arrow(dump: Dump, table: IndicatorTable, raw: bool) -> pa.Table:
    arrays = {"reviewer": dump.reviewer_ids}
    for columns in table.columns.values():
        for name, values in zip(columns.names, columns.each(raw), strict=True):
            arrays[name] = pa.array(values, from_pandas=True)
    return pa.table(arrays)
