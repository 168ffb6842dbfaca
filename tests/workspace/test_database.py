import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from spamviz.cases.case import Case
from spamviz.workspace import database
from spamviz.workspace.database import StoreError
from spamviz.workspace.decisions import Decision, DecisionStore
from spamviz.workspace.exchange import import_decisions
from spamviz.workspace.holds import holds_of

SAMPLE = Path(__file__).with_name("decisions-v1.sqlite")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and file modes")


def fakes(count, prefix="account"):
    return [Decision("reviewer", f"{prefix}-{number}", "fake") for number in range(count)]


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def in_a_fresh_process(function, *arguments):
    """It has no threads, so it can fork writers that start at once and import nothing."""
    code = f"import runpy, sys; runpy.run_path({__file__!r})[{function.__name__!r}](*sys.argv[1:])"
    done = subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def forked(work):
    if pid := os.fork():
        return pid
    try:
        work()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "decisions.sqlite"


@posix_only
def test_the_store_is_one_file_that_only_its_owner_can_read(path):
    DecisionStore(path).record(fakes(1), "Ana")
    assert list(path.parent.iterdir()) == [path]
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("statement", ["DELETE FROM decisions", "UPDATE steps SET moderator = 'Eve'"])
def test_the_record_can_not_be_rewritten(path, statement):
    DecisionStore(path).record(fakes(1), "Ana")
    with pytest.raises(sqlite3.IntegrityError, match="only ever appended"):
        sql(path, statement)


def check_the_sample(store):
    current = store.current()
    assert current.select(["kind", "id", "verdict", "moderator"]).to_pylist() == [
        {"kind": "campaign", "id": "ring", "verdict": "fake", "moderator": "first"},
        {"kind": "reviewer", "id": "<b>cy</b>", "verdict": "fake", "moderator": "first"},
        {"kind": "reviewer", "id": "ann", "verdict": "fake", "moderator": "first"},
        {"kind": "reviewer", "id": "bob", "verdict": "fake", "moderator": "first"},
        {"kind": "review", "id": "=1+1", "verdict": "genuine", "moderator": "elsewhere"},
    ]
    assert [entry.undone_by for entry in store.history("reviewer", "bob")] == ["second", None]
    campaign = Case.from_snapshot(store.snapshots([1])[1])
    assert campaign.members == ["<b>cy</b>", "ann", "bob"]
    assert campaign.reviews[0].text == "Honestly the best kettle that money can buy!"
    assert holds_of(store).assignees == {"campaign:attack": "second"}


def test_a_store_of_version_1_is_read(path):
    shutil.copy(SAMPLE, path)
    assert sql(path, "PRAGMA user_version") == [(1,)]
    check_the_sample(DecisionStore(path))


def test_an_older_store_is_migrated_with_its_decisions(path, monkeypatch):
    shutil.copy(SAMPLE, path)
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, ["CREATE TABLE appeals (entry)"]])
    check_the_sample(DecisionStore(path))
    assert sql(path, "PRAGMA user_version") == [(len(database.MIGRATIONS),)]
    assert sql(path, "SELECT * FROM appeals") == []


def test_a_migration_that_fails_leaves_the_store_as_it_was(path, monkeypatch):
    shutil.copy(SAMPLE, path)
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, ["DROP TABLE holds", "NOT SQL"]])
    with pytest.raises(sqlite3.OperationalError):
        DecisionStore(path)
    assert path.read_bytes() == SAMPLE.read_bytes()


def test_a_newer_store_is_refused_untouched(path):
    open_already = DecisionStore(path)
    sql(path, "PRAGMA user_version = 99")
    before = path.read_bytes()
    for attempt in (lambda: DecisionStore(path), lambda: open_already.record(fakes(1), "Ana")):
        with pytest.raises(StoreError, match="newer spamviz"):
            attempt()
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize(
    "make",
    [lambda path: path.write_text("not a database, " * 20), lambda path: sql(path, "CREATE TABLE t (x)")],
)
def test_another_file_in_its_place_is_refused_untouched(path, make):
    make(path)
    before = path.read_bytes()
    with pytest.raises(StoreError, match="not a store of decisions"):
        DecisionStore(path)
    assert path.read_bytes() == before


def test_a_deleted_store_is_not_made_again_by_a_tab_that_was_open(path):
    store = DecisionStore(path)
    path.unlink()
    with pytest.raises(StoreError, match="deleted"):
        store.record(fakes(1), "Ana")
    assert not path.exists()


def test_a_full_disk_is_named_and_leaves_the_store_whole(path, monkeypatch):
    store, connect = DecisionStore(path), sqlite3.connect
    store.record(fakes(3), "Ana")

    def with_no_room(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")  # SQLite raises this to the present size
        return connection

    monkeypatch.setattr(sqlite3, "connect", with_no_room)
    with pytest.raises(StoreError, match=r"is full\. Nothing was changed"):
        store.record(fakes(2_000, "more"), "Ana")
    monkeypatch.undo()
    assert (store.version, store.current().num_rows) == (1, 3)
    assert store.record(fakes(2_000, "more"), "Ana") == 2


def write_past_a_limit(path):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (Path(path).stat().st_size + 10_000, resource.RLIM_INFINITY))
    try:
        DecisionStore(path).record(fakes(5_000, "more"), "Ana")
    except StoreError as error:
        print(error)


@posix_only
def test_a_write_that_the_system_cuts_short_leaves_the_store_whole(path):
    DecisionStore(path).record(fakes(3), "Ana")
    assert "is full" in in_a_fresh_process(write_past_a_limit, path)
    assert DecisionStore(path).current().num_rows == 3
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]


def write_from_eight_processes(path):
    def write(writer):
        store = DecisionStore(path)  # they also race to make the file
        for decision in fakes(25, f"writer-{writer}"):
            store.record([decision], f"writer-{writer}")

    pids = [forked(lambda writer=writer: write(writer)) for writer in range(8)]
    assert [os.waitpid(pid, 0)[1] for pid in pids] == [0] * 8


@posix_only
def test_eight_processes_writing_at_once_lose_nothing(path):
    in_a_fresh_process(write_from_eight_processes, path)
    expected = {decision.id for writer in range(8) for decision in fakes(25, f"writer-{writer}")}
    assert set(DecisionStore(path).current()["id"].to_pylist()) == expected


ROWS = 1_500


def kill_importers(path):
    """Each is killed a random time after it begins to write. Prints how many left a journal behind."""
    chance, journal, interrupted = random.Random(1), Path(f"{path}-journal"), 0
    import_decisions(DecisionStore(None), fakes(1), "warm")
    for turn in range(20):
        DecisionStore(path).record(fakes(1, f"confirmed-{turn}"), "Ana")

        def import_for_ever(turn=turn):
            store = DecisionStore(path)
            for batch in range(1_000):
                import_decisions(store, fakes(ROWS, f"{turn}-{batch}"), "importer")

        pid = forked(import_for_ever)
        while not journal.exists():
            assert os.waitpid(pid, os.WNOHANG) == (0, 0)
            time.sleep(0.0005)
        time.sleep(chance.choice([0, 0.01, 0.05]) * chance.random())
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        interrupted += journal.exists()
    print(interrupted)


@posix_only
def test_a_writer_killed_at_random_moments_never_leaves_part_of_an_import(path):
    assert int(in_a_fresh_process(kill_importers, path)) > 0
    steps = sql(path, "SELECT action, count(entry) FROM steps LEFT JOIN decisions USING (step) GROUP BY step")
    assert set(steps) <= {("decide", 1), ("import", ROWS)}
    assert steps.count(("decide", 1)) == 20
    assert DecisionStore(path).current().num_rows == sum(size for _, size in steps)
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
