import json
from pathlib import Path

import pandas as pd
import pytest

from spamviz.cli import main


@pytest.fixture
def reviews(tmp_path):
    rows = [
        f"{account},{product},5,2024-03-{day}"
        for account, day in (("007", 13), ("b", 23))
        for product in "xyz"
    ]
    path = tmp_path / "reviews.csv"
    path.write_text("\n".join(["reviewer,product,rating,date", *rows, "c,x,4,2024-03-14"]))
    return str(path)


def test_groups_writes_lists_of_ids(reviews, tmp_path):
    assert main(["groups", reviews, "--out", str(tmp_path / "groups.csv")]) == 0
    (group,) = pd.read_csv(tmp_path / "groups.csv").itertuples()
    assert sorted(json.loads(group.members)) == ["007", "b"]
    assert sorted(json.loads(group.products)) == ["x", "y", "z"]


@pytest.mark.parametrize(
    ("options", "links"),
    [
        ([], 1),
        (["--everyone"], 3),
        (["--everyone", "--set", "window=5"], 1),
        (["--set", "min_products=4"], 0),
    ],
)
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_graph_follows_its_options(reviews, tmp_path, options, links, suffix):
    out = tmp_path / f"graph.{suffix}"
    assert main(["graph", reviews, "--out", str(out), *options]) == 0
    written = getattr(pd, f"read_{suffix}")(out)
    assert list(written.columns) == ["source", "target", "common", "cr", "cd", "weight"]
    assert len(written) == links


@pytest.mark.parametrize("command", ["groups", "graph", "indicators", "radius"])
def test_no_command_overwrites_a_file_that_it_reads(reviews, tmp_path, capsys, command):
    before = Path(reviews).read_bytes()
    for given in (reviews, str(tmp_path)):
        assert main([command, given, "--out", reviews]) == 2
        assert "would be overwritten" in capsys.readouterr().err
    assert Path(reviews).read_bytes() == before


def test_a_wrong_setting_leaves_earlier_output_whole(reviews, tmp_path, capsys):
    out = tmp_path / "groups.csv"
    out.write_text("earlier")
    assert main(["groups", reviews, "--out", str(out), "--set", "min_products=few"]) == 2
    assert "min_products" in capsys.readouterr().err
    assert out.read_text() == "earlier"
