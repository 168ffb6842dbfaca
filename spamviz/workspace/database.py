"""The SQLite file that holds a site's decisions: its format, and transactions that are whole or absent."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from spamviz.errors import InputError

APPLICATION_ID = int.from_bytes(b"spvz")
PATIENCE = 60  # seconds to wait for another writer

RECORD = ("steps", "decisions", "snapshots")

# MIGRATIONS[n] takes a store from version n to n + 1. A released entry is never edited: add another.
MIGRATIONS: list[list[str]] = [
    [
        # A step is what one key press, bulk decision, import or undo did. `export` is the site's latest then.
        """CREATE TABLE steps (
            step INTEGER PRIMARY KEY, time TEXT NOT NULL, moderator TEXT NOT NULL, action TEXT NOT NULL,
            size INTEGER NOT NULL, undoes INTEGER UNIQUE REFERENCES steps, method TEXT, settings TEXT,
            fingerprint TEXT, export INTEGER NOT NULL)""",
        """CREATE TABLE decisions (
            entry INTEGER PRIMARY KEY, step INTEGER NOT NULL REFERENCES steps, kind TEXT NOT NULL,
            id TEXT NOT NULL, verdict TEXT NOT NULL, reason TEXT NOT NULL, note TEXT NOT NULL,
            moderator TEXT NOT NULL, time TEXT NOT NULL, flagged INTEGER)""",
        "CREATE INDEX decisions_by_case ON decisions (kind, id)",
        "CREATE INDEX decisions_by_step ON decisions (step)",
        "CREATE TABLE snapshots (entry INTEGER PRIMARY KEY REFERENCES decisions, evidence TEXT NOT NULL)",
        *(
            f"CREATE TRIGGER {table}_{change.lower()} BEFORE {change} ON {table} "
            "BEGIN SELECT RAISE(ABORT, 'the record is only ever appended to'); END"
            for table in RECORD
            for change in ("UPDATE", "DELETE")
        ),
        """CREATE TABLE holds (
            kind TEXT NOT NULL, id TEXT NOT NULL, assignee TEXT, snoozed_until TEXT,
            PRIMARY KEY (kind, id)) WITHOUT ROWID""",
        """CREATE TABLE claims (
            moderator TEXT PRIMARY KEY, kind TEXT NOT NULL, id TEXT NOT NULL, until TEXT NOT NULL)""",
        """CREATE TABLE exports (
            export INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL UNIQUE, time TEXT NOT NULL,
            last_date TEXT)""",
        # Everybody who was ever in a campaign, with the export in which they first were.
        """CREATE TABLE members (
            campaign TEXT NOT NULL, reviewer TEXT NOT NULL, export INTEGER NOT NULL REFERENCES exports,
            PRIMARY KEY (campaign, reviewer)) WITHOUT ROWID""",
    ]
]


class StoreError(InputError):
    """The store could not be read or written. It is as it was before."""


class Database:
    """A file, or memory if `path` is None. Safe across threads and processes.

    It keeps a rollback journal and no open connection, so at rest it is one file that can be moved.
    """

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._memory = None
        if path is None:
            self._memory = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        elif not path.exists():
            # SQLite would make it readable by all. Its journal takes the mode of this file.
            os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
        with self._transaction("BEGIN") as connection:
            behind = self._format(connection) < len(MIGRATIONS)
        if behind:
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN") as connection:
            self._format(connection)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Once the block has ended without an error, all that it wrote is on disk."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            self._format(connection)  # a newer spamviz may have migrated it since it was opened
            yield connection

    def _migrate(self) -> None:
        with self._transaction("BEGIN IMMEDIATE") as connection:
            for statements in MIGRATIONS[self._format(connection) :]:
                for statement in statements:
                    connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _format(self, connection: sqlite3.Connection) -> int:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        (application,) = connection.execute("PRAGMA application_id").fetchone()
        if application != APPLICATION_ID and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise StoreError(f"{self.path} is not a store of decisions. Move it away, or restore a backup.")
        if version > len(MIGRATIONS):
            raise StoreError(
                f"{self.path} was written by a newer spamviz (format {version}; this one reads up to "
                f"{len(MIGRATIONS)}). It was left untouched. Upgrade spamviz to open it."
            )
        return version

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            with self._connection() as connection, connection:
                connection.execute(begin)
                yield connection
        except sqlite3.DatabaseError as error:
            if explained := self._explain(error):
                raise StoreError(explained) from error
            raise

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self._memory is not None:
            with self._lock:
                yield self._memory
            return
        assert self.path is not None
        address = f"{self.path.absolute().as_uri()}?mode=rw"
        with closing(
            sqlite3.connect(address, timeout=PATIENCE, isolation_level=None, uri=True)
        ) as connection:
            connection.execute("PRAGMA synchronous = EXTRA")  # FULL leaves the journal's removal unsynced
            connection.execute("PRAGMA fullfsync = ON")  # macOS
            yield connection

    def _explain(self, error: sqlite3.DatabaseError) -> str | None:
        whole = "Nothing was changed, and every earlier decision is in place."
        damaged = f"{self.path} is damaged or is not a store of decisions. Restore a backup."
        return {
            sqlite3.SQLITE_FULL: f"The disk that holds {self.path} is full. {whole} Free some space.",
            sqlite3.SQLITE_IOERR: f"The disk that holds {self.path} is full or failing ({error}). {whole}",
            sqlite3.SQLITE_READONLY: f"{self.path} can't be written to. {whole} Check its permissions.",
            sqlite3.SQLITE_BUSY: f"Another program has held {self.path} for {PATIENCE} seconds. {whole}",
            sqlite3.SQLITE_CANTOPEN: f"{self.path} can't be opened. Is the site deleted, or the disk full?",
            sqlite3.SQLITE_CORRUPT: damaged,
            sqlite3.SQLITE_NOTADB: damaged,
        }.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
