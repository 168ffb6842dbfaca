"""Whom the indicators page compares: labelled accounts if it can, and else the flagged with the rest."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from spamviz.charts import palette
from spamviz.dumps.dump import Dump
from spamviz.evaluation.distributions import Sides
from spamviz.results.result import Result
from spamviz.ui.view import View


@dataclass(frozen=True)
class Comparison:
    sides: Sides
    labelled: bool

    @property
    def names(self) -> tuple[str, str]:
        return ("Fake", "Genuine") if self.labelled else ("Flagged", "Not flagged")

    def counts(self, sides: Sides) -> list[str]:
        return [f"{len(side):,} {name.lower()}" for side, name in zip(sides.both, self.names, strict=True)]

    @property
    def other_colour(self) -> str:
        return palette.GENUINE if self.labelled else palette.ORDINARY


def comparison_for(view: View) -> Comparison:
    dump, truth = view.require("reviewer"), view.truth
    if truth:
        sides = view.recall(
            ("labelled sides", truth.version), lambda: Sides.of(dump, truth.of_accounts(dump))
        )
        if len(sides.suspects) and len(sides.others):
            return Comparison(sides, labelled=True)
    # The sum stands for the whole set of ids, which a slider move has no time to look at.
    flagged = view.ask("SELECT sum(hash(reviewer))::TEXT AS ids FROM reviewers WHERE flagged")["ids"].iloc[0]
    sides = view.recall(("flagged sides", str(flagged)), lambda: _by_flag(dump, view.result))
    return Comparison(sides, labelled=False)


def _by_flag(dump: Dump, result: Result) -> Sides:
    reviewers = result.table("reviewers")
    flagged = reviewers["reviewer"].filter(reviewers["flagged"]).cast(dump.reviewer_ids.type)
    classes = pc.is_in(dump.reviewer_ids, flagged.combine_chunks())
    return Sides.of(dump, classes.to_numpy(zero_copy_only=False).astype(np.int8))
