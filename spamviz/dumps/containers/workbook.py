"""Spreadsheets: each visible sheet is a table."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
lazy import python_calamine as calamine

from spamviz.dumps import limits
from spamviz.dumps.cells import TEXT
from spamviz.dumps.containers.grid import TOP_ROWS, find_header, grid_table
from spamviz.dumps.containers.raw import RawTable, cell_text, text_column
from spamviz.errors import InputError

_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]{1,3})(\d+)["'][^<>/]*>""")


def read_workbook(path: Path, name: str) -> Iterator[RawTable]:
    try:
        if zipfile.is_zipfile(path):
            _check_extent(path, name)
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            titles = [
                sheet.name
                for sheet in book.sheets_metadata
                if sheet.visible == calamine.SheetVisibleEnum.Visible
            ]
            sheets = [
                sheet
                for title in titles
                if (sheet := book.get_sheet_by_name(title, load_merged_cells=False)).height
            ]
    except calamine.PasswordError:
        raise InputError(f"{name} is locked with a password. Save a copy without one.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(
            f"{name} can't be read as a workbook ({error}). Save it again as XLSX or CSV."
        ) from None
    if not sheets:
        raise InputError(f"{name} is empty: it has no reviews. Export it again.")
    for sheet in sheets:
        top = [
            [cell_text(cell) for cell in row]
            for row in islice(sheet.iter_rows(), TOP_ROWS + (sheet.start or (0, 0))[0])
        ]
        above = next((place for place, row in enumerate(top) if any(row)), 0)
        start, named = find_header(top[above:])
        start += above
        rows = islice(sheet.iter_rows(), start + named, None)
        chunks: list[list[pa.Array]] = [[] for _ in top[start]]
        while batch := list(islice(rows, 20_000)):
            for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
                column.extend(text_column(cells).chunks)
        title = name if len(sheets) == 1 else f"{name}/{sheet.name}"
        yield grid_table(
            title, top[start] if named else None, [pa.chunked_array(column, TEXT) for column in chunks]
        )


def _check_extent(path: Path, name: str) -> None:
    """The reader takes memory for every cell up to the furthest one, so look for that one first."""
    with zipfile.ZipFile(path) as archive:
        limits.check_unpacked(name, sum(part.file_size for part in archive.infolist()), path.stat().st_size)
        for part in archive.namelist():
            rows = columns = 0
            with archive.open(part) as file:
                tail = b""
                while block := file.read(limits.MB):
                    if cells := _FILLED_CELL.findall(tail + block):
                        letters, numbers = zip(*cells, strict=True)
                        rows = max(rows, *map(int, set(numbers)))
                        columns = max(columns, *map(_column_number, set(letters)))
                    tail = block[-200:]
            if rows * columns > limits.SHEET_CELLS:
                raise InputError(
                    f"{name} has a sheet of {rows:,} rows by {columns:,} columns, over the limit of "
                    f"{limits.SHEET_CELLS:,} cells. Clear any stray cell, or save it as CSV."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
