"""Compiled inner loops, and the threads that run them.

Kernels release the GIL and run on plain threads. Numba's own `parallel=True` pool aborts the
process when two browser tabs enter it at once.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any, cast

import numba

THREADS = min(16, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile on first use, and keep the machine code on disk."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def together(*jobs: Callable[[], Any]) -> list[Any]:
    """Run independent jobs on threads, and give their results in order."""
    with ThreadPoolExecutor(THREADS) as pool:
        futures = [pool.submit(copy_context().run, job) for job in jobs]
        try:
            return [future.result() for future in futures]
        finally:
            pool.shutdown(cancel_futures=True)


def in_shares[T](work: Callable[[int, int], T]) -> list[T]:
    """Call `work(share, shares)` once a thread. A result must not depend on the number of shares."""
    return together(*(partial(work, share, THREADS) for share in range(THREADS)))
