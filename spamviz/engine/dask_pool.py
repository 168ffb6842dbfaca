"""The workers of a Dask scheduler, as a pool.

Dask holds the partitions, spills them to disk under a worker's memory limit, and computes again
whatever a lost worker held.
"""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from secrets import token_hex
from typing import Any

lazy from distributed import Security, wait
lazy from distributed.comm import connect

from spamviz.errors import InputError

CONNECT_SECONDS = 4
NO_WORKER_SECONDS = 30  # long enough for a nanny to restart one
PARTITION_ROWS = 1_000_000
# A task's peak of memory, for each review and each byte of its partition. It may use a third of its share.
_BYTES_A_ROW, _COPIES, _HEADROOM = 500, 4, 3


@contextmanager
def connected(address: str) -> Iterator[DaskPool]:
    try:
        import dask
        import distributed
    except ImportError:
        raise InputError(
            "Scoring on a cluster needs Dask. Here and on every worker, install spamviz with its extra "
            '`cluster`: in a checkout, pip install ".[cluster]"'
        ) from None
    if not isinstance(address, str) or not address.strip():
        raise InputError("The cluster is named by its scheduler's address, such as tcp://scheduler:8786.")
    # Labels and models travel in the graph, so that they outlive any worker.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}):
        try:
            with ThreadPoolExecutor(1) as thread:  # a notebook's own thread has an event loop already
                thread.submit(asyncio.run, _greet(address)).result()
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError, MemoryError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address} ({str(error) or 'no reply'}). Check that "
                "`dask scheduler` runs there, and give the address that it prints, not its dashboard's."
            ) from None
        try:
            pool = DaskPool(client)
            pool.check_workers()
            with client.as_current():
                yield pool
        except distributed.KilledWorker as error:
            raise InputError(
                f"Workers kept dying on one task ({str(error.task).rsplit('-', 2)[0]}), most likely "
                "for lack of memory. Raise their --memory-limit or lower their --nthreads, and split any "
                "large file that is neither Parquet nor plain CSV."
            ) from None
        except (
            CancelledError,
            distributed.comm.CommClosedError,
            distributed.client.ClosedClientError,
        ) as error:
            raise InputError(
                f"The scheduler at {address} went away, or ended the run. Run it again."
            ) from error
        finally:
            client.close(timeout=CONNECT_SECONDS)


async def _greet(address: str) -> None:
    """A client would wait for ever on a port that is open but is no scheduler's."""
    async with asyncio.timeout(CONNECT_SECONDS):
        (await connect(address, **Security().get_connection_args("client"))).abort()


@dataclass
class DaskPool:
    client: Any

    def map(self, task: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
        name = getattr(task, "__name__", None) or task.func.__name__  # type: ignore[attr-defined]
        batch = token_hex(8)
        keys = [f"{name.strip('_')}-{batch}-{number}" for number in range(len(arguments[0]))]
        return self.client.map(task, *map(list, arguments), key=keys)

    def share(self, value: Any) -> Any:
        return self.client.submit(_Shared(value), key=f"shared-{token_hex(8)}")

    def fetch(self, handles: Sequence[Any]) -> list[Any]:
        last_seen = time.monotonic()
        while True:
            try:
                wait(list(handles), timeout=2)
                return self.client.gather(list(handles))
            except TimeoutError:
                if self.client.status != "running":
                    raise CancelledError from None
                if self.client.nthreads():
                    last_seen = time.monotonic()
                elif time.monotonic() - last_seen > NO_WORKER_SECONDS:
                    raise InputError(
                        f"All workers left the cluster, and none came back in {NO_WORKER_SECONDS} seconds."
                    ) from None

    def partitions_for(self, rows: int, size: int) -> int:
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        share = min(
            (one["memory_limit"] / one["nthreads"] for one in workers if one["memory_limit"]), default=0
        )
        needed = _HEADROOM * (_BYTES_A_ROW * rows + _COPIES * size) / share if share else 0
        threads = max(1, sum(one["nthreads"] for one in workers))
        # Every thread gets as many as the next, but none is worth a task for a handful of rows.
        rounds = -(-max(needed, rows / PARTITION_ROWS, 1) // threads)
        return int(min(rounds * threads, max(2, needed, rows // 20_000)))

    def check_workers(self) -> None:
        try:
            self.client.wait_for_workers(1, timeout=2 * CONNECT_SECONDS)
        except TimeoutError:
            address = self.client.scheduler.address
            raise InputError(f"The scheduler has no workers. Start some: dask worker {address}") from None
        ours = version("spamviz")
        for worker, theirs in self.client.run(version, "spamviz", on_error="return").items():
            if isinstance(theirs, ImportError) or (isinstance(theirs, str) and theirs != ours):
                has = f"spamviz {theirs}" if isinstance(theirs, str) else "no spamviz"
                raise InputError(
                    f"The worker {worker} has {has}. Install spamviz {ours} there, with its extra `cluster`."
                )

    def check_reach(self, paths: Sequence[Path], shown: Path | None = None) -> None:
        for worker, missing in self.client.run(_missing, list(paths), on_error="ignore").items():
            if missing:
                raise InputError(
                    f"The worker {worker} can't reach {shown or missing[0]}. The files and the results "
                    "must be on storage that this machine and all workers mount at the same path."
                )


@dataclass
class _Shared:
    """Hides a value from Dask, which would look for tasks inside it."""

    value: Any

    def __call__(self) -> Any:
        return self.value


def _missing(paths: Sequence[Path]) -> list[Path]:
    return [path for path in paths if not path.exists()]
