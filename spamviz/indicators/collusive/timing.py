"""How close together, and how early, a group reviewed its products."""

from typing import NamedTuple

import numpy as np

from spamviz.collusion.opinions import opinions
from spamviz.dumps.dump import NO_DAY
from spamviz.indicators.collusive.meetings import meetings
from spamviz.indicators.indicator import indicator
from spamviz.parameters import Parameter
from spamviz.study import Study, step

TAU = Parameter(
    "tau", 87, "Group time window (days)",
    "Members whose reviews of a product are this many days apart no longer count as close (GTW).",
    low=1, high=36_500, slider_high=365,
)  # fmt: skip
BETA = Parameter(
    "beta", 270, "Early time frame (days)",
    "A group that finishes this many days after a product's first review no longer counts as early (GETF).",
    low=1, high=36_500, slider_high=1095,
)  # fmt: skip


class Delays(NamedTuple):
    """Days to each meeting's last review; infinite unless two of its members have a date."""

    from_first_member: np.ndarray
    from_first_review: np.ndarray


@step(meetings)
def delays(study: Study) -> Delays:
    met, dump, day = study.get(meetings), study.dump.evidence, study.get(opinions).day
    dated = day != NO_DAY
    last = met.over_members(np.maximum, day).astype(np.float64)
    last[met.over_members(np.add, dated) < 2] = np.inf
    first = met.over_members(np.minimum, np.where(dated, day, np.iinfo(np.int32).max))
    # A dump is sorted by product and date, with the undated last.
    opened = dump.day[dump.by_product.starts[met.product]]
    return Delays(last - first, last - opened)


@indicator(
    "GTW", "CBI", 1, "Group reviews close in time",
    "The highest, over the group's products, of 1 − (the members' last date − their first) / tau, and at "
    "least 0.",
    needs=("date",),
)  # fmt: skip
@step(delays, TAU)
def time_window(study: Study) -> np.ndarray:
    closeness = 1 - study.get(delays).from_first_member / study.value(TAU)
    return study.get(meetings).highest(closeness).clip(min=0)


@indicator(
    "GETF", "CBI", 5, "Group reviews early",
    "The highest, over the group's products, of 1 − (the members' last date − the date of the product's "
    "first review) / beta, and at least 0.",
    needs=("date",),
)  # fmt: skip
@step(delays, BETA)
def early_time_frame(study: Study) -> np.ndarray:
    earliness = 1 - study.get(delays).from_first_review / study.value(BETA)
    return study.get(meetings).highest(earliness).clip(min=0)
