"""A first pass over the files, which counts their rows and brings back a sample to plan the reading on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.cluster import pieces
from spamviz.cluster.pieces import Piece
from spamviz.dumps import limits
from spamviz.dumps.cells import TEXT, as_text, mask, nulls
from spamviz.dumps.containers.raw import RawTable
from spamviz.dumps.containers.reading import Contents
from spamviz.dumps.planning import Batch
from spamviz.engine.partitioned import PartitionedEngine, Parts

SAMPLE_BYTES = 8 * limits.MB  # a dump this small is its own sample
_RUN = 50


class _Seen(NamedTuple):
    sample: RawTable
    rows: int
    size: int
    set_aside: Counter[str]


@dataclass(frozen=True)
class Survey:
    """All but `samples` are by the name of a table."""

    samples: Contents
    rows: Counter[str]
    sizes: Counter[str]
    set_aside: dict[str, Counter[str]]
    holders: dict[str, list[Piece]]

    def pieces_of(self, batches: Sequence[Batch]) -> Parts:
        held = (piece for batch in batches for raw in batch.files for piece in self.holders[raw.name])
        return Parts(list({id(piece): piece for piece in held}.values()))


def surveyed(engine: PartitionedEngine, paths: Sequence[Path]) -> Survey:
    pool, files = engine.pool, pieces.listed(paths)
    tables = [file for file in files if file.path]
    cut = pool.fetch(pool.map(pieces.spans_of, tables, [pieces.PIECE_BYTES] * len(tables))) if tables else []
    spans = [span for some in cut for span in some]
    every = pieces.packed(spans, pieces.PIECE_BYTES)
    share = SAMPLE_BYTES / max(sum(span.size for span in spans), 1)
    found = engine.collect(engine.run(_look_through, Parts(every), share=share)) if every else []

    survey = Survey(Contents(()), Counter(), Counter(), defaultdict(Counter), defaultdict(list))
    samples = defaultdict(list)
    for piece, seen in zip(every, found, strict=True):
        for sample, rows, size, set_aside in seen:
            samples[sample.name].append(sample)
            survey.rows[sample.name] += rows
            survey.sizes[sample.name] += size
            survey.set_aside[sample.name] += set_aside
            survey.holders[sample.name].append(piece)
    skipped = tuple(file.name for file in files if not file.path)
    return replace(survey, samples=Contents(tuple(map(_as_one, samples.values())), skipped))


def _look_through(piece: Piece, share: float) -> list[_Seen]:
    seen = []
    for raw in pieces.tables_in(piece):
        set_aside, examples = tally_rejected(raw.rejected)
        sample = replace(raw, table=_sample(raw, share), rejected=examples)
        seen.append(_Seen(sample, raw.table.num_rows, raw.table.nbytes, set_aside))
    return seen


def tally_rejected(rejected: pa.Table) -> tuple[Counter[str], pa.Table]:
    """How many rows were set aside for each reason, and one row for each."""
    counts = Counter(rejected["reason"].to_pylist())
    return counts, rejected.take(
        np.array([rejected["reason"].index(one).as_py() for one in counts], np.int64)
    )


def _sample(raw: RawTable, share: float) -> pa.Table:
    """Runs of rows, evenly spread, and a few that may have a spreadsheet's guard, which is rare."""
    table = raw.table
    chosen = np.arange(table.num_rows) // _RUN * min(share, 1) % 1 < share
    for column in table.columns if raw.spreadsheet and share < 1 else ():
        if column.type == TEXT:
            chosen[np.flatnonzero(mask(pc.starts_with(column, "'")))[:5]] = True
    return table.filter(chosen)


def _as_one(samples: list[RawTable]) -> RawTable:
    table = pa.concat_tables([raw.table for raw in samples], promote_options="permissive")
    return replace(samples[0], table=table, rejected=pa.concat_tables([raw.rejected for raw in samples]))


def conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """A piece with the columns that its batch has. Where the batch's files differ in types, all is text."""
    columns = []
    for name, kind in zip(schema.names, schema.types, strict=True):
        column = table[name] if name in table.column_names else nulls(table.num_rows, kind)
        columns.append(
            column if column.type == kind else as_text(column) if kind == TEXT else column.cast(kind)
        )
    return pa.table(columns, schema.names)
