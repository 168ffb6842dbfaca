"""The main job on two workers with little memory, beside the same job in one process."""

import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

import duckdb
import psutil

from benchmarks.harness import Row, generated, within
from benchmarks.loopback import Cluster, cluster

REVIEWS, ESTIMATED = 12_000_000, 500_000_000
WORKERS = 2
LIMIT_SHARE = 0.45  # of the local run's peak, for each worker
GB = 2**30

_ON_CLUSTER = """
import json, sys
from pathlib import Path
from spamviz.cluster.job import Job
from spamviz.engine.dask_pool import connected
from spamviz.engine.partitioned import PartitionedEngine
address, out, *files = sys.argv[1:]
with connected(address) as pool:
    engine = PartitionedEngine(pool)
    Job.of(files, None, "auto", {}, Path(out)).run_on(engine)
print(json.dumps([engine.count, engine.shuffled]))
"""


def rows(reviews: int = REVIEWS, text: bool = False, limit_share: float = LIMIT_SHARE) -> Iterator[Row]:
    folder = generated(reviews, text)
    files = [str(folder / f"{name}.csv") for name in ("reviews", "products", "reviewers")]
    size = f"{reviews / 1e6:g} million reviews"
    with tempfile.TemporaryDirectory() as scratch:
        here, there = f"{scratch}/local", f"{scratch}/cluster"
        local, peak, _ = _run("-m", "spamviz", "score", *files, "--out", here, "--format", "parquet")
        limit = int(limit_share * peak)
        with cluster(WORKERS, limit, nanny=True) as running, _Watch(running) as watch:
            seconds, client_peak, said = _run("-c", _ON_CLUSTER, running.address, there, *files)
            restarts = sum(log.read_text().count("Restarting worker") for log in running.folder.glob("*.log"))
        differing = _differing(here, there)
    partitions, shuffled = json.loads(said)

    yield within(
        f"Score {size} on {WORKERS} workers, in {partitions} partitions", seconds, "one process", local, 3
    )
    yield Row(
        "A worker's memory",
        f"limit {limit / GB:.2f} GB, peak {watch.peak / GB:.2f} GB, {restarts} restarts",
        f"one process: {peak / GB:.2f} GB",
        f"limit {limit / peak:.0%} of it",
        "under 50%",
        limit < peak / 2,
    )
    yield Row("The client's peak memory", f"{client_peak / GB:.2f} GB", f"one process: {peak / GB:.2f} GB")
    yield Row("Rows whose flag, campaign or score differs", f"{differing:,}", target="0", met=not differing)
    busy = seconds * WORKERS / reviews
    yield Row(
        "For each review", f"{busy * 1e6:.1f} µs of a worker's time, {shuffled / reviews:,.0f} bytes shuffled"
    )
    yield Row(
        "Estimate, not measured: 500 million reviews",
        f"{busy * ESTIMATED / 3600:.1f} worker-hours, {shuffled / reviews * ESTIMATED / GB:,.0f} GB shuffled",
    )


def _run(*arguments: str) -> tuple[float, int, str]:
    """A Python process's wall time, peak memory and output."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True) as process:
        peak = 0
        # The kernel's own record of a child's peak starts from its parent's, so it is sampled.
        while process.poll() is None:
            peak = max(peak, _resident([process.pid]))
            time.sleep(0.05)
        assert process.stdout
        said = process.stdout.read()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments[:2])
    return time.perf_counter() - start, peak, said


def _resident(ids: Sequence[int]) -> int:
    sizes = [0]
    for one in ids:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(one)
            sizes += [own.memory_info().rss for own in (process, *process.children())]
    return max(sizes)


class _Watch(threading.Thread):
    """The most memory that any worker held."""

    def __init__(self, running: Cluster) -> None:
        super().__init__()
        self.ids, self.peak, self.over = [one.pid for one in running.processes[1:]], 0, threading.Event()

    def run(self) -> None:
        while not self.over.wait(0.2):
            self.peak = max(self.peak, _resident(self.ids))

    def __enter__(self) -> _Watch:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.over.set()
        self.join()


def _differing(here: str, there: str) -> int:
    total = 0
    for table, key in (("reviewers", "reviewer"), ("reviews", "review_id")):
        total += duckdb.sql(
            f"""SELECT count(*) FROM read_parquet(?) one FULL JOIN read_parquet(?) other USING ({key})
                WHERE one.flagged IS DISTINCT FROM other.flagged
                   OR one.campaign IS DISTINCT FROM other.campaign
                   OR abs(one.score - other.score) > 1e-6""",
            params=[f"{here}/{table}.parquet", f"{there}/{table}.parquet/*.parquet"],
        ).fetchall()[0][0]
    return total
