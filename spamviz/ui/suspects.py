"""Which accounts to draw as suspect: the labelled fakes, or in a dump with no labels, the flagged."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from spamviz.charts import palette
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN
from spamviz.ui.indicator_sides import comparison_for
from spamviz.ui.view import View


@dataclass(frozen=True, eq=False)
class Suspects:
    classes: np.ndarray  # FAKE, GENUINE or UNKNOWN for each reviewer code
    labelled: bool
    version: Hashable

    @property
    def words(self) -> dict[int, str]:
        if self.labelled:
            return {FAKE: "fake", GENUINE: "genuine", UNKNOWN: "unlabelled"}
        return {FAKE: "flagged", GENUINE: "unflagged"}

    @property
    def palette(self) -> dict[int, str]:
        return {
            FAKE: palette.SUSPECT,
            GENUINE: palette.GENUINE if self.labelled else palette.ORDINARY,
            UNKNOWN: palette.ORDINARY,
        }

    def colours(self, accounts: np.ndarray) -> list[str]:
        return list(map(self.palette.__getitem__, self.classes[accounts].tolist()))

    def notes(self, accounts: np.ndarray) -> list[str]:
        return [self.words[kind].capitalize() for kind in self.classes[accounts].tolist()]

    def legend(self) -> str:
        """Markdown."""
        source = "By the labels" if self.labelled else "Accounts"
        dots = (
            f':color[●]{{foreground="{self.palette[kind]}"}}&nbsp;{word}' for kind, word in self.words.items()
        )
        return f"{source}: {', '.join(dots)}."


def suspects_of(view: View) -> Suspects:
    compared = comparison_for(view)
    sides = compared.sides

    def by_code() -> np.ndarray:
        classes = np.full(view.require().reviewer_count, UNKNOWN, np.int8)
        classes[sides.suspects], classes[sides.others] = FAKE, GENUINE
        return classes

    return Suspects(view.recall(("classes", sides.version), by_code), compared.labelled, sides.version)
