"""Two plain formats of research dumps: cells between "::", and blocks of "review/field: value" lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa

from spamviz.dumps import limits
from spamviz.dumps.containers.delimited import MISSHAPEN, lines_of, opened
from spamviz.dumps.containers.grid import find_header, grid_table
from spamviz.dumps.containers.raw import RawTable, raw_table, rejected_rows, text_column

BATCH = 20_000
_FIELD = re.compile(r"(\w+/\w+):(?: (.*))?")

Record = dict[str, str]


def has_double_colons(head: str) -> bool:
    """As MovieLens has. In any other table, a usual separator comes first."""
    return all(re.match(r"[\w .-]+::.*::", line) for line in head.splitlines()[:2] or [""])


def read_double_colons(path: Path, name: str, encoding: str) -> RawTable:
    misshapen: list[str] = []

    def records(lines: Iterable[str]) -> Iterator[Record]:
        for line in filter(None, map(str.strip, lines)):
            if len(cells := line.split("::")) == len(first):
                yield dict(zip(places, cells, strict=True))
            else:
                misshapen.append(line)

    with opened(path, encoding) as file:
        first = next(lines_of(file, name)).strip().split("::")
        places, named = list(map(str, range(len(first)))), find_header([first])[1]
        file.seek(0)
        table = _table(records(islice(lines_of(file, name), named, None)), name)
    rejected = [rejected_rows(name, MISSHAPEN, misshapen)]
    columns = table.columns or [text_column([]) for _ in first]
    return grid_table(name, first if named else None, columns, rejected)


def has_blocks(head: str) -> bool:
    """As SNAP's dumps of Amazon and of beer reviews have."""
    first = head.splitlines()[:3]
    return len(first) == 3 and all(map(_FIELD.fullmatch, first))


def read_blocks(path: Path, name: str, encoding: str) -> RawTable:
    with opened(path, encoding) as file:
        table = _table(_blocks(lines_of(file, name)), name)
    return raw_table(name, list(zip(table.column_names, table.columns, strict=True)))


def _blocks(lines: Iterable[str]) -> Iterator[Record]:
    """A block ends when a field comes again. A line that names no field continues the one above."""
    parts: dict[str, list[str]] = {}

    def joined() -> Record:
        return {field: " ".join(lines) for field, lines in parts.items()}

    field = ""
    for line in map(str.strip, lines):
        if found := _FIELD.fullmatch(line):
            if (field := found[1]) in parts:
                yield joined()
                parts.clear()
            parts[field] = [found[2] or ""]
        elif line:
            parts[field].append(line)
    yield joined()


def _table(records: Iterator[Record], name: str) -> pa.Table:
    tables = [pa.table({})]
    fields: dict[str, None] = {}
    while batch := list(islice(records, BATCH)):
        fields |= dict.fromkeys(field for record in batch for field in record)
        limits.check_shape(name, columns=len(fields))
        tables.append(pa.table({field: text_column([one.get(field) for one in batch]) for field in fields}))
    return pa.concat_tables(tables, promote_options="default")
