"""How the workspace writes: whole or not at all, for the owner only, and with a format version."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spamviz.errors import InputError

FORMAT = 1
HIDDEN = ".unfinished-"  # what a crash leaves behind starts with this, and is never read


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """A folder to fill, which then takes the name `target`. Raises OSError if that is taken."""
    target.parent.mkdir(mode=0o700, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=HIDDEN, dir=target.parent))
    try:
        yield draft
        for path in draft.rglob("*"):
            path.chmod(0o700 if path.is_dir() else 0o600)
            if path.is_file():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def new_file(target: Path) -> Iterator[Path]:
    """A file to fill, which then replaces `target`."""
    handle, name = tempfile.mkstemp(prefix=HIDDEN, dir=target.parent)
    try:
        with os.fdopen(handle) as file:
            yield Path(name)
            os.fsync(file.fileno())
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)


def remove_folder(folder: Path) -> None:
    """Move it aside first, so that a crash leaves no half of it in use."""
    with tempfile.TemporaryDirectory(prefix=HIDDEN, dir=folder.parent) as aside:
        folder.rename(Path(aside, "removed"))


def folders_in(parent: Path) -> list[Path]:
    return [path for path in parent.glob("*/") if not path.name.startswith(".")]


def write_record(path: Path, record: dict[str, Any]) -> None:
    with new_file(path) as draft:
        draft.write_text(json.dumps(record | {"format": FORMAT}, indent=1), encoding="utf-8")


def read_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
        version = int(record["format"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged. Restore it from a backup, or remove its folder.") from error
    if version > FORMAT:
        raise InputError(
            f"{path} was written by a newer spamviz (format {version}; this one reads {FORMAT}). "
            "Upgrade spamviz. Nothing was changed."
        )
    return record
