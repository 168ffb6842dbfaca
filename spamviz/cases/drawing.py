"""The geometry of a case's two charts. They are plain HTML and SVG, so they print and repaint at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from math import exp, sqrt

from spamviz.cases.case import Timeline

HEIGHT = 100  # of a lane, in the units of its view box
NEGLIGIBLE = 0.05


@dataclass(frozen=True)
class Bar:
    name: str
    value: float
    left: float  # percent of the track
    width: float


@dataclass(frozen=True)
class Waterfall:
    bars: list[Bar]
    even: float  # where the log-odds are 0
    end: float
    total: float

    @property
    def score(self) -> float:
        return 1 / (1 + exp(min(-self.total, 700)))


def waterfall(parts: Mapping[str, float]) -> Waterfall:
    """Each part's bar starts where the one before it ended."""
    steps, total = [], 0.0
    for name, part in parts.items():
        if abs(part) >= NEGLIGIBLE:
            steps.append((name, part, total))
        total += part
    edges = [0.0, total, *(start + part for _, part, start in steps)]
    low = min(edges)
    scale = 100 / (max(edges) - low or 1)
    bars = [
        Bar(name, part, (min(start, start + part) - low) * scale, abs(part) * scale)
        for name, part, start in steps
    ]
    return Waterfall(bars, -low * scale, (total - low) * scale, total)


@dataclass(frozen=True)
class Lane:
    others: str  # SVG paths
    suspects: str
    own: list[float]  # percent along the lane
    total: int


def lanes(timeline: Timeline) -> dict[str, Lane]:
    """Stacked bars on one scale. It is a square root, so that a single review shows beside a burst."""
    tallest = max((sum(row[1:]) for rows in timeline.lanes.values() for row in rows), default=1)
    drawn = {}
    for name, rows in timeline.lanes.items():
        others, suspects = [], []
        for place, ordinary, suspect, own in rows:
            count = ordinary + suspect + own
            height = HEIGHT * sqrt(count / max(tallest, 4))
            lower = round(height * suspect / count)
            if suspect:
                suspects.append(f"M{place} {HEIGHT}h.85v-{max(lower, 8)}h-.85z")
            if ordinary + own:
                others.append(f"M{place} {HEIGHT - lower}h.85v-{round(height) - lower}h-.85z")
        marks = [100 * (place + 0.42) / timeline.slices for place, *_, own in rows if own]
        drawn[name] = Lane("".join(others), "".join(suspects), marks, sum(sum(row[1:]) for row in rows))
    return drawn


def ticks(timeline: Timeline) -> list[str]:
    """The dates at the start, middle and end."""
    start = date.fromisoformat(timeline.start)
    return [(start + timedelta(days=round(share * (timeline.days - 1)))).isoformat() for share in (0, 0.5, 1)]
