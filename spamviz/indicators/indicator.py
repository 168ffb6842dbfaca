"""How an indicator is declared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from spamviz.collusion.groups import TooManyGroupsError
from spamviz.errors import InputError
from spamviz.study import Step, Study

FAMILIES = {"LI": "Language", "IBI": "Own behaviour", "CBI": "Group behaviour"}


class TooMuchWorkError(InputError):
    """A step that several indicators share is past its limit, so they are all absent."""


@dataclass(frozen=True)
class Absent:
    """What an indicator gives when this dump can't show it."""

    reason: str


@dataclass(frozen=True)
class Indicator:
    """`compute` gives an array with a value for each reviewer code, or for each group in the CBI family.

    An indicator of several columns gives `Columns`, and one that `needs_labels` gives a function
    from training labels to `Columns`. Any may give `Absent`.
    """

    name: str
    family: str
    place: int  # its number in the paper's list of that family
    title: str
    definition: str
    compute: Step[Any]
    needs: tuple[str, ...] = ()
    needs_labels: bool = False

    def measure(self, study: Study) -> Any:
        needs = ("reviewer", "product") if self.family == "CBI" else ("reviewer",)
        if reason := study.dump.lacks(*dict.fromkeys(needs + self.needs)):
            return Absent(reason)
        try:
            return study.get(self.compute)
        except (TooManyGroupsError, TooMuchWorkError) as error:
            return Absent(str(error)[0].lower() + str(error)[1:].rstrip("."))


def indicator(
    name: str,
    family: str,
    place: int,
    title: str,
    definition: str,
    needs: tuple[str, ...] = (),
    needs_labels: bool = False,
) -> Callable[[Step[Any]], Indicator]:
    """Declare the step below as an indicator. The catalogue finds it in any module of the three families."""
    return lambda compute: Indicator(name, family, place, title, definition, compute, needs, needs_labels)
