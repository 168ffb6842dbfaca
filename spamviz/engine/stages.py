"""What an engine does for a stage, and the engine of one machine.

A stage is a pure, module-level function from Arrow tables to one Arrow table or a tuple of them.
Each call sees one partition: all the rows of some keys. It must cope with an empty one.
"""

from collections.abc import Callable
from typing import Any, Protocol

import pyarrow as pa

from spamviz.engine.kernels import together

# An engine's handle on a table that may be spread over partitions. Only the engine looks inside.
Rows = Any


class Engine(Protocol):
    def run(self, stage: Callable[..., Any], *inputs: Rows, by: str | None = None, **summaries: Any) -> Rows:
        """Call `stage(*partitions, **summaries)` with the inputs' rows brought together by the column `by`.

        Without `by`, partitions stay as they are. A stage annotated to return a tuple of tables
        gives a tuple of handles. Summaries are small, and every partition gets them whole.
        """

    def gather(self, rows: Rows) -> pa.Table:
        """Bring a small table to one place, in no promised order."""

    def together(self, *jobs: Callable[[], Any]) -> list[Any]:
        """The results of jobs that each run their own stages, and may do so at the same time."""


class LocalEngine:
    """One partition, which holds everything, so there is nothing to move."""

    def run(self, stage: Callable[..., Any], *inputs: Rows, by: str | None = None, **summaries: Any) -> Rows:
        return stage(*inputs, **summaries)

    def gather(self, rows: Rows) -> pa.Table:
        return rows

    def together(self, *jobs: Callable[[], Any]) -> list[Any]:
        return together(*jobs)
