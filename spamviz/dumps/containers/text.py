"""Bytes as text."""

from pathlib import Path

import chardet

from spamviz.errors import InputError

_BLOCK = 1 << 17


def encoding_of(path: Path, name: str) -> str:
    """What chardet makes of the first block that isn't plain ASCII, since only such a block can tell."""
    with path.open("rb") as file:
        head = file.read(_BLOCK)
        file.seek(0)
        telling = next((block for block in iter(lambda: file.read(_BLOCK), b"") if not block.isascii()), head)
    found = chardet.detect(
        telling,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=not telling.isascii(),
        compat_names=False,
    )
    if not found["encoding"]:
        kind = "a picture" if str(found["mime_type"]).startswith("image/") else "not a table or text"
        raise InputError(f"{name} is {kind}. Export the reviews as CSV, JSON, XLSX, Parquet or SQLite.")
    return found["encoding"]
