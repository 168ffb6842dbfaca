"""The most that spamviz reads on one machine. Each limit is far above any real dump."""

from spamviz.errors import InputError

MB, GB = 2**20, 2**30

UNPACKED_BYTES = 32 * GB
# Reviews pack to a tenth of their size at best. Below the allowance, any ratio is fine.
PACKING_RATIO, PACKING_ALLOWANCE = 100, 256 * MB
ARCHIVE_DEPTH = 3
FILES = 100_000
JSON_DEPTH = 32
CELL_BYTES = 4 * MB
LINE_BYTES = 16 * MB
COLUMNS = 2_000
ROWS = 200_000_000
SHEET_CELLS = 50_000_000


def check_unpacked(name: str, unpacked: int, packed: int) -> None:
    if unpacked > UNPACKED_BYTES:
        raise InputError(
            f"{name} unpacks to more than the limit of {UNPACKED_BYTES // GB} GB. Unpack it first."
        )
    if unpacked > max(PACKING_ALLOWANCE, PACKING_RATIO * packed):
        raise InputError(
            f"{name} unpacks to more than the limit of {PACKING_RATIO} times its size, which no review "
            "export does. If you trust it, unpack it, and give the files."
        )


def check_shape(name: str, rows: int = 0, columns: int = 0) -> None:
    if columns > COLUMNS:
        raise InputError(f"{name} has more than the limit of {COLUMNS:,} columns. Export fewer of them.")
    if rows > ROWS:
        raise InputError(f"{name} has more than the limit of {ROWS:,} rows for one machine. Use --cluster.")


def cell_too_long(name: str) -> InputError:
    return InputError(
        f"{name} has a cell or a line longer than the limit ({CELL_BYTES // MB} MB a cell, "
        f"{LINE_BYTES // MB} MB a line). Look for a quotation mark that is never closed."
    )
