"""Files cut into pieces that workers read on their own: Parquet by row groups, and CSV by bytes."""

import csv
import io
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from spamviz.dumps import limits
from spamviz.dumps.containers.delimited import Dialect, dialect_of, read_delimited
from spamviz.dumps.containers.json_records import is_json
from spamviz.dumps.containers.raw import RawTable
from spamviz.dumps.containers.reading import Named, read_sources
from spamviz.dumps.containers.text import encoding_of
from spamviz.dumps.containers.typed import read_arrow
from spamviz.dumps.containers.unpacking import File, Unpacker
from spamviz.errors import InputError

PIECE_BYTES = 64 * limits.MB
_ROWS_TRIED = 20
_PARQUET_ROW_BYTES = 64  # the least that a row takes in memory, however well it packs


@dataclass(frozen=True)
class Span:
    """A whole file, or else some row groups of a Parquet file or some bytes of a CSV."""

    file: File
    size: int
    groups: range | None = None
    place: range | None = None
    encoding: str = ""
    dialect: Dialect | None = None


@dataclass(frozen=True)
class Piece:
    spans: tuple[Span, ...]


class _Lister(Unpacker):
    """Finds files as `load` does, and leaves any unpacking to the worker that reads them."""

    def _members(self, name: str, path: Path, optional: bool) -> None:
        return None


def listed(paths: Sequence[Path]) -> list[File]:
    """The files, by the names that `load` gives them. One with no path is no table."""
    namesakes = Counter(path.name for path in set(paths))
    files = []
    for path in paths:
        if path.exists() and not (path.is_dir() or path.is_file()):
            raise InputError(f"{path} is a pipe or a device, which workers can't read. Save it as a file.")
        title = f"{path.parent.name}/{path.name}" if namesakes[path.name] > 1 else path.name
        folder = f"{title}/" if len(paths) > 1 and path.is_dir() else ""
        for name, found, optional in _Lister(Path()).files_in(path, title):
            empty = found is not None and optional and not found.stat().st_size
            files.append(File(folder + name, None if empty else found, optional))
    return files


def spans_of(file: File, piece_bytes: int) -> list[Span]:
    assert file.path
    size = file.path.stat().st_size
    with file.path.open("rb") as opened:
        head = opened.read(4096)
    if head.startswith(b"PAR1"):
        return list(_parquet_spans(file, piece_bytes))
    # Archives, workbooks, databases and UTF-16 all have a zero byte near their start.
    if size <= piece_bytes or b"\0" in head or head.startswith(b"BZh"):
        return [Span(file, size)]
    encoding = encoding_of(file.path, file.name)
    if is_json(head.decode(encoding, errors="replace")) or re.match(
        "(?i)utf.?(16|32)|iso.?2022|hz", encoding
    ):
        return [Span(file, size)]
    dialect = dialect_of(file.path, file.name, encoding)
    edges = sorted({0, *_cuts(file.path, piece_bytes, encoding, dialect), size})
    below = encoding.removesuffix("-sig"), replace(dialect, skip=0)
    return [
        Span(file, end - start, None, range(start, end), *(below if start else (encoding, dialect)))
        for start, end in pairwise(edges)
    ]


def _parquet_spans(file: File, piece_bytes: int) -> Iterator[Span]:
    try:
        facts = pq.read_metadata(file.path)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{file.name} can't be read as Parquet ({error}). Export it again.") from None
    first = size = 0
    for number in range(facts.num_row_groups):
        group = facts.row_group(number)
        size += max(group.total_byte_size, _PARQUET_ROW_BYTES * group.num_rows)
        if size >= piece_bytes and number + 1 < facts.num_row_groups:
            yield Span(file, size, range(first, number + 1))
            first, size = number + 1, 0
    yield Span(file, size, range(first, facts.num_row_groups))


def _cuts(path: Path, piece_bytes: int, encoding: str, dialect: Dialect) -> Iterator[int]:
    """Places where a row starts. A line break ends a row if an even number of quotes came since the last."""
    with path.open("rb") as file:
        while block := file.read(piece_bytes) + file.readline(limits.LINE_BYTES):
            start = file.tell()
            if dialect.quoted and b'"' in (window := file.read(limits.CELL_BYTES)):
                lines = io.BytesIO(window + file.readline(limits.LINE_BYTES)).readlines()
                start += sum(
                    map(len, lines[: _lines_to_row(lines, _is_odd(block, dialect), encoding, dialect)])
                )
            yield file.seek(start)


def _is_odd(text: bytes, dialect: Dialect) -> bool:
    return bool((re.sub(rb"\\.", b"", text) if dialect.escape else text).count(b'"') % 2)


def _lines_to_row(lines: list[bytes], inside: bool, encoding: str, dialect: Dialect) -> int:
    """A stray quote upsets the count. So of the likely places, the first is taken where whole rows follow."""
    odd = next((number for number, line in enumerate(lines) if _is_odd(line, dialect)), None)
    if odd is None:
        return 0

    def whole_rows(first: int) -> int:
        reader = dialect.split(line.decode(encoding, errors="replace") for line in lines[first:])
        count, end = 0, first
        with suppress(csv.Error):
            for cells in islice(reader, _ROWS_TRIED):
                text, end = b"".join(lines[end : first + reader.line_num]), first + reader.line_num
                if len(cells) != dialect.width or _is_odd(text, dialect):
                    break
                count += 1
            else:
                return _ROWS_TRIED
        return count

    # The next line with an odd number of quotes either ends a cell or opens one.
    return max((odd + 1, odd) if inside else (odd, odd + 1), key=whole_rows)


def packed(spans: Sequence[Span], piece_bytes: int) -> list[Piece]:
    """Small files share a piece."""
    pieces: list[list[Span]] = []
    room = -1
    for span in spans:
        if span.size > room:
            pieces.append([])
            room = piece_bytes
        pieces[-1].append(span)
        room -= span.size
    return [Piece(tuple(piece)) for piece in pieces]


def tables_in(piece: Piece) -> Iterator[RawTable]:
    for span in piece.spans:
        tables = _read(span)
        yield from (replace(raw, optional=raw.optional or span.file.optional) for raw in tables)


def _read(span: Span) -> Sequence[RawTable]:
    name, path, _ = span.file
    assert path
    if span.groups is not None:
        try:
            with pq.ParquetFile(path) as file:
                return [read_arrow(file.read_row_groups(span.groups), name)]
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{name} can't be read as Parquet ({error}). Export it again.") from None
    if span.place is None:
        return read_sources([Named(path, name)]).tables
    with tempfile.TemporaryDirectory(prefix="spamviz-") as scratch, path.open("rb") as whole:
        whole.seek(span.place.start)
        (part := Path(scratch) / "part").write_bytes(whole.read(len(span.place)))
        return [read_delimited(part, name, span.encoding, span.dialect)]
