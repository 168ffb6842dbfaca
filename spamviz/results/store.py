"""A Result as a folder: the four tables in the format asked for, and everything as Parquet to open again."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path

from spamviz.dumps.export import FORMATS, write_table
from spamviz.engine.kernels import together
from spamviz.errors import InputError
from spamviz.results.result import COLUMNS, MAIN_TABLES, Result, Run

FORMAT_VERSION = 1
RECORD, STORED = "run.json", "stored"
# What a run owns in its folder. The record is first out and last in: without it, nothing looks complete.
_OWNED = (RECORD, STORED, *(f"{name}.{form}" for name in MAIN_TABLES for form in FORMATS))


def save(result: Result, folder: str | Path, form: str = "parquet") -> None:
    with drafting(Path(folder), result.run) as draft:
        paths = {name: table_path(draft, name, form) for name in COLUMNS}
        jobs = [partial(write_table, result.table(name), path) for name, path in paths.items()]
        if form != "parquet":
            jobs += [
                partial(write_table, result.table(name), draft / f"{name}.{form}") for name in MAIN_TABLES
            ]
        together(*sorted(jobs, key=lambda job: -job.args[0].nbytes))


def table_path(folder: Path, name: str, form: str) -> Path:
    """Where a table's Parquet goes: a file, or from a cluster a folder of parts."""
    return (folder if form == "parquet" and name in MAIN_TABLES else folder / STORED) / f"{name}.parquet"


def check_folder(folder: Path) -> None:
    """Refuse a folder where a run would overwrite files that no run wrote, such as the dump itself."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the results.")
    if not is_result(folder) and (taken := [name for name in _OWNED if (folder / name).exists()]):
        raise InputError(
            f"{folder} holds {taken[0]}, which no finished run wrote. Name another folder, or move it."
        )


@contextmanager
def drafting(folder: Path, run: Run) -> Iterator[Path]:
    """A folder to write tables in. They replace the earlier run's only if all goes well."""
    check_folder(folder)
    draft = folder / f".draft-{secrets.token_hex(4)}"
    (draft / STORED).mkdir(parents=True)
    try:
        yield draft
        written = sorted(path.name for path in draft.iterdir())
        record = {"format": FORMAT_VERSION, "files": written, **asdict(run)}
        earlier = _record(folder)["files"] if is_result(folder) else []
        if taken := [name for name in written if name not in earlier and (folder / name).exists()]:
            raise InputError(
                f"{folder} holds {taken[0]}, which no run wrote. Name another folder, or move it."
            )
        (draft / RECORD).write_text(json.dumps(record, indent=1), encoding="utf-8")
        (draft / "earlier").mkdir()
        for name in _OWNED:
            if name in (RECORD, *earlier) and (folder / name).exists():
                (folder / name).rename(draft / "earlier" / name)
        for name in (*written, RECORD):
            (draft / name).rename(folder / name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def is_result(folder: str | Path) -> bool:
    return (Path(folder) / RECORD).is_file()


def _record(folder: Path) -> dict:
    try:
        record = json.loads((folder / RECORD).read_text(encoding="utf-8"))
        newer = record["format"] > FORMAT_VERSION
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} is not a folder that `spamviz score` finished writing.") from error
    if newer:
        raise InputError(f"{folder} was written by a newer spamviz. Upgrade to open it.")
    return record


def open_result(folder: str | Path) -> Result:
    """Nothing is read until it is asked for."""
    folder = Path(folder).resolve()
    record = _record(folder)
    form = "parquet" if "reviews.parquet" in record["files"] else "other"
    tables = {name: table_path(folder, name, form) for name in COLUMNS}
    if missing := [path for path in tables.values() if not path.exists()]:
        raise InputError(f"{missing[0]} is missing. Run `spamviz score` again.")
    return Result(
        tables, Run(**{name: value for name, value in record.items() if name not in ("format", "files")})
    )
