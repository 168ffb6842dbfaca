"""CSV and TSV, with any usual separator and way of quoting."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from spamviz.dumps import limits
from spamviz.dumps.cells import TEXT, Column
from spamviz.dumps.containers.grid import TOP_ROWS, find_header, grid_table
from spamviz.dumps.containers.raw import RawTable, rejected_rows, text_column
from spamviz.dumps.vocabulary import is_known
from spamviz.errors import InputError

SEPARATORS = ",\t;| "
TRIAL_LINES = 200
MISSHAPEN = "too few or too many cells"
CUT_OFF = "cut off inside a quoted cell"


@dataclass(frozen=True)
class Dialect:
    """How a file is split into cells: small, and the same for each block of a large file."""

    separator: str
    quoted: bool = True
    escape: str | None = None
    padded: bool = False  # a space follows each separator
    skip: int = 0  # lines above the first row of values
    header: tuple[str, ...] | None = None
    width: int = 0

    def split(self, lines: Iterable[str], strict: bool = True) -> Any:
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(
            lines, delimiter=self.separator, quoting=quoting, escapechar=self.escape,
            skipinitialspace=self.padded, strict=strict,
        )  # fmt: skip

    def arrow_options(self, on_misshapen: Any) -> dict[str, Any]:
        """Keywords with which Arrow reads rows of values as text, in columns named by position."""
        names = [str(place + 1) for place in range(self.width)]
        return {
            "read_options": arrow_csv.ReadOptions(column_names=names, block_size=limits.MB),
            "parse_options": arrow_csv.ParseOptions(
                delimiter=self.separator, quote_char=self.quoted and '"', escape_char=self.escape or False,
                newlines_in_values=self.quoted, invalid_row_handler=on_misshapen,
            ),
            "convert_options": arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, TEXT), null_values=[""], strings_can_be_null=True
            ),
        }  # fmt: skip


def read_delimited(path: Path, name: str, encoding: str, dialect: Dialect | None = None) -> RawTable:
    dialect = dialect or dialect_of(path, name, encoding)
    read = None if dialect.padded else _read_regular(path, name, encoding, dialect)
    columns, rejected = read or _read_line_by_line(path, name, encoding, dialect)
    return grid_table(name, dialect.header, columns, rejected)


def dialect_of(path: Path, name: str, encoding: str) -> Dialect:
    """The way of splitting the first lines that gives known names over the most rows of equal width."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_BYTES))
    with opened(path, encoding) as file:
        lines, size = [], 0
        for line in islice(lines_of(file, name), TRIAL_LINES):
            lines.append(line)
            if (size := size + len(line)) > limits.CELL_BYTES:
                break
    head = "".join(lines)
    if not head.strip():
        raise InputError(f"{name} is empty: it has no reviews. Export it again.")
    if re.match(r"\s*<[?!a-zA-Z]", head):
        raise InputError(
            f"{name} is a web page or XML, not a table. Export the reviews as CSV, JSON or XLSX."
        )
    trials = [Dialect(separator) for separator in SEPARATORS if separator in head] or [Dialect(",")]
    if '\\"' in head:
        trials += [replace(trial, escape="\\") for trial in trials]
    best = max((_tried(trial, lines, name) for trial in trials), key=lambda tried: tried[0])[1]
    first_line = lines[max(0, best.skip - 1)]
    if best.width > 1 and first_line.count(best.separator + " ") >= best.width - 1:
        return _tried(replace(best, padded=True), lines, name)[1]
    return best


def _tried(dialect: Dialect, lines: list[str], name: str) -> tuple[tuple[float, ...], Dialect]:
    """How well a dialect fits, and the dialect with the header that it finds."""
    records = [
        (cells, start, text) for cells, start, text in _records(iter(lines), dialect, name)
        if text.strip() and not (start < TOP_ROWS and re.match('"?(# |sep=)', text) and len(cells) < 3)
    ] or [([""], 0, "")]  # fmt: skip
    limits.check_shape(name, columns=len(records[0][0]) if dialect.separator != " " else 0)
    top, named = find_header([cells for cells, _, _ in records])
    first, start, text = records[top]
    body = [cells for cells, _, _ in records[top + named :]]
    widths = Counter(map(len, body))
    usual = max(widths, key=lambda width: (widths[width], width == len(first)), default=len(first))
    header = list(first)
    if usual == len(header) + 1 and not widths[len(header)]:
        # Each row ends in a separator, or starts with a row name as R writes it.
        ends_empty = not any(cells[-1].strip() for cells in body if len(cells) == usual)
        if ends_empty or (
            len({cells[0] for cells in body}) == len(body) > 2 and all(cells[0].isdigit() for cells in body)
        ):
            header = [*header, ""] if ends_empty else ["", *header]
    while len(header) > usual and not header[-1].strip():
        header.pop()
    width = len(header) if named else usual
    known = sum(map(is_known, header[:100])) if named else 0
    regular = widths[width] / len(body) if body else 1.0
    skip = start + len(io.StringIO(text, newline="").readlines()) if named else start
    found = replace(dialect, skip=skip, header=tuple(header) if named else None, width=width)
    plausible = width > 1 and (dialect.separator != " " or (regular > 0.95 and len(body) > 1))
    return (
        plausible,
        min(known, 2),
        round(regular, 2),
        dialect.separator != " ",
        width,
        bool(dialect.escape) and _escapes(lines),
    ), found


def _escapes(lines: list[str]) -> bool:
    """Whether quotes inside cells follow a backslash, and are not doubled."""
    head = "".join(lines)
    return bool(re.search(r'\\"[^",;\t\r\n]', head)) and not re.search(r'[^\\,;\t\n]""', head)


def _read_regular(
    path: Path, name: str, encoding: str, dialect: Dialect
) -> tuple[list[Column], list[pa.Table]] | None:
    """The whole file through Arrow; None at any sign of a stray quote, which would swallow rows."""
    misshapen: list[str] = []

    def set_aside(row: Any) -> str:
        misshapen.append(row.text)
        mendable = "\n" in row.text or row.actual_columns > row.expected_columns or len(misshapen) > 10_000
        return "error" if mendable else "skip"

    with opened(path, encoding) as file:
        above = "".join(islice(file, dialect.skip))
    options = dialect.arrow_options(set_aside)
    with pa.OSFile(str(path)) as source:
        source.seek(max(0, source.size() - 4096))
        last_line = source.read().rsplit(b"\n", 1)[-1]
        if last_line.count(b'"') % 2 and not last_line.endswith(b'"'):
            return None
        source.seek(0)
        stream = (
            source
            if encoding in ("ascii", "utf-8", "utf-8-sig")
            else pa.transcoding_input_stream(source, encoding, "utf-8")
        )
        try:
            stream.read(len(above.encode()) + 3 * (encoding == "utf-8-sig"))
            columns = arrow_csv.read_csv(stream, **options).columns
        except pa.ArrowInvalid, UnicodeError:
            return None
    if any(_holds_rows(column, dialect) for column in columns):
        return None
    return columns, [rejected_rows(name, MISSHAPEN, sorted(row for row in misshapen if row.strip()))]


def _holds_rows(column: Column, dialect: Dialect) -> bool:
    """Whether some cell has a line break, and separators as a row has them: with no space after."""
    mark = re.escape(dialect.separator)
    cells = min(dialect.width - 1, 3)
    row = (
        rf"\n[^\n]*(?:{mark}[^ \n][^\n]*){{{max(cells - 1, 1)}}}|(?:{mark}[^ \n][^\n]*){{{max(cells, 1)}}}\n"
    )
    for chunk in column.chunks:
        content = chunk.buffers()[2]
        if (
            content
            and np.frombuffer(content, np.uint8).min() < 32
            and pc.any(pc.match_substring_regex(chunk, row)).as_py()
        ):
            return True
    return False


def _read_line_by_line(
    path: Path, name: str, encoding: str, dialect: Dialect
) -> tuple[list[Column], list[pa.Table]]:
    """For damaged files: a fault costs its own line, and no other."""
    chunks: list[list[pa.Array]] = [[] for _ in range(dialect.width)]
    aside: dict[str, list[str]] = {MISSHAPEN: [], CUT_OFF: []}
    with opened(path, encoding) as file:
        records = _records(islice(lines_of(file, name), dialect.skip, None), dialect, name)
        while batch := list(islice(records, 20_000)):
            rows = []
            for cells, _, text in batch:
                if len(cells) == dialect.width or (
                    len(cells) > dialect.width and not "".join(cells[dialect.width :]).strip()
                ):
                    rows.append(cells[: dialect.width])
                elif text.strip(dialect.separator + " \t\r\n"):
                    aside[MISSHAPEN if cells else CUT_OFF].append(text.rstrip("\r\n"))
            for column, values in zip(chunks, zip(*rows, strict=True), strict=False):
                column.extend(text_column(values).chunks)
    columns = [pa.chunked_array(column, TEXT) for column in chunks]
    return columns, [rejected_rows(name, reason, rows) for reason, rows in aside.items()]


def _records(lines: Iterator[str], dialect: Dialect, name: str) -> Iterator[tuple[list[str], int, str]]:
    """Each record's cells, first line and text. After a stray quote, reading resumes on the next line."""
    waiting: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while (line := waiting.popleft() if waiting else next(lines, None)) is not None:
            taken.append(line)
            yield line

    number, reader = 0, dialect.split(feed())
    while True:
        try:
            cells = next(reader, None)
            if cells is None:
                return
            if (
                len(taken) > 1
                and dialect.separator == "\t"
                and all(line.count("\t") == dialect.width - 1 for line in taken)
            ):
                raise csv.Error  # whole rows between two stray quotes
        except csv.Error as error:
            if "field limit" in str(error):
                raise limits.cell_too_long(name) from None
            waiting.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells, reader = _mended(taken[0], dialect), dialect.split(feed())
        yield cells, number, "".join(taken)
        number += len(taken)
        taken.clear()


def _mended(line: str, dialect: Dialect) -> list[str]:
    """The cells of one line whose quotes don't pair up; none if the file ends inside it."""
    text = line.rstrip("\r\n")
    if text == line and text.count('"') % 2:
        return []
    literal = text.split(dialect.separator)
    quotes_are_text = len(literal) == dialect.width and not any(
        re.fullmatch('"[^"]*"', cell) for cell in literal
    )
    return literal if quotes_are_text else next(dialect.split([text], strict=False))


def opened(path: Path, encoding: str) -> IO[str]:
    return path.open(encoding=encoding, errors="replace", newline="")


def lines_of(file: IO[str], name: str) -> Iterator[str]:
    while line := file.readline(limits.LINE_BYTES):
        if len(line) == limits.LINE_BYTES:
            raise limits.cell_too_long(name)
        yield line
