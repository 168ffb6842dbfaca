"""Decisions to and from a table, to hand them to another system or take them from one."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import pyarrow as pa

from spamviz.dumps.cells import TEXT
from spamviz.dumps.choices import Question
from spamviz.dumps.dates import read_dates
from spamviz.dumps.export import read_table
from spamviz.errors import InputError
from spamviz.wording import counted
from spamviz.workspace.decisions import (
    KINDS,
    VERDICTS,
    Decision,
    DecisionStore,
    StaleViewError,
    case_key,
    stamp,
)

REQUIRED = ("kind", "id", "verdict")
COLUMNS = (*REQUIRED, "reason", "moderator", "time", "note")
# What a spreadsheet leaves of a long number, such as 1.23457E+15.
ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
ISO = "Write times as 2024-03-31 14:05"
NOTHING = "Nothing was imported."


class Imported(NamedTuple):
    recorded: int
    unchanged: int  # the same decision already stood
    overtaken: int  # a later decision on the case stands

    def __str__(self) -> str:
        said = [f"Imported {counted(self.recorded, 'decision')}."]
        if self.unchanged:
            said.append(f"Already in place: {self.unchanged:,}.")
        if self.overtaken:
            said.append(f"Left out because the site has a later decision on the case: {self.overtaken:,}.")
        return " ".join(said)


def exported(store: DecisionStore) -> pa.Table:
    """The decisions that stand, oldest first."""
    return store.current().select(COLUMNS)


def read_decisions(file: Any, name: str) -> list[Decision]:
    """One decision a case, or an error that names the first bad row. The header is row 1."""
    table = read_table(file)
    headers = [header.strip().casefold() for header in table.column_names]
    if missing := [column for column in REQUIRED if column not in headers]:
        raise InputError(
            f"{name}: there is no column {' or '.join(missing)}. A file of decisions has kind, id and "
            f"verdict, and may have reason, moderator, time and note. {NOTHING}"
        )
    cells = {
        column: [cell or "" for cell in table.column(headers.index(column)).to_pylist()]
        if column in headers
        else [""] * table.num_rows
        for column in COLUMNS
    }
    times = _times(cells["time"], name)
    latest = stamp(datetime.now(UTC) + timedelta(days=1))  # a day's grace for local times with no zone
    chosen: dict[str, tuple[int, Decision]] = {}
    for row, (*values, time) in enumerate(zip(*cells.values(), times, strict=True), 2):
        kind, id, verdict, reason, moderator, written, note = values
        if not any(value.strip() for value in values):
            continue
        kind, verdict = kind.strip().casefold(), verdict.strip().casefold()
        decision = Decision(kind, id, verdict, reason, note, moderator=moderator, time=time)
        fault = _fault(decision, written, latest)
        earlier_row, earlier = chosen.get(case_key(kind, id), (0, None))
        in_order = earlier and earlier.time and time and earlier.time != time
        if not fault and earlier and earlier.verdict != verdict and not in_order:
            fault = (
                f"it is {verdict} here and {earlier.verdict} in row {earlier_row}. "
                "Remove one, or give each its own time"
            )
        if fault:
            raise InputError(f"{name}, row {row} (id {id[:80]!r}): {fault}. {NOTHING}")
        if not (earlier and in_order and str(earlier.time) > str(time)):
            chosen[case_key(kind, id)] = (row, decision)
    return [decision for _, decision in chosen.values()]


def import_decisions(store: DecisionStore, decisions: Sequence[Decision], importer: str) -> Imported:
    """Record them as one step. An old file never replaces a later decision, and a repeat changes nothing."""
    while True:
        seen = store.version
        standing = {row["key"]: row for row in store.current().to_pylist()}
        fresh, unchanged = [], 0
        for decision in decisions:
            stands = standing.get(case_key(decision.kind, decision.id))
            if stands and _repeats(decision, stands):
                unchanged += 1
            elif not (stands and decision.time and decision.time < stands["time"]):
                fresh.append(decision)
        try:
            if fresh:
                store.record(fresh, importer, action="import", seen=seen)
        except StaleViewError:
            continue
        return Imported(len(fresh), unchanged, len(decisions) - len(fresh) - unchanged)


def _repeats(decision: Decision, stands: dict[str, Any]) -> bool:
    return (
        all(getattr(decision, name) == stands[name] for name in ("verdict", "reason", "moderator"))
        and decision.note in ("", stands["note"])
        and decision.time in (None, stands["time"])
    )


def _fault(decision: Decision, written_time: str, latest: str) -> str | None:
    if decision.kind not in KINDS:
        return f"the kind is {decision.kind!r}, and must be {_one_of(KINDS)}"
    if not decision.id.strip():
        return "the id is empty"
    if ROUNDED.fullmatch(decision.id):
        return "a spreadsheet has rounded the id. Format that column as text and fill it again"
    if decision.verdict not in VERDICTS:
        return f"the verdict is {decision.verdict!r}, and must be {_one_of(VERDICTS)}"
    if written_time.strip() and decision.time is None:
        return f"the time {written_time!r} can't be read. {ISO}"
    if decision.time and decision.time > latest:
        return f"the time {written_time!r} is in the future"
    return None


def _one_of(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}"


def _times(written: list[str], name: str) -> list[str | None]:
    try:
        times = read_dates(pa.chunked_array([[cell or None for cell in written]], TEXT), "time", name)
    except Question as question:
        raise InputError(f"{question.problem} {ISO}. {NOTHING}") from question
    return [time and stamp(time.replace(tzinfo=UTC)) for time in times.to_pylist()]
