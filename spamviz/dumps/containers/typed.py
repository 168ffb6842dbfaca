"""Sources whose columns have types: Parquet, SQLite, DataFrames and Arrow tables."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow as pa
lazy import pyarrow.parquet as pq

from spamviz.dumps import limits
from spamviz.dumps.cells import TEXT, Column
from spamviz.dumps.containers.raw import RawTable, raw_table, text_column
from spamviz.dumps.vocabulary import is_known
from spamviz.errors import InputError


def read_arrow(table: pa.Table, name: str) -> RawTable:
    return raw_table(name, list(zip(table.column_names, table.columns, strict=True)))


def read_frame(frame: Any, name: str) -> RawTable:
    levels = [level for level in frame.index.names if isinstance(level, str) and level not in frame.columns]
    if any(map(is_known, levels)):
        frame = frame.reset_index(levels)
    numbered = list(frame.columns) == list(range(frame.shape[1]))
    titles = [str(title + 1 if numbered else title) for title in frame.columns]
    columns = [_from_series(frame.iloc[:, place]) for place in range(frame.shape[1])]
    return raw_table(name, list(zip(titles, columns, strict=True)), header=not numbered)


def _from_series(series: Any) -> Column:
    try:
        column = pa.array(series, from_pandas=True)
    except pa.ArrowException, OverflowError, UnicodeError:  # mixed types, or numbers past 64 bits
        return text_column(series.astype(object).where(series.notna(), None).tolist())
    return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])


def read_parquet(path: Path, name: str) -> RawTable:
    try:
        with pq.ParquetFile(path) as file:
            facts = file.metadata
            limits.check_shape(name, facts.num_rows, facts.num_columns)
            unpacked = sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups))
            limits.check_unpacked(name, max(unpacked, 8 * facts.num_rows), path.stat().st_size)
            return read_arrow(file.read(), name)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} can't be read as Parquet ({error}). Export it again.") from None


def read_sqlite(path: Path, name: str) -> Iterator[RawTable]:
    """Each stored table. Views and virtual tables are left alone, since they run the file's own code."""
    stored = (
        "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite%'"
    )
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.LINE_BYTES)
            database.text_factory = lambda text: text.decode(errors="replace")
            titles = [title for (title,) in database.execute(stored)]
            for title in titles:
                rows = database.execute('SELECT * FROM "{}"'.format(title.replace('"', '""')))
                chunks: list[list[pa.Array]] = [[] for _ in rows.description]
                while batch := rows.fetchmany(20_000):
                    for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
                        column.extend(text_column(cells).chunks)
                columns = [
                    (about[0], pa.chunked_array(column, TEXT))
                    for about, column in zip(rows.description, chunks, strict=True)
                ]
                yield raw_table(name if len(titles) == 1 else f"{name}/{title}", columns)
    except sqlite3.Error as error:
        raise InputError(f"{name} can't be read as a SQLite database ({error}). Export it again.") from None
