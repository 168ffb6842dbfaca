"""A real scheduler and two worker processes, on loopback."""

import socket
import sys

import pyarrow.parquet as pq
import pytest

import spamviz
from benchmarks.loopback import cluster
from spamviz import progress
from spamviz.cli import main
from spamviz.dumps import room
from spamviz.engine import dask_pool
from spamviz.errors import InputError
from spamviz.results.store import open_result
from tests.cluster.engines import assert_same


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{unused.getsockname()[1]}"


def command(files, out, *options):
    return main(["score", *map(str, files), "--out", str(out), *options])


def when_it_says(words, act):
    return progress.listening(lambda doing, _: act() if doing == words else None)


def test_workers_give_the_local_result_also_with_one_killed_and_losses_are_told(
    files, local, tmp_path, capsys, monkeypatch
):
    """One cluster serves all, since its workers take seconds to start."""
    with cluster() as running:
        scheduler, first, second = running.processes
        assert command(files, tmp_path / "whole", "--cluster", running.address) == 0
        assert f"Found {len(local.campaigns)} campaigns" in capsys.readouterr().out
        assert_same(open_result(tmp_path / "whole"), local)
        assert len(pq.ParquetDataset(tmp_path / "whole" / "reviewers.parquet").files) == 2

        with pytest.raises(InputError, match='no column "nobody"'):
            spamviz.score(
                files, cluster=running.address, out=tmp_path / "bad", columns={"reviewer": "nobody"}
            )

        with when_it_says("Weighing the evidence", first.kill):
            assert_same(spamviz.score(files, cluster=running.address, out=tmp_path / "killed"), local)
        assert first.poll() is not None

        monkeypatch.setattr(dask_pool, "NO_WORKER_SECONDS", 0)
        with (
            when_it_says("Cleaning the reviews", second.kill),
            pytest.raises(InputError, match="All workers left"),
        ):
            spamviz.score(files, cluster=running.address, out=tmp_path / "alone")
        monkeypatch.setattr(dask_pool, "CONNECT_SECONDS", 1)
        with pytest.raises(InputError, match="has no workers"):
            spamviz.score(files, cluster=running.address, out=tmp_path / "alone")

        running.add_worker(2**31, nanny=False)
        running.wait_for(1)
        with when_it_says("Reading the files", scheduler.kill), pytest.raises(InputError, match="went away"):
            spamviz.score(files, cluster=running.address, out=tmp_path / "lost")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["killed", "whole"]


def test_an_open_port_that_never_replies_is_given_up(files, tmp_path, monkeypatch):
    monkeypatch.setattr(dask_pool, "CONNECT_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(InputError, match="No Dask scheduler"):
        spamviz.score(files, cluster=f"127.0.0.1:{mute.getsockname()[1]}", out=tmp_path)


def test_a_scheduler_that_does_not_answer_is_named(files, tmp_path, closed_port, capsys, monkeypatch):
    monkeypatch.setattr(dask_pool, "CONNECT_SECONDS", 0.5)
    assert command(files, tmp_path / "out", "--cluster", closed_port) == 2
    assert f"No Dask scheduler answers at {closed_port}" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--method", "svm"], "svm can't run on a cluster"),
        (["--format", "xlsx"], "writes its tables as Parquet"),
    ],
)
def test_what_a_cluster_cannot_do_is_refused_at_once(files, tmp_path, closed_port, capsys, options, said):
    assert command(files, tmp_path, "--cluster", closed_port, *options) == 2
    assert said in capsys.readouterr().err


def test_without_dask_the_option_says_what_to_install(files, tmp_path, closed_port, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert command(files, tmp_path, "--cluster", closed_port) == 2
    assert 'pip install ".[cluster]"' in capsys.readouterr().err


def test_files_need_a_folder_for_the_results(files, closed_port):
    with pytest.raises(InputError, match="out="):
        spamviz.score(files, cluster=closed_port)


def test_a_local_run_that_cannot_fit_points_to_the_cluster(files, tmp_path, capsys, monkeypatch):
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.write(files[0].read_bytes())
        file.truncate(2**30)  # a hole, which takes no disk
    monkeypatch.setattr(room, "memory_limit", lambda: 2**30)
    assert command([huge], tmp_path / "out") == 2
    assert "--cluster" in capsys.readouterr().err
    assert command(files, tmp_path / "out") == 0
