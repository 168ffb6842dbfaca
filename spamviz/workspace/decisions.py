"""A site's record of decisions. It is only ever appended to: an undo is one more step."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from spamviz.errors import InputError
from spamviz.workspace.database import Database
lazy from spamviz.results.result import Run

STORE_FILE = "decisions.sqlite"
KINDS = ("campaign", "reviewer", "review", "product")
VERDICTS = ("fake", "genuine", "unsure")

STANDING = "NOT EXISTS (SELECT 1 FROM steps AS undo WHERE undo.undoes = decisions.step)"
CURRENT = pa.schema(
    [(name, pa.string()) for name in ("key", "kind", "id", "verdict", "reason", "note", "moderator", "time")]
    + [(name, pa.int64()) for name in ("entry", "step", "export")]
)


def case_key(kind: str, id: str) -> str:
    return f"{kind}:{id}"


def stamp(moment: datetime | None = None) -> str:
    """A time as the store keeps it: UTC, to the second, and in order when sorted as text."""
    return (moment or datetime.now(UTC)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Decision(NamedTuple):
    kind: str
    id: str
    verdict: str
    reason: str = ""
    note: str = ""
    flagged: bool | None = None  # whether the detector had flagged it
    snapshot: str | None = None  # the evidence at the time, as JSON
    moderator: str | None = None  # these two default to the step's
    time: str | None = None


@dataclass(frozen=True)
class Entry:
    """A decision as it was recorded."""

    entry: int
    step: int
    kind: str
    id: str
    verdict: str
    reason: str
    note: str
    moderator: str
    time: str
    flagged: bool | None
    action: str
    method: str | None
    settings: str | None
    undone_by: str | None
    undone_at: str | None


@dataclass(frozen=True)
class Step:
    """One key press, bulk decision, import or undo, with the first decision that it made or took back."""

    step: int
    time: str
    moderator: str
    action: str
    size: int
    undone: bool
    kind: str
    id: str
    verdict: str


class StaleViewError(InputError):
    """Some of the cases changed after the moderator's view was drawn. Nothing was recorded."""

    def __init__(self, changes: list[Entry]) -> None:
        last = changes[0]
        did = (
            f"{last.undone_by} undid the decision on this {last.kind}"
            if last.undone_at
            else f"{last.moderator} decided this {last.kind} as {last.verdict}"
        )
        if (cases := len({(change.kind, change.id) for change in changes})) > 1:
            did = f"{last.undone_by or last.moderator} changed the decision on {cases:,} of these cases"
        super().__init__(f"Not recorded: {did} while you were looking. Read that first, then decide again.")
        self.changes = changes


class DecisionStore:
    """The decisions of one site, in a SQLite file or, if `path` is None, in memory."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.database = Database(None if path is None else Path(path))
        self._lock = threading.Lock()
        self._current = (0, CURRENT.empty_table())

    @property
    def version(self) -> int:
        """The number of the last step."""
        with self.database.reading() as connection:
            return _version(connection)

    def record(
        self,
        decisions: Sequence[Decision],
        moderator: str,
        *,
        action: str = "decide",
        run: Run | None = None,
        seen: int | None = None,
    ) -> int:
        """Append decisions as one step, and give its number once it is on disk.

        `seen` is the version that the moderator's view showed. If any of the cases changed after
        it, this raises StaleViewError.
        """
        if not decisions:
            raise InputError("There is nothing to decide.")
        for decision in decisions:
            if decision.kind not in KINDS or decision.verdict not in VERDICTS or not decision.id:
                raise InputError(f"{decision[:3]} is not a kind of case, an id and a verdict.")
        with self.database.writing() as connection:
            if seen is not None and (changes := _changes(connection, decisions, seen)):
                raise StaleViewError(changes)
            now = stamp()
            step = _append_step(connection, now, moderator, action, len(decisions), run=run)
            (last,) = connection.execute("SELECT coalesce(max(entry), 0) FROM decisions").fetchone()
            numbered = list(enumerate(decisions, last + 1))
            connection.executemany(
                "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    (entry, step, *made[:5], _or(made.moderator, moderator), made.time or now, made.flagged)
                    for entry, made in numbered
                ),
            )
            connection.executemany(
                "INSERT INTO snapshots VALUES (?, ?)",
                ((entry, made.snapshot) for entry, made in numbered if made.snapshot),
            )
        return step

    def undo(self, step: int, moderator: str) -> int:
        """Take back a whole step. Each of its cases falls back on its latest other decision."""
        with self.database.writing() as connection:
            found = _steps(connection, "steps.step = ?", [step], 1)
            if not found or found[0].action == "undo":
                raise InputError(f"Step {step} holds no decisions to undo.")
            if found[0].undone:
                raise InputError(f"Step {step} has already been undone.")
            return _append_step(connection, stamp(), moderator, "undo", found[0].size, undoes=step)

    def current(self) -> pa.Table:
        """The decision that stands on each case, oldest first. Only what changed is read again."""
        with self._lock, self.database.reading() as connection:
            known, table = self._current
            version = _version(connection)
            if version < known:  # a backup was put in its place
                known, table = 0, CURRENT.empty_table()
            if version != known:
                table = _brought_up_to_date(connection, table, known)
            self._current = (version, table)
            return table

    def history(self, kind: str, id: str) -> list[Entry]:
        """Every decision ever made on a case, newest first."""
        with self.database.reading() as connection:
            return _entries(connection, "kind = ? AND id = ?", [kind, id])

    def steps(self, limit: int = 200) -> list[Step]:
        """The latest steps, newest first."""
        with self.database.reading() as connection:
            return _steps(connection, "true", [], limit)

    def last_step_of(self, moderator: str) -> Step | None:
        """What this moderator's next undo would take back. An import is undone only by naming it."""
        where = "steps.moderator = ? AND steps.action IN ('decide', 'bulk') AND undo.step IS NULL"
        with self.database.reading() as connection:
            return next(iter(_steps(connection, where, [moderator], 1)), None)

    def entries_of(self, step: int) -> list[int]:
        with self.database.reading() as connection:
            return [
                entry for (entry,) in connection.execute("SELECT entry FROM decisions WHERE step = ?", [step])
            ]

    def snapshots(self, entries: Iterable[int], field: str = "$") -> dict[int, Any]:
        """The evidence kept with these entries, or one field of it. An imported decision has none."""
        with self.database.reading() as connection:
            rows = connection.execute(
                "SELECT entry, json_quote(json_extract(evidence, ?)) FROM snapshots "
                "WHERE entry IN (SELECT value FROM json_each(?))",
                [field, json.dumps([int(entry) for entry in entries])],
            )
            return {entry: json.loads(evidence) for entry, evidence in rows}


def _or(given: str | None, default: str) -> str:
    return default if given is None else given


def _version(connection: sqlite3.Connection) -> int:
    return connection.execute("SELECT coalesce(max(step), 0) FROM steps").fetchone()[0]


def _append_step(
    connection: sqlite3.Connection,
    time: str,
    moderator: str,
    action: str,
    size: int,
    run: Run | None = None,
    undoes: int | None = None,
) -> int:
    if not moderator.strip():
        raise InputError("Give your name first: the record says who made each decision.")
    made_with = (run.method, json.dumps(run.settings, default=str), run.fingerprint) if run else (None,) * 3
    connection.execute(
        "INSERT INTO steps VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, coalesce("
        "(SELECT export FROM exports WHERE fingerprint = ?8), (SELECT max(export) FROM exports), 1))",
        [time, moderator, action, size, undoes, *made_with],
    )
    return _version(connection)


# The steps whose decisions were made or taken back after step ?1.
_SINCE = "decisions.step IN (SELECT coalesce(undoes, step) FROM steps WHERE step > ?1)"


def _changes(connection: sqlite3.Connection, decisions: Sequence[Decision], seen: int) -> list[Entry]:
    cases = {(decision.kind, decision.id) for decision in decisions}
    return [entry for entry in _entries(connection, _SINCE, [seen]) if (entry.kind, entry.id) in cases]


def _brought_up_to_date(connection: sqlite3.Connection, table: pa.Table, known: int) -> pa.Table:
    touched = f"FROM decisions WHERE {_SINCE}"
    among = f"(kind, id) IN (SELECT kind, id {touched})" if known else "?1 = 0"
    # With max(), SQLite takes the other columns from the row that holds the maximum.
    rows = connection.execute(
        "SELECT kind || ':' || id, kind, id, verdict, reason, note, decisions.moderator, decisions.time, "
        f"max(entry), step, export FROM decisions JOIN steps USING (step) WHERE {among} AND {STANDING} "
        "GROUP BY kind, id",
        [known],
    ).fetchall()
    fresh = pa.table(list(zip(*rows, strict=True)) or [()] * len(CURRENT), schema=CURRENT).sort_by("entry")
    if not known:
        return fresh
    keys = [key for (key,) in connection.execute(f"SELECT kind || ':' || id {touched}", [known])]
    outdated = pc.is_in(table["key"], pa.array(keys, pa.string()))
    if pc.any(outdated).as_py():
        return pa.concat_tables([table.filter(pc.invert(outdated)), fresh]).sort_by("entry")
    table = pa.concat_tables([table, fresh])
    return table.combine_chunks() if table["key"].num_chunks > 32 else table


def _entries(connection: sqlite3.Connection, where: str, values: Sequence[Any]) -> list[Entry]:
    rows = connection.execute(
        "SELECT decisions.*, steps.action, steps.method, steps.settings, undo.moderator, undo.time "
        "FROM decisions JOIN steps USING (step) LEFT JOIN steps AS undo ON undo.undoes = decisions.step "
        f"WHERE {where} ORDER BY entry DESC",
        values,
    )
    return [Entry(*row) for row in rows]


def _steps(connection: sqlite3.Connection, where: str, values: Sequence[Any], limit: int) -> list[Step]:
    rows = connection.execute(
        "SELECT steps.step, steps.time, steps.moderator, steps.action, steps.size, undo.step IS NOT NULL, "
        "kind, id, verdict FROM steps LEFT JOIN steps AS undo ON undo.undoes = steps.step "
        "JOIN decisions ON entry = "
        "(SELECT min(entry) FROM decisions WHERE decisions.step = coalesce(steps.undoes, steps.step)) "
        f"WHERE {where} ORDER BY steps.step DESC LIMIT ?",
        [*values, limit],
    )
    return [Step(*row) for row in rows]
