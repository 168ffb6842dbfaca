"""Who has which case: assigned for good, claimed while it is on screen, or snoozed until a time."""

import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from spamviz.workspace.decisions import STANDING, DecisionStore, case_key, stamp

# A claim lapses, so that a closed tab does not hold a case for ever.
CLAIM = timedelta(minutes=15)

CaseName = tuple[str, str]  # kind and id


@dataclass(frozen=True)
class Holds:
    """Each mapping is by case key. Claims and snoozes that have run out are left out."""

    assignees: Mapping[str, str]
    claims: Mapping[str, str]
    snoozes: Mapping[str, str]

    def holder(self, kind: str, id: str) -> str | None:
        key = case_key(kind, id)
        return self.assignees.get(key) or self.claims.get(key)


def holds_of(store: DecisionStore) -> Holds:
    now = stamp()
    with store.database.reading() as connection:
        held = connection.execute(
            "SELECT kind || ':' || id, assignee, snoozed_until FROM holds "
            "WHERE assignee IS NOT NULL OR snoozed_until > ?",
            [now],
        ).fetchall()
        claims = connection.execute("SELECT kind || ':' || id, moderator FROM claims WHERE until > ?", [now])
        return Holds(
            {key: assignee for key, assignee, _ in held if assignee},
            dict(claims),
            {key: until for key, _, until in held if until and until > now},
        )


def people(store: DecisionStore) -> list[str]:
    """Who has lately decided, opened or been assigned a case."""
    with store.database.reading() as connection:
        rows = connection.execute(
            "SELECT moderator FROM (SELECT * FROM steps ORDER BY step DESC LIMIT 5000) "
            "WHERE action != 'import' UNION SELECT moderator FROM claims "
            "UNION SELECT assignee FROM holds WHERE assignee IS NOT NULL"
        )
        return sorted((name for (name,) in rows), key=str.casefold)


def assign(store: DecisionStore, cases: Iterable[CaseName], assignee: str | None) -> None:
    """Give cases to a moderator, or to nobody."""
    _set(store, cases, "assignee", (assignee or "").strip() or None)


def snooze(store: DecisionStore, cases: Iterable[CaseName], until: datetime | None) -> None:
    """Keep cases out of the queue until a time, or wake them."""
    _set(store, cases, "snoozed_until", stamp(until) if until else None)


def claim(
    store: DecisionStore, candidates: Iterable[CaseName], moderator: str, seen: int | None = None
) -> CaseName | None:
    """Claim the first candidate that nobody else has, in place of the moderator's last claim.

    A case that was decided after version `seen` is passed over too.
    """
    with store.database.writing() as connection:
        now = datetime.now(UTC)
        connection.execute("DELETE FROM claims WHERE moderator = ? OR until <= ?", [moderator, stamp(now)])
        for case in candidates:
            if not _taken(connection, case, moderator, seen):
                connection.execute(
                    "INSERT INTO claims VALUES (?, ?, ?, ?)", [moderator, *case, stamp(now + CLAIM)]
                )
                return case
    return None


def _taken(connection: sqlite3.Connection, case: CaseName, moderator: str, seen: int | None) -> bool:
    this = "kind = ?1 AND id = ?2"
    others = connection.execute(
        f"SELECT 1 FROM claims WHERE {this} UNION ALL SELECT 1 FROM holds WHERE {this} AND assignee != ?3 "
        f"UNION ALL SELECT 1 FROM decisions WHERE {this} AND step > ?4 AND {STANDING}",
        [*case, moderator, seen],
    )
    return others.fetchone() is not None


def _set(store: DecisionStore, cases: Iterable[CaseName], column: str, value: str | None) -> None:
    with store.database.writing() as connection:
        connection.executemany(
            f"INSERT INTO holds (kind, id, {column}) VALUES (?, ?, ?) "
            f"ON CONFLICT DO UPDATE SET {column} = excluded.{column}",
            ((*case, value) for case in cases),
        )
