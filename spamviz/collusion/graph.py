"""The colluder graph (Xu et al. 2013, section 4.2.1, equations 11 and 12).

Two accounts meet on a product if both reviewed it at most `window` days apart. With n meetings:

    cr = n / (products of one + products of the other - n)
    cd = 1 / (1 + root mean square difference of their ratings at those meetings)
    weight = cr * cd

In a dump with no dates the window is unlimited; in one with dates, an undated review meets nobody.
A meeting that lacks a rating counts toward n and is left out of cd.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
lazy import pandas as pd
lazy from scipy.sparse import csr_array

from spamviz import progress
from spamviz.collusion.groups import groups
from spamviz.collusion.opinions import Opinions, opinions
from spamviz.dumps.dump import NO_DAY, Dump
from spamviz.engine.buckets import bucket
from spamviz.engine.kernels import THREADS, in_shares, kernel
from spamviz.errors import InputError
from spamviz.parameters import Parameter, check_settings
from spamviz.study import Study, step

WINDOW = Parameter(
    "window", 50, "Window (days)", "Two accounts meet if they review a product at most this many days apart.",
    low=0, high=100_000, slider_high=180,
)  # fmt: skip
MIN_COMMON = Parameter(
    "min_common", 1, "Least common products", "Two accounts are linked if they met on this many products.",
    low=1, high=1_000_000, slider_high=10,
)  # fmt: skip
EVERYONE = Parameter("everyone", False, "Everyone", "Link all accounts, not only the members of groups.")

MOST_LINKS = 100_000_000  # 3.6 GB
MOST_MEETINGS = 3_000_000_000
_BLOCK = 256  # nodes that a thread takes in a row


class TooManyLinksError(InputError):
    """The graph would not fit in memory."""


@dataclass(frozen=True, eq=False)
class Graph:
    """The links between reviewer codes, each pair once. `nodes` also holds the accounts left unlinked."""

    reviewer_count: int
    nodes: np.ndarray
    source: np.ndarray
    target: np.ndarray
    common: np.ndarray
    cr: np.ndarray
    cd: np.ndarray
    weight: np.ndarray

    def __len__(self) -> int:
        return len(self.source)

    @property
    def columns(self) -> dict[str, np.ndarray]:
        return {name: getattr(self, name) for name in ("source", "target", "common", "cr", "cd", "weight")}

    def where(self, kept: np.ndarray) -> Graph:
        """The same nodes with the links that a mask or an array of positions picks."""
        picked = np.flatnonzero(kept) if kept.dtype == bool else kept
        return Graph(self.reviewer_count, self.nodes, *(column[picked] for column in self.columns.values()))

    def at_least(self, weight: float) -> Graph:
        return self.where(self.weight >= weight) if weight else self

    def among(self, accounts: np.ndarray) -> Graph:
        inside = np.zeros(self.reviewer_count, bool)
        inside[accounts] = True
        return replace(self.where(inside[self.source] & inside[self.target]), nodes=np.flatnonzero(inside))

    def strongest(self, count: int, strength: np.ndarray | None = None) -> Graph:
        """At most `count` links, strongest first, by weight unless another measure is given."""
        strength = self.weight if strength is None else strength
        least = np.partition(strength, -count)[-count] if len(self) > count else 0
        near = np.flatnonzero(strength >= least)
        return self.where(near[np.argsort(-strength[near], kind="stable")[:count]])

    def matrix(self) -> csr_array:
        """The weights as a symmetric matrix over all reviewer codes."""
        half = csr_array((self.weight, (self.source, self.target)), shape=(self.reviewer_count,) * 2)
        return half + half.T


class Visits(NamedTuple):
    """Some accounts' opinions, in order of product and day, ready to be linked at any window.

    Nodes are numbered as they first appear, so accounts that meet lie close together in memory.
    """

    node: np.ndarray
    product: np.ndarray
    day: np.ndarray
    rating: np.ndarray
    starts: np.ndarray  # with `rows`, each node's visits
    rows: np.ndarray
    code: np.ndarray  # each node's reviewer code
    products: np.ndarray  # how many products each node reviewed, dated or not


def colluder_graph(dump: Dump, **settings: Any) -> pd.DataFrame:
    """The links, each pair once: `source`, `target`, `common`, `cr`, `cd` and `weight`.

    Takes `window`, `min_common`, and either `everyone=True` or the groups' `min_members` and `min_products`.
    """
    columns: dict[str, Any] = Study(dump, check_settings(settings, graph.parameters)).get(graph).columns
    # The usual constructor takes nearly as long as the graph to check that the ids are distinct.
    ids = pd.CategoricalDtype._from_fastpath(pd.Index(dump.reviewer_ids.to_pandas()), ordered=False)
    for end in ("source", "target"):
        columns[end] = pd.Categorical.from_codes(columns[end], dtype=ids, validate=False)
    return pd.DataFrame(columns, copy=False)


def link_table(links: Graph, dump: Dump) -> pa.Table:
    columns: dict[str, Any] = links.columns
    for end in ("source", "target"):
        columns[end] = pa.DictionaryArray.from_arrays(columns[end], dump.reviewer_ids, safe=False)
    return pa.table(columns)


@step(opinions, groups, EVERYONE)
def node_visits(study: Study) -> Visits:
    study.dump.require("reviewer", "product", to="build the colluder graph")
    return visits_of(study.get(opinions), None if study.value(EVERYONE) else study.get(groups).accounts)


@step(node_visits, WINDOW, MIN_COMMON)
def graph(study: Study) -> Graph:
    progress.report("Linking accounts")
    visits = study.get(node_visits)
    return link(visits, study.dump.reviewer_count, study.value(WINDOW), study.value(MIN_COMMON))


def visits_of(held: Opinions, accounts: np.ndarray | None) -> Visits:
    """The visits of these accounts, or of everyone."""
    columns = [held.reviewer, held.product, held.day, held.rating]
    if accounts is not None:
        chosen = np.zeros(held.reviewer_count, bool)
        chosen[accounts] = True
        kept = np.flatnonzero(chosen[held.reviewer])
        columns = [column[kept] for column in columns]
    reviewer, product, day, rating = columns
    node, code = _number_nodes(reviewer, held.reviewer_count)
    by_node = bucket(node, len(code))
    if held.day.max(initial=NO_DAY) == NO_DAY:
        day = np.zeros_like(day)
    return Visits(node, product, day, rating, *by_node, code, by_node.sizes.astype(np.int32))


def link(visits: Visits, reviewer_count: int, window: int, min_common: int) -> Graph:
    if min_common > 1:
        visits = _only(visits, (visits.products >= min_common)[visits.node])
    return _link(visits, reviewer_count, window, min_common)


def link_one(visits: Visits, reviewer_count: int, window: int, min_common: int, account: int) -> Graph:
    """One account's links, with it as the source of each."""
    near = _only(visits, np.isin(visits.product, visits.product[(visits.code == account)[visits.node]]))
    # A node is linked to later ones only, so the account becomes a new first node, and the only one to look.
    own = near.code[near.node] == account
    rows = np.flatnonzero(own).astype(np.int32)
    starts = np.append(0, np.full(len(near.code) + 1, len(rows)))
    first = near._replace(
        node=np.where(own, np.int32(0), near.node + 1),
        starts=starts,
        rows=rows,
        code=np.append(np.int32(account), near.code),
        products=np.append(np.int32(len(rows)), near.products),
    )
    links = _link(first, reviewer_count, window, min_common)
    return replace(links, nodes=np.union1d(links.source, links.target))


def _link(visits: Visits, reviewer_count: int, window: int, min_common: int) -> Graph:
    """Count each node's links, and then write them in place, so that nothing is held twice."""
    first, last = _windows(visits.product, visits.day, window)
    counts, spent = np.zeros(len(visits.code) + 1, np.int64), np.zeros(THREADS, np.int64)
    spans = (last - first)[visits.rows]
    meetings = int(spans.sum(dtype=np.int64) - np.count_nonzero(spans)) // 2
    asked = (visits, first, last, min_common)
    if meetings <= MOST_MEETINGS:
        in_shares(lambda share, shares: _count_links(*asked, share, shares, counts[1:], spent, MOST_LINKS))
    if meetings > MOST_MEETINGS or spent.sum() > MOST_LINKS:
        shorten = "Shorten window, raise" if visits.day.any() and window else "Raise"
        raise TooManyLinksError(
            f"The graph is too large to hold: its accounts meet {meetings:,} times. {shorten} min_common, "
            "or link fewer accounts: leave everyone off, or raise min_products."
        )
    places = np.cumsum(counts)
    links = tuple(np.empty(places[-1], kind) for kind in (np.int32,) * 3 + (np.float64,) * 3)
    in_shares(lambda share, shares: _write_links(*asked, share, shares, places, *links))
    return Graph(reviewer_count, np.sort(visits.code), *links)


def _only(visits: Visits, wanted: np.ndarray) -> Visits:
    kept = np.flatnonzero(wanted)
    node, product, day, rating = (column[kept] for column in visits[:4])
    return Visits(node, product, day, rating, *bucket(node, len(visits.code)), visits.code, visits.products)


@kernel
def _number_nodes(reviewer: np.ndarray, reviewer_count: int) -> tuple[np.ndarray, np.ndarray]:
    numbers, code = np.full(reviewer_count, -1, np.int32), np.empty(reviewer_count, np.int32)
    node, count = np.empty(len(reviewer), np.int32), 0
    for row, account in enumerate(reviewer):
        if numbers[account] < 0:
            numbers[account], code[count] = count, account
            count += 1
        node[row] = numbers[account]
    return node, code[:count]


@kernel
def _windows(product: np.ndarray, day: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    """For each visit, the span of visits to its product within the window, itself included."""
    first, last = np.zeros(len(day), np.uint32), np.zeros(len(day), np.uint32)
    low = high = 0
    for row in range(len(day)):
        if day[row] == NO_DAY:
            continue
        while product[low] != product[row] or day[low] < day[row] - window:
            low += 1
        high = max(high, row)
        while high < len(day) and product[high] == product[row] and NO_DAY < day[high] <= day[row] + window:
            high += 1
        first[row], last[row] = low, high
    return first, last


@kernel
def _count_links(
    visits: Visits, first: np.ndarray, last: np.ndarray, min_common: int, share: int, shares: int,
    counts: np.ndarray, spent: np.ndarray, most: int,
) -> None:  # fmt: skip
    """Count each node's links to later nodes, and stop once all threads together have more than `most`."""
    nodes = len(visits.code)
    common, partners = np.zeros(nodes, np.int32), np.empty(nodes + 1, np.int32)
    for block in range(share * _BLOCK, nodes, shares * _BLOCK):
        for node in range(block, min(block + _BLOCK, nodes)):
            found = 0
            for at in range(visits.starts[node], visits.starts[node + 1]):
                row = visits.rows[at]
                for other in range(first[row], last[row]):
                    partners[found] = partner = visits.node[other]
                    if partner > node:
                        found += common[partner] == 0
                        common[partner] += 1
            links = 0
            for at in range(found):
                links += common[partners[at]] >= min_common
                common[partners[at]] = 0
            counts[node] = links
        spent[share] += counts[block : block + _BLOCK].sum()
        if spent.sum() > most:
            return


@kernel
def _write_links(
    visits: Visits, first: np.ndarray, last: np.ndarray, min_common: int, share: int, shares: int,
    places: np.ndarray, source: np.ndarray, target: np.ndarray, met: np.ndarray,
    cr: np.ndarray, cd: np.ndarray, weight: np.ndarray,
) -> None:  # fmt: skip
    nodes = len(visits.code)
    slots, partners = np.full(nodes, -1, np.int32), np.empty(nodes, np.int32)
    common, rated, squares = np.empty(nodes, np.int32), np.empty(nodes, np.int32), np.empty(nodes)
    for block in range(share * _BLOCK, nodes, shares * _BLOCK):
        for node in range(block, min(block + _BLOCK, nodes)):
            place, found = places[node], 0
            if place == places[node + 1]:
                continue
            for at in range(visits.starts[node], visits.starts[node + 1]):
                row = visits.rows[at]
                for other in range(first[row], last[row]):
                    partner = visits.node[other]
                    if partner <= node:
                        continue
                    slot = slots[partner]
                    if slot < 0:
                        slot = slots[partner] = found
                        partners[slot], common[slot], rated[slot], squares[slot] = partner, 0, 0, 0.0
                        found += 1
                    common[slot] += 1
                    difference = visits.rating[row] - visits.rating[other]
                    if not np.isnan(difference):
                        rated[slot] += 1
                        squares[slot] += difference * difference
            for slot in range(found):
                partner, count = partners[slot], common[slot]
                slots[partner] = -1
                if count >= min_common:
                    source[place], target[place], met[place] = visits.code[node], visits.code[partner], count
                    cr[place] = rate = count / (visits.products[node] + visits.products[partner] - count)
                    cd[place] = degree = 1 / (1 + np.sqrt(squares[slot] / max(rated[slot], 1)))
                    weight[place] = rate * degree
                    place += 1
