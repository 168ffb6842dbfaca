"""Whether some files fit in this machine's memory, judged before they are read."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

lazy import psutil
lazy import pyarrow.parquet as pq

from spamviz.dumps.limits import GB, MB
from spamviz.errors import InputError

# A run's peak is at least this much for each row of its files, and so many copies of their content.
BYTES_A_ROW, COPIES = 200, 2
_LEAST_ROW_BYTES = 24
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def check_room(paths: Sequence[Path], to_score: bool = True) -> None:
    """The estimate is low, so that nothing is refused which might run. Loading needs only the copies."""
    sizes = [_rows_and_bytes(file) for path in paths for file in _files(path.expanduser())]
    needed = sum(to_score * BYTES_A_ROW * rows + COPIES * size for rows, size in sizes)
    if needed > 64 * MB and needed > (memory := memory_limit()):
        raise InputError(
            f"These files need at least {needed / GB:,.1f} GB of memory, and this machine allows "
            f"{memory / GB:,.1f} GB. Score them on a Dask cluster, with --cluster ADDRESS."
        )


def memory_limit() -> int:
    limits = [psutil.virtual_memory().total]
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()))
    if sys.platform == "linux":
        limits += [psutil.Process().rlimit(kind)[0] for kind in (psutil.RLIMIT_AS, psutil.RLIMIT_DATA)]
    return min(limit for limit in limits if limit > 0)


def _files(path: Path) -> Iterator[Path]:
    """As in `load`, subfolders count only where the folder has no files of its own."""
    if path.is_file():
        yield path
    elif path.is_dir():
        own = [file for file in path.iterdir() if file.is_file() and not file.name.startswith((".", "_"))]
        yield from own or (file for file in path.rglob("*") if file.is_file())


def _rows_and_bytes(file: Path) -> tuple[float, float]:
    size = file.stat().st_size
    with file.open("rb") as opened:
        head = opened.read(MB // 16)
    if head.startswith(b"PAR1"):
        with suppress(OSError, ValueError):  # the reader will say what is wrong with it
            facts = pq.read_metadata(file)
            groups = map(facts.row_group, range(facts.num_row_groups))
            return facts.num_rows, sum(group.total_byte_size for group in groups)
    # Texts may have line breaks, so rows are counted by the lines that have as many separators as the first.
    first, *lines = head.split(b"\n")
    separator = max((b",", b";", b"\t", b"|"), key=first.count)
    rows = sum(line.count(separator) >= first.count(separator) for line in lines)
    return size * min(rows / max(len(head), 1), 1 / _LEAST_ROW_BYTES), size
