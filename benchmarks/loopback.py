"""A real Dask scheduler with worker processes, all on loopback."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@dataclass
class Cluster:
    folder: Path
    address: str = ""
    processes: list[subprocess.Popen] = field(default_factory=list)  # the scheduler's, then the workers'

    def start(self, *arguments: str) -> None:
        with (self.folder / f"{len(self.processes)}.log").open("w") as log:
            command = [sys.executable, "-m", "dask", *arguments, *_LOOPBACK]
            self.processes.append(subprocess.Popen(command, stdout=log, stderr=log, cwd=self.folder))

    def add_worker(self, memory_limit: int, nanny: bool) -> None:
        limits = [
            "--nthreads",
            "1",
            "--memory-limit",
            str(memory_limit),
            "--local-directory",
            str(self.folder),
        ]
        self.start("worker", self.address, *limits, "--nanny" if nanny else "--no-nanny")

    def wait_for(self, workers: int) -> None:
        from distributed import Client

        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=60)


@contextmanager
def cluster(workers: int = 2, memory_limit: int = 2 * 2**30, nanny: bool = False) -> Iterator[Cluster]:
    """With a `nanny`, a worker that passes its memory limit is killed and started again."""
    with tempfile.TemporaryDirectory(prefix="spamviz-dask-", ignore_cleanup_errors=True) as folder:
        running, record = Cluster(Path(folder)), Path(folder) / "scheduler.json"
        try:
            running.start("scheduler", "--port", "0", "--scheduler-file", os.fspath(record))
            while not running.address:
                if running.processes[0].poll() is not None:
                    raise RuntimeError((running.folder / "0.log").read_text())
                time.sleep(0.05)
                with suppress(OSError, ValueError):
                    running.address = json.loads(record.read_text())["address"]
            for _ in range(workers):
                running.add_worker(memory_limit, nanny)
            if workers:
                running.wait_for(workers)
            yield running
        finally:
            for process in reversed(running.processes):
                if process.poll() is None:
                    for one in [*(own := psutil.Process(process.pid)).children(recursive=True), own][::-1]:
                        with suppress(psutil.NoSuchProcess):
                            one.kill()
                process.wait()
