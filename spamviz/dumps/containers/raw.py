"""A table as a file holds it, before any column has a role."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps import limits
from spamviz.dumps.cells import TEXT, Column, as_text

REJECTED = pa.schema([("file", TEXT), ("reason", TEXT), ("row", TEXT)])
MOST_FIELDS = 60  # an object with more is a lookup table, and stays in one cell


@dataclass(frozen=True)
class RawTable:
    name: str
    table: pa.Table  # flat columns of text, numbers, flags or times
    rejected: pa.Table  # rows that could not be split into those columns
    header: bool = True  # without one, the columns are named "1", "2" and so on
    spreadsheet: bool = False  # a format whose text may carry the guard against formulas
    optional: bool = False  # one of several in a folder, an archive, a workbook or a database


def rejected_rows(file: str, reason: str, rows: Sequence[str] | Column = ()) -> pa.Table:
    columns = [pa.repeat(pa.scalar(text, TEXT), len(rows)) for text in (file, reason)]
    return pa.table(
        [*columns, rows if isinstance(rows, pa.ChunkedArray) else pa.array(rows, TEXT)], schema=REJECTED
    )


def as_lines(table: pa.Table) -> Column:
    """Each row's cells in one text, to show a row that was set aside."""
    cells = [pc.fill_null(as_text(column), "") for column in table.columns]
    return pc.binary_join_element_wise(*cells, pa.scalar(" | ", TEXT))


def raw_table(
    name: str, columns: Sequence[tuple[str, Column]], rejected: Sequence[pa.Table] = (), **facts: bool
) -> RawTable:
    """A table of named columns: flattened, within the limits, with unique names and no empty rows."""
    limits.check_shape(name, columns=len(columns))
    named: dict[str, Column] = {}
    for title, column in (flat for nested in columns for flat in _flattened(*nested)):
        if column.type == TEXT and (pc.max(pc.binary_length(column)).as_py() or 0) > limits.CELL_BYTES:
            raise limits.cell_too_long(name)
        title = unique = " ".join(title.replace("\ufeff", "").split())
        if title or column.null_count < len(column):
            while unique in named:
                unique = f"{title} #{len(named) + 1}" if unique == title else unique + "+"
            named[unique] = column
    table = pa.table(named)
    limits.check_shape(name, table.num_rows, table.num_columns)
    if named and all(column.null_count for column in table.columns):
        table = table.filter(reduce(pc.or_, (column.is_valid() for column in table.columns)))
    return RawTable(name, table, pa.concat_tables([REJECTED.empty_table(), *rejected]), **facts)


def cell_text(value: Any) -> str | None:
    """A Python value as the text of a cell. A list of plain values reads as a list in a sentence."""
    if value is None or isinstance(value, str):
        return (value and value.encode(errors="replace").decode()) or None  # JSON allows half an emoji
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return (
            None
            if value != value
            else str(int(value))
            if value.is_integer() and abs(value) < 1e15
            else _rounded(value)
        )
    if isinstance(value, bytes):
        return value.decode() if value.isascii() and value.decode().isprintable() else value.hex()
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return ", ".join(filter(None, map(cell_text, value))) or None
    if isinstance(value, list | dict):
        return cell_text(json.dumps(value, ensure_ascii=False, default=str)) if value else None
    return str(value)


def _rounded(number: float) -> str:
    """Past 15 digits a number has lost its last ones. Written as a spreadsheet would, it shows that."""
    return f"{number:.5E}" if abs(number) >= 1e15 else repr(number)


def text_column(values: Sequence[Any]) -> Column:
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({str}, {bool}, {int}):
        with suppress(OverflowError, UnicodeError):
            return as_text(pa.chunked_array([pa.array(values, TEXT if str in kinds else None)]))
    return pa.chunked_array([pa.array(list(map(cell_text, values)), TEXT)])


def _flattened(name: str, column: Column) -> Iterator[tuple[str, Column]]:
    kind = column.type
    if pa.types.is_dictionary(kind):
        yield from _flattened(name, column.cast(kind.value_type))
    elif pa.types.is_struct(kind) and kind.num_fields <= MOST_FIELDS:
        for field, inner in zip(kind, column.flatten(), strict=True):
            yield from _flattened(f"{name}.{field.name}", inner)
    elif kind in (pa.string(), TEXT, pa.string_view(), pa.null()) or pa.types.is_decimal(kind):
        yield name, as_text(column)
    elif pa.types.is_floating(kind):
        numbers = column.cast(pa.float32()) if kind == pa.float16() else column
        yield name, pc.if_else(pc.is_nan(numbers), None, numbers)
    elif any(
        test(kind)
        for test in (pa.types.is_integer, pa.types.is_boolean, pa.types.is_timestamp, pa.types.is_date)
    ):
        yield name, column
    else:
        yield name, text_column(column.to_pylist())
