import io
import json
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import spamviz
from spamviz.dumps.labels import Labels
from spamviz.errors import InputError
from spamviz.workspace import stored_dump
from spamviz.workspace.backup import write_backup
from spamviz.workspace.sites import DEMO, Workspace


def dump_of(*reviewers):
    rows = {"reviewer": reviewers, "product": "=kettle", "rating": 5, "date": "2024-03-01", "text": "好"}
    return spamviz.load(pd.DataFrame(rows))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def site(workspace):
    site = workspace.site("Shop", create=True)
    site.add_dump(dump_of("-1", "007"), title="first")
    return site


def test_a_stored_dump_comes_back_the_same_with_its_labels(site):
    dump, labels = dump_of("a", "b"), Labels(np.int8([1, -1]), np.int8([0, 1]))
    site.add_dump(dump, labels)
    back = site.dumps()[0].open()
    for name in ("reviews", "reviewers", "products"):
        assert getattr(back, name).equals(getattr(dump, name))
    assert (back.roles, back.fingerprint) == (dump.roles, dump.fingerprint)
    assert site.dumps()[0].labels().version == labels.version


def test_the_same_export_again_is_stored_once_and_becomes_the_newest(site):
    site.add_dump(dump_of("a"), title="second")
    site.add_dump(dump_of("007", "-1"))
    assert [dump.title for dump in site.dumps()] == ["first", "second"]


def test_only_the_owner_can_read_anything(workspace, site):
    site.remember_mapping({"columns": {"reviewer": "who"}})
    site.dumps()[0].keep_result("inputs", spamviz.score(dump_of("a")))
    assert not [
        path for path in [workspace.folder, *workspace.folder.rglob("*")] if path.stat().st_mode & 0o077
    ]


@pytest.mark.parametrize("record", ["site.json", "dump.json"])
def test_a_newer_format_is_refused_untouched(workspace, site, record):
    path = next(site.folder.rglob(record))
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    before = contents(workspace.folder)
    with pytest.raises(InputError, match="newer spamviz"):
        workspace.site("Shop", create=True).add_dump(dump_of("a"))
    assert contents(workspace.folder) == before


def test_a_full_disk_leaves_the_site_as_it_was(workspace, site, monkeypatch):
    def write_part(_table, path, **_):
        path.write_bytes(b"PAR1")
        raise OSError(28, "No space left on device")

    before, dump = contents(workspace.folder), dump_of("a")
    monkeypatch.setattr(stored_dump.pq, "write_table", write_part)
    with pytest.raises(InputError, match="No space left"):
        site.add_dump(dump)
    assert contents(workspace.folder) == before


def test_a_damaged_dump_gets_a_message(site):
    (site.dumps()[0].folder / "reviews.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match="damaged"):
        site.dumps()[0].open()


def test_a_stored_result_serves_only_its_own_inputs_and_code(site, monkeypatch):
    stored = site.dumps()[0]
    result = spamviz.score(stored.open())
    stored.keep_result((0.05, 0), result)
    pd.testing.assert_frame_equal(stored.result((0.05, 0)).reviewers, result.reviewers)
    assert stored.result((0.05, 1)) is None
    monkeypatch.setattr(stored_dump, "_code_version", lambda: "upgraded")
    assert stored.result((0.05, 0)) is stored.result() is None


def test_a_renamed_site_keeps_its_data_and_frees_its_name(workspace, site):
    site.remember_mapping({"dates": "day-first"})
    workspace.rename(site, "Old shop")
    assert workspace.site("shop", create=True).dumps() == []
    assert len(workspace.site("Old shop").dumps()) == 1
    assert workspace.site("Old shop").mapping() == {"dates": "day-first"}
    with pytest.raises(InputError, match="already"):
        workspace.rename(site, " SHOP ")


@pytest.mark.parametrize("name", ["../outside", "/", "CON", "商店"])
def test_a_name_is_never_a_path(workspace, name):
    assert workspace.site(name, create=True).folder.parent == workspace.folder / "sites"
    assert [site.name for site in workspace.sites()] == [name]


def test_many_who_make_one_site_at_once_get_the_same(workspace):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: workspace.site("Shop", create=True), range(8)))) == 1


def test_deleting_a_site_leaves_nothing_of_it_and_all_of_the_others(workspace, site):
    before = contents(workspace.folder)
    other = workspace.site("Other", create=True)
    other.add_dump(dump_of("a"))
    other.delete()
    assert contents(workspace.folder) == before


def test_the_demo_takes_no_real_data(workspace):
    with pytest.raises(InputError, match="only generated"):
        workspace.site(DEMO, create=True).add_dump(dump_of("a"))


def test_a_backup_unpacks_into_a_workspace(site, tmp_path):
    with closing(sqlite3.connect(site.decisions_file)) as database:
        database.execute("CREATE TABLE kept AS SELECT 17")
    archive = io.BytesIO()
    write_backup(site, archive)
    zipfile.ZipFile(archive).extractall(tmp_path / "restored")
    restored = Workspace(tmp_path / "restored").site("Shop")
    assert restored.dumps()[0].open().reviews.equals(site.dumps()[0].open().reviews)
    with closing(sqlite3.connect(restored.decisions_file)) as database:
        assert database.execute("SELECT * FROM kept").fetchall() == [(17,)]
