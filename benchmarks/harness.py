"""What every benchmark shares: the clock, the data and the shape of a row."""

import os
import secrets
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

PAPER_SIZE = 1_200_000
# Fresh on each run, so that nothing is tuned to it. Set SPAMVIZ_SEED to repeat a run.
SEED = int(os.environ.get("SPAMVIZ_SEED") or secrets.randbelow(1_000_000) + 1_000)


class Skipped(Exception):
    """The benchmark can't run here; the message says why."""


@dataclass(frozen=True)
class Row:
    step: str
    ours: str
    peer: str = ""
    outcome: str = ""
    target: str = ""
    met: bool | None = None


def timed(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The best wall time of several runs, and the last result."""
    times, result = [], None
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def in_turns(*works: Callable[[], Any], repeats: int = 3) -> list[float]:
    """The best time of each. They take turns, so that a slow spell of the machine falls on all alike."""
    laps = [[timed(work, 1)[0] for work in works] for _ in range(repeats)]
    return [min(times) for times in zip(*laps, strict=True)]


def faster(step: str, ours: float, peer_name: str, peer: float, at_least: float) -> Row:
    outcome = f"{peer / ours:.1f} times as fast"
    return Row(
        step, f"{ours:.3g} s", f"{peer_name}: {peer:.3g} s", outcome, f"{at_least:g}", peer / ours >= at_least
    )


def within(step: str, ours: float, peer_name: str, peer: float, at_most: float) -> Row:
    outcome, target = f"{ours / peer:.1f} times its time", f"at most {at_most:g}"
    return Row(step, f"{ours:.3g} s", f"{peer_name}: {peer:.3g} s", outcome, target, ours / peer <= at_most)


def real_data(name: str) -> Path:
    if not os.environ.get("SPAMVIZ_DATA"):
        raise Skipped("SPAMVIZ_DATA does not name the folder of public dumps")
    return Path(os.environ["SPAMVIZ_DATA"]) / name


@cache
def generated(reviews: int = PAPER_SIZE, text: bool = True) -> Path:
    """A folder with a generated site of the paper's proportions, kept between runs with one seed."""
    from spamviz.simulation.site import simulate

    folder = (
        Path(tempfile.gettempdir()) / "spamviz-benchmarks" / f"{SEED}-{reviews}-{'text' if text else 'bare'}"
    )
    if not (folder / "labels.csv").exists():
        simulate(reviews=reviews, seed=SEED, text=text).write(folder)
    return folder
