"""How the colluder graph changes with the window: Xu's Table 1, Figure 10 and Figure 11.

`classes` holds FAKE, GENUINE or UNKNOWN for each reviewer code. A link's `kind` is the number of its
ends that are fake; one with an unknown end has none.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from spamviz import progress
from spamviz.collusion.graph import MIN_COMMON, WINDOW, Graph, link, node_visits, visits_of
from spamviz.collusion.opinions import Opinions, opinions
from spamviz.dumps.dump import NO_DAY
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN
from spamviz.study import Study

TABLE_WINDOWS = tuple(range(7, 120, 14))
FIGURE_WINDOWS = (7, 42, 84, 119)
KINDS = ("genuine-genuine", "genuine-fake", "fake-fake")
BOX = {"low": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "high": 0.95}
MOST_LOOKUPS = 10_000_000  # beyond this, intervals come from a sample of the accounts


@dataclass(frozen=True)
class WindowGuide:
    """`weights` and `intervals` have a row for each box: `kind`, `links` and the quantiles of BOX."""

    components: (
        pd.DataFrame
    )  # Table 1: `window`, `size`, `fake`, `genuine`, `links`, each of KINDS, `density`
    weights: pd.DataFrame  # Figure 10, by `window`
    intervals: pd.DataFrame  # Figure 11
    sampled: float  # the share of the accounts that `intervals` rests on


def window_guide(study: Study, classes: np.ndarray) -> WindowGuide:
    windows = sorted({*TABLE_WINDOWS, *FIGURE_WINDOWS})
    components, weights = [], []
    for done, window in enumerate(windows):
        progress.report("Comparing windows", done / len(windows))
        whole = link(study.get(node_visits), study.dump.reviewer_count, window, study.value(MIN_COMMON))
        largest = largest_component(whole)
        kinds = _kinds(largest, classes)
        if window in TABLE_WINDOWS:
            components.append({"window": window, **_statistics(largest, kinds, classes)})
        if window in FIGURE_WINDOWS:
            weights.append(_boxes(largest.weight, kinds).assign(window=window))
    return WindowGuide(
        pd.DataFrame(components), pd.concat(weights, ignore_index=True), *_intervals(study, classes)
    )


def largest_component(links: Graph) -> Graph:
    inside = np.zeros(links.reviewer_count, bool)
    if len(links):
        half = coo_array((links.weight, (links.source, links.target)), shape=(links.reviewer_count,) * 2)
        _, component = connected_components(half, directed=False)
        inside = component == np.bincount(component).argmax()
    return links.among(np.flatnonzero(inside))


def _kinds(links: Graph, classes: np.ndarray) -> np.ndarray:
    one, other = classes[links.source], classes[links.target]
    return np.where((one == UNKNOWN) | (other == UNKNOWN), -1, one + other)


def _statistics(links: Graph, kinds: np.ndarray, classes: np.ndarray) -> dict[str, Any]:
    size = len(links.nodes)
    return {
        "size": size,
        "fake": np.count_nonzero(classes[links.nodes] == FAKE),
        "genuine": np.count_nonzero(classes[links.nodes] == GENUINE),
        "links": len(links),
        **{name: np.count_nonzero(kinds == kind) for kind, name in enumerate(KINDS)},
        "density": 2 * len(links) / max(size * (size - 1), 1),
    }


def _boxes(values: np.ndarray, kinds: np.ndarray) -> pd.DataFrame:
    by_kind = {name: values[kinds == kind] for kind, name in enumerate(KINDS)}
    rows = [
        (name, len(own), *np.quantile(own, list(BOX.values()))) for name, own in by_kind.items() if len(own)
    ]
    return pd.DataFrame(rows, columns=["kind", "links", *BOX])


def _intervals(study: Study, classes: np.ndarray) -> tuple[pd.DataFrame, float]:
    """A link's interval is the shortest window that makes it. Every pair has one chance of being sampled."""
    held, visits, min_common = study.get(opinions), study.get(node_visits), study.value(MIN_COMMON)
    partners = np.bincount(visits.product)[visits.product] - 1
    lookups = int(partners @ visits.products[visits.node]) // 2
    share = min(1.0, (MOST_LOOKUPS / max(lookups, 1)) ** 0.5)
    accounts = np.sort(visits.code)[np.random.default_rng(0).random(len(visits.code)) < share]
    links = link(visits_of(held, accounts), study.dump.reviewer_count, int(WINDOW.high), min_common)
    return _boxes(_shortest_windows(held, links, min_common), _kinds(links, classes)), share


def _shortest_windows(held: Opinions, links: Graph, min_common: int) -> np.ndarray:
    """Walk the products of each link's less busy account, and look them up for the other."""
    sizes = held.by_reviewer.sizes
    shorter = np.where(sizes[links.source] < sizes[links.target], links.source, links.target)
    longer = links.source ^ links.target ^ shorter
    pair = np.repeat(np.arange(len(links)), sizes[shorter])
    offsets = held.by_reviewer.starts[shorter + 1] - np.cumsum(sizes[shorter])
    one = held.by_reviewer.rows[offsets[pair] + np.arange(len(pair))]
    other = held.find(longer[pair], held.product[one])
    met = (other >= 0) & (held.day[one] != NO_DAY) & (held.day[other] != NO_DAY)
    pair, days = pair[met], np.abs(held.day[one[met]] - held.day[other[met]])
    return days[np.lexsort((days, pair))][np.searchsorted(pair, np.arange(len(links))) + min_common - 1]
