"""Every table in some files, folders and DataFrames. A file's content says its format, not its name."""

import io
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from spamviz import progress
from spamviz.dumps import limits
from spamviz.dumps.containers.delimited import read_delimited
from spamviz.dumps.containers.json_records import is_json, read_json
from spamviz.dumps.containers.raw import RawTable
from spamviz.dumps.containers.research import has_blocks, has_double_colons, read_blocks, read_double_colons
from spamviz.dumps.containers.text import encoding_of
from spamviz.dumps.containers.typed import read_arrow, read_frame, read_parquet, read_sqlite
from spamviz.dumps.containers.unpacking import Unpacker
from spamviz.dumps.containers.workbook import read_workbook
from spamviz.errors import InputError

_TEXT_FORMATS = ((is_json, read_json), (has_double_colons, read_double_colons), (has_blocks, read_blocks))


class Named(NamedTuple):
    """A file to be called by another name than its path's, as an upload is."""

    path: Path
    name: str


@dataclass(frozen=True)
class Contents:
    tables: tuple[RawTable, ...]
    skipped: tuple[str, ...] = ()  # files in folders and archives that are no tables


def read_sources(sources: Sequence[Any]) -> Contents:
    tables: list[RawTable] = []
    skipped: list[str] = []
    paths = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
    namesakes = Counter(path.name for path in set(paths))
    with tempfile.TemporaryDirectory(prefix="spamviz-") as scratch:
        unpacker = Unpacker(Path(scratch))
        for place, source in enumerate(sources):
            progress.report("Reading the files", place / len(sources))
            if isinstance(source, io.IOBase):
                source = saved(source, Path(scratch) / f"given-{place}")
            if isinstance(source, str | os.PathLike):
                path = Path(source).expanduser()
                source = Named(
                    path,
                    f"{path.parent.name}/{path.name}" if namesakes[path.name] > 1 else path.name or str(path),
                )
            if not isinstance(source, Named):
                tables.append(_in_memory(source, "table" if len(sources) == 1 else f"table {place + 1}"))
                continue
            # Files of one name in several folders must stay apart, since each may be a product.
            folder = f"{source.name}/" if len(sources) > 1 and source.path.is_dir() else ""
            for name, found, optional in unpacker.files_in(*source):
                if found is None or (optional and not found.stat().st_size):
                    skipped.append(folder + name)
                    continue
                inside = _in_file(found, folder + name)
                tables += [replace(table, optional=optional or len(inside) > 1) for table in inside]
    return Contents(tuple(tables), tuple(skipped))


def saved(stream: Any, path: Path) -> Named:
    """An open file or an upload, copied to `path`. Its own name is only ever shown."""
    if stream.seekable():
        stream.seek(0)
    with (
        path.open("w", encoding="utf-8", newline="")
        if isinstance(stream, io.TextIOBase)
        else path.open("wb") as file
    ):
        shutil.copyfileobj(stream, file, limits.MB)
    return Named(path, str(getattr(stream, "name", "table")).replace("\\", "/").rsplit("/", 1)[-1] or "table")


def _in_memory(source: Any, name: str) -> RawTable:
    if isinstance(source, pa.Table):
        return read_arrow(source, name)
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return read_frame(source, name)
    if hasattr(source, "__arrow_c_stream__"):
        return read_arrow(pa.table(source), name)
    raise InputError(f"spamviz reads paths and DataFrames, not a {type(source).__name__}.")


def _in_file(path: Path, name: str) -> list[RawTable]:
    with path.open("rb") as file:
        magic = file.read(16)
    if magic.startswith(b"PAR1"):
        return [read_parquet(path, name)]
    if magic.startswith(b"SQLite format 3"):
        return list(read_sqlite(path, name))
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return list(read_workbook(path, name))
    encoding = encoding_of(path, name)
    with path.open(encoding=encoding, errors="replace") as text:
        head = text.read(4096)
    read = next((read for fits, read in _TEXT_FORMATS if fits(head)), read_delimited)
    return [read(path, name, encoding)]
