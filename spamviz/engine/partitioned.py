"""The engine of many partitions. It moves rows between stages, and a pool runs the tasks.

Tasks are pure and every move keeps the order of rows, so a pool may run any of them again.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Protocol, get_args, get_origin, get_type_hints

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# A shuffle sends a piece from every partition to every other. Past this many it goes in rounds.
FAN_OUT = 32
_SAMPLED_RANKS = 200
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)

# Gives the partition that each row of a table goes to, from the table and its own partition's number.
Route = Callable[[pa.Table, int], np.ndarray]


class Pool(Protocol):
    """Where tasks run. A handle stands for a value there, and a task gets the value in its place."""

    def map(self, task: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]: ...

    def share(self, value: Any) -> Any: ...

    def fetch(self, handles: Sequence[Any]) -> list[Any]: ...

    def partitions_for(self, rows: int, size: int) -> int:
        """How many partitions suit so many reviews, of `size` bytes in all."""


class Each(NamedTuple):
    """A summary that has one value for each partition."""

    values: Sequence[Any]


@dataclass(eq=False)
class Parts:
    """A table as handles on its partitions."""

    handles: list[Any]


@dataclass
class PartitionedEngine:
    """Partitions hold ranges of keys, so that read in turn they have the order of one machine's table.

    A key's `bounds` are fixed, or else found from a sample. Only several inputs with no bounds go by hash.
    """

    pool: Pool
    count: int = 1
    bounds: dict[str, np.ndarray] = field(
        default_factory=dict
    )  # the first key of each partition but the first
    shuffled: int = 0  # bytes so far

    def run(self, stage: Callable[..., Any], *inputs: Parts, by: str | None = None, **summaries: Any) -> Any:
        if by and by not in self.bounds and len(inputs) == 1:
            inputs = (self.ranged(inputs[0], partial(_keys, key=by), split_ties=False),)
        elif by:
            inputs = tuple(self.arranged(rows, by) for rows in inputs)
        elif len(inputs) > 1:
            raise TypeError(
                f"{stage.__name__} has several inputs, and no key that brings their rows together"
            )
        own = {name: value.values for name, value in summaries.items() if isinstance(value, Each)}
        shared = {name: value for name, value in summaries.items() if name not in own}
        count = len(inputs[0].handles)
        task = partial(_call, tuple(own))
        task.__name__ = stage.__name__.strip("_")  # type: ignore[attr-defined]
        stages = [self.pool.share(partial(stage, **shared))] * count
        results = self.pool.map(task, stages, *own.values(), *(rows.handles for rows in inputs))
        returned = get_type_hints(stage).get("return")
        if get_origin(returned) is not tuple:
            return Parts(results)
        return tuple(
            Parts(self.pool.map(_piece, results, [at] * count)) for at in range(len(get_args(returned)))
        )

    def gather(self, rows: Parts) -> pa.Table:
        return _joined(*self.collect(rows))

    def together(self, *jobs: Callable[[], Any]) -> list[Any]:
        """In turn: one job's partitions keep all the workers busy."""
        return [job() for job in jobs]

    def collect(self, rows: Parts) -> list[Any]:
        """What a stage gave for each partition, in order."""
        return self.pool.fetch(rows.handles)

    def scatter(self, table: pa.Table) -> Parts:
        cuts = np.array_split(np.arange(table.num_rows), self.count)
        return Parts([self.pool.share(table.take(rows)) for rows in cuts])

    def merged(self, rows: Parts) -> Parts:
        """A small table as one partition."""
        return Parts(self.pool.map(_joined, *([handle] for handle in rows.handles)))

    def arranged(self, rows: Parts, by: str) -> Parts:
        """The rows in the partitions of their key. If all are there already, none moves."""
        route = partial(_by_key, key=by, count=self.count, bounds=self.bounds.get(by))
        if by in self.bounds and len(rows.handles) == self.count:
            settled = partial(_is_settled, key=by, bounds=self.bounds[by])
            if all(self.pool.fetch(self.pool.map(settled, rows.handles, range(self.count)))):
                return rows
        return self._shuffled(rows, route)

    def ranged(self, rows: Parts, ranks: Callable[[pa.Table], np.ndarray], split_ties: bool = True) -> Parts:
        """The rows in partitions of about equal size, with lower ranks in earlier ones."""
        numbers = range(len(rows.handles))
        ranked = partial(_ranked, ranks=ranks, split_ties=split_ties)
        found = self.pool.fetch(self.pool.map(partial(_sample, ranked=ranked), rows.handles, numbers))
        samples, weights = (np.concatenate(side) for side in zip(*found, strict=True))
        order = np.argsort(samples)
        cuts = np.searchsorted(
            weights[order].cumsum(), np.arange(1, self.count) * weights.sum() / self.count, "right"
        )
        bounds = samples[order[cuts]] if len(samples) else samples
        return self._shuffled(rows, partial(_by_rank, ranked=ranked, bounds=bounds))

    def _shuffled(self, rows: Parts, route: Route) -> Parts:
        sources = len(rows.handles)
        if self.count <= FAN_OUT:
            return Parts(self._exchanged(rows.handles, route, self.count, 1)[0])
        # First each group of sources sorts its rows into lanes of destinations, and then each lane its own.
        width = math.isqrt(self.count - 1) + 1
        lanes = -(-self.count // width)
        marked = self.pool.map(partial(_marked, route=route), rows.handles, range(sources))
        groups = self._exchanged(marked, partial(_by_lane, width=width), lanes, -(-sources // lanes))
        handles = []
        for lane, gathered in enumerate(zip(*groups, strict=True)):
            destinations = min(width, self.count - lane * width)
            handles += self._exchanged(gathered, partial(_within_lane, width=width), destinations, 1)[0]
        return Parts(self.pool.map(_unmarked, handles))

    def _exchanged(self, sources: Sequence[Any], route: Route, count: int, groups: int) -> list[list[Any]]:
        """For each of so many groups of neighbouring sources, `count` partitions of the group's rows."""
        split = self.pool.map(partial(_split, route=route, count=count), sources, range(len(sources)))
        sizes = self.pool.map(_size_of, split)
        pieces = self.pool.map(
            _piece, [one for one in split for _ in range(count)], [*range(count)] * len(split)
        )
        by_source = [pieces[start : start + count] for start in range(0, len(pieces), count)]
        step = -(-len(sources) // groups)
        joined = [self.pool.map(_joined, *by_source[at : at + step]) for at in range(0, len(sources), step)]
        del split, pieces, by_source  # or the pool would keep them while we wait
        self.shuffled += sum(self.pool.fetch(sizes))
        return joined


def _call(names: Sequence[str], stage: Callable[..., Any], *arguments: Any) -> Any:
    own: Mapping[str, Any] = dict(zip(names, arguments, strict=False))
    return stage(*arguments[len(names) :], **own)


def _by_key(table: pa.Table, _source: int, key: str, count: int, bounds: np.ndarray | None) -> np.ndarray:
    keys = table[key].to_numpy()
    if bounds is not None:
        return np.searchsorted(bounds, keys, "right")
    return (keys.astype(np.uint64) * _SCRAMBLE >> np.uint64(32)) * np.uint64(count) >> np.uint64(32)


def _is_settled(table: pa.Table, number: int, key: str, bounds: np.ndarray) -> bool:
    if not table.num_rows:
        return True
    ends = np.array(list(pc.min_max(table[key]).as_py().values()), bounds.dtype)
    return bool((np.searchsorted(bounds, ends, "right") == number).all())


def _keys(table: pa.Table, key: str) -> np.ndarray:
    return table[key].to_numpy()


def _ranked(
    table: pa.Table, source: int, ranks: Callable[[pa.Table], np.ndarray], split_ties: bool
) -> np.ndarray:
    """Complex numbers sort by one part and then the other, which shares out a rank that most rows have."""
    return ranks(table) + 1j * source if split_ties else ranks(table)


def _sample(table: pa.Table, source: int, ranked: Route) -> tuple[np.ndarray, np.ndarray]:
    """Some ranks, and the number of rows that each stands for."""
    step = max(1, table.num_rows // _SAMPLED_RANKS)
    ranks = np.sort(ranked(table, source))[::step].copy() if table.num_rows else np.empty(0, np.uint8)
    return ranks, np.full(len(ranks), step)


def _by_rank(table: pa.Table, source: int, ranked: Route, bounds: np.ndarray) -> np.ndarray:
    return np.searchsorted(bounds, ranked(table, source), "right")


def _marked(table: pa.Table, source: int, route: Route) -> pa.Table:
    return table.add_column(0, "destination", [route(table, source).astype(np.uint16)])


def _by_lane(table: pa.Table, _source: int, width: int) -> np.ndarray:
    return table.column(0).to_numpy() // width


def _within_lane(table: pa.Table, _source: int, width: int) -> np.ndarray:
    return table.column(0).to_numpy() % width


def _unmarked(table: pa.Table) -> pa.Table:
    return table.remove_column(0)


def _split(table: pa.Table, source: int, route: Route, count: int) -> list[pa.Table]:
    """Each piece is a copy: a slice would keep the whole table in memory."""
    destinations = route(table, source).astype(np.uint16)
    order = np.argsort(destinations, kind="stable")
    table = table.combine_chunks()
    ends = np.bincount(destinations, minlength=count).cumsum()
    return [table.take(rows) for rows in np.split(order, ends[:-1])]


def _size_of(pieces: list[pa.Table]) -> int:
    return sum(piece.nbytes for piece in pieces)


def _piece(pieces: Sequence[pa.Table], number: int) -> pa.Table:
    return pieces[number]


def _joined(*pieces: pa.Table) -> pa.Table:
    """An empty piece has no say in the types: a stage may not know them without rows."""
    filled = [piece for piece in pieces if piece.num_rows] or pieces[:1]
    return pa.concat_tables(filled, promote_options="permissive").combine_chunks()
