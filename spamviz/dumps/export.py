"""Tables out, as CSV, XLSX or Parquet: safe to open in a spreadsheet, and read back to the same text."""

import io
import json
import os
import secrets
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet as pq
lazy import xlsxwriter
lazy from pyarrow import csv

from spamviz.dumps.cells import as_text, guard, is_guarded, unguard
from spamviz.dumps.containers.reading import read_sources
from spamviz.errors import InputError

FORMATS = ("csv", "parquet", "xlsx")
SHEET_ROWS = 1_048_576
CELL_CHARACTERS = 32_767


def format_of(path: str | Path) -> str:
    """The format that a file's suffix asks for. Commands call it before their work, to fail early."""
    suffix = Path(path).suffix.lower().lstrip(".")
    if suffix not in FORMATS:
        raise InputError(f"{Path(path).name}: the name must end in .csv, .parquet or .xlsx.")
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    return suffix


def write_table(table: Any, path: str | Path) -> None:
    """Write an Arrow table or a DataFrame. An earlier file stays whole until the new one is complete."""
    path = Path(path)
    form = format_of(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with draft.open("wb") as file:
            _write(table, form, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def table_bytes(table: Any, form: str) -> bytes:
    buffer = io.BytesIO()
    _write(table, form, buffer)
    return buffer.getvalue()


def read_table(source: Any) -> pa.Table:
    """The table in a file or an upload, with every cell as text (null if empty) and its guard taken off."""
    tables = read_sources([source]).tables
    if not tables:
        raise InputError("The file holds no table. Give a CSV, XLSX or Parquet file.")
    # A long export runs over several sheets.
    parts = [raw for raw in tables if raw.table.column_names == tables[0].table.column_names]
    for raw in parts:
        if raw.rejected.num_rows:
            _, reason, row = raw.rejected.slice(0, 1).to_pylist()[0].values()
            raise InputError(
                f"{raw.name}: a row can't be read ({reason}): {row[:80]!r}. Mend it or take it out."
            )
    table = pa.concat_tables([raw.table for raw in parts], promote_options="permissive")
    texts = [as_text(column) for column in table.columns]
    plain = [unguard(column) if parts[0].spreadsheet and is_guarded(column) else column for column in texts]
    return pa.table(plain, names=table.column_names)


def _write(table: Any, form: str, file: IO[bytes]) -> None:
    if not isinstance(table, pa.Table):
        table = pa.Table.from_pandas(table, preserve_index=False).replace_schema_metadata()
    if form == "parquet":
        pq.write_table(table, file, use_dictionary=False)  # ids and scores seldom repeat
    elif form == "csv":
        _write_csv(table, file)
    elif form == "xlsx":
        _write_workbook(table, file)
    else:
        raise InputError(f"Tables are written as csv, parquet or xlsx, not {form!r}.")


def _flat(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column as a spreadsheet can hold it. A list becomes JSON, in which any id stays exact."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if pa.types.is_nested(kind):
        encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
        cells = [None if cell is None else encode(cell) for cell in column.to_pylist()]
        return pa.chunked_array([pa.array(cells, pa.large_string())])
    if pa.types.is_floating(kind):
        return pc.if_else(pc.is_finite(column), column, None)
    if pa.types.is_timestamp(kind):
        column = column.cast(pa.timestamp(kind.unit))
        for coarser in (pa.date32(), pa.timestamp("s"), pa.timestamp("ms")):
            shorter = column.cast(coarser, safe=False)
            if shorter.cast(column.type).equals(column):
                return shorter
    if pa.types.is_string_view(kind):
        return column.cast(pa.large_string())
    return column


def _safe(table: pa.Table) -> pa.Table:
    columns = [_flat(column) for column in table.columns]
    texts = (pa.string(), pa.large_string())
    names = guard(pa.chunked_array([table.column_names], pa.string())).to_pylist()
    return pa.table([guard(column) if column.type in texts else column for column in columns], names=names)


def _write_csv(table: pa.Table, file: IO[bytes]) -> None:
    table = _safe(table)
    texts = [column for column in table.columns if column.type in (pa.string(), pa.large_string())]
    plain = all(pc.all(pc.string_is_ascii(column), min_count=0).as_py() for column in texts)
    if not (plain and "".join(table.column_names).isascii()):
        file.write("\ufeff".encode())  # without it, Excel takes UTF-8 for the local code page
    csv.write_csv(table, file, csv.WriteOptions(batch_size=65_536))


def _write_workbook(table: pa.Table, file: IO[bytes]) -> None:
    table = _safe(table)
    options = {"constant_memory": True, "use_zip64": True}
    with xlsxwriter.Workbook(file, options) as book:
        bold = book.add_format({"bold": True})
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        # Rows past a sheet's limit go on to another sheet, under the same header.
        for start in range(0, max(table.num_rows, 1), SHEET_ROWS - 1):
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            writers = []
            for place, field in enumerate(table.schema):
                sheet.set_column(place, place, 20)
                sheet.write_string(0, place, field.name, bold)
                if pa.types.is_date(field.type) or pa.types.is_timestamp(field.type):
                    writers.append((sheet.write_datetime, day if pa.types.is_date(field.type) else moment))
                elif pa.types.is_boolean(field.type):
                    writers.append((sheet.write_boolean, None))
                elif pa.types.is_integer(field.type) or pa.types.is_floating(field.type):
                    writers.append((sheet.write_number, None))
                else:
                    writers.append((_text_writer(sheet), None))
            row = 0
            for batch in table.slice(start, SHEET_ROWS - 1).to_batches(16_384):
                for cells in zip(*map(_cells, batch.columns), strict=True):
                    row += 1
                    for place, cell in enumerate(cells):
                        if cell is not None:
                            write, style = writers[place]
                            write(row, place, cell, style)


def _cells(column: pa.Array) -> list[Any]:
    if column.type == pa.float32():  # 4.2, not 4.199999809265137
        column = column.cast(pa.string()).cast(pa.float64())
    return column.to_pylist()


def _text_writer(sheet: Any) -> Any:
    def write(row: int, place: int, cell: Any, _style: None) -> None:
        text = str(cell)
        if len(text) > CELL_CHARACTERS:
            ending = "... (cut to fit a cell: the CSV and Parquet exports have it whole)"
            text = text[: CELL_CHARACTERS - len(ending)] + ending
        sheet.write_string(row, place, text)

    return write
