import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import spamviz
from spamviz.cli import main
from spamviz.dumps.labelling import read_labels
from spamviz.methods.auto import METHOD
from spamviz.methods.scoring import result_of
from spamviz.results import store
from spamviz.results.result import COLUMNS
from spamviz.study import Study
from tests.campaigns.plain_site import PlainSite


@pytest.fixture(scope="module")
def site():
    return PlainSite(3).ring(turnout=1).burst(stars=1)


@pytest.fixture(scope="module")
def dump(site):
    return spamviz.load(site.export)


@pytest.fixture(scope="module")
def result(dump):
    return spamviz.score(dump)


def decided(dump, **verdicts):
    return result_of(Study(dump, decisions=read_labels(dump, pd.DataFrame(verdicts))), METHOD)


def test_every_table_leads_with_its_promised_columns_most_suspicious_first(result):
    for name, columns in COLUMNS.items():
        assert result.table(name).column_names[: len(columns.split())] == columns.split()
    for table, column in (("reviewers", "score"), ("reviews", "score"), ("products", "flagged_share")):
        assert getattr(result, table)[column].is_monotonic_decreasing


def test_products_are_the_reviews_summed_up(result):
    by_product = result.reviews.groupby("product")
    expected = by_product.agg(
        reviews=("rating", "size"), flagged_share=("flagged", "mean"), rating=("rating", "mean")
    )
    expected["adjusted_rating"] = result.reviews.query("not flagged").groupby("product")["rating"].mean()
    found = result.products.set_index("product").sort_index()[expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-5)


def test_parts_add_up_to_the_score(result):
    parts = result.table("parts").to_pandas().set_index("reviewer").loc[result.reviewers["reviewer"]]
    assert expit(parts.sum(axis=1)).to_numpy() == pytest.approx(result.reviewers["score"].to_numpy())


def test_a_decision_settles_its_account_and_its_reviews(site, dump):
    member, honest = min(site.members("ring")), site.rows["reviewer"][0]
    result = decided(dump, reviewer=[member, honest], label=[0, 1])
    accounts = result.reviewers.set_index("reviewer").loc[[member, honest]]
    assert accounts[["flagged", "flag_basis"]].to_numpy().tolist() == [
        [False, "decision"],
        [True, "decision"],
    ]
    assert result.reviews.groupby("reviewer")["flagged"].mean()[[member, honest]].tolist() == [0, 1]


def test_clearing_an_accounts_only_flagged_review_clears_the_account(site, dump):
    review = site.rows.query("kind == 'burst'").iloc[0]
    result = decided(dump, review_id=[review["review_id"]], label=[0])
    assert set(result.reviewers.query("flagged")["reviewer"]) == site.members() - {review["reviewer"]}


@pytest.mark.parametrize("name", ["score", "Flagged", "campaign", "row", "named", "owner", "doubt", "words"])
def test_a_dump_column_with_one_of_our_names_is_kept_and_changes_nothing(site, result, name):
    other = spamviz.score(spamviz.load(site.export.assign(**{name: "theirs"})))
    pd.testing.assert_frame_equal(other.reviewers, result.reviewers)
    assert "theirs" in other.query("FROM details LIMIT 1").iloc[0].tolist()


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_stored_result_opens_the_same(result, tmp_path, form):
    store.save(result, tmp_path / "run [1]", form)
    opened = store.open_result(tmp_path / "run [1]")
    assert opened.run == result.run
    for name in COLUMNS:
        pd.testing.assert_frame_equal(opened.table(name).to_pandas(), result.table(name).to_pandas())
    old = result.campaigns["campaign"][0]
    for one in (result, opened):
        renamed = one.renamed({old: "first"}).renamed({"first": "second"})
        sql = "SELECT count(*) FROM evidence WHERE id = ? "
        sql += "UNION ALL SELECT count(*) FROM reviews WHERE campaign = ?"
        assert renamed.query(sql, ["second"] * 2).equals(result.query(sql, [old] * 2))


def test_a_failed_run_leaves_the_earlier_one_whole(result, tmp_path, monkeypatch):
    store.save(result, tmp_path, "csv")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(store, "write_table", full_disk)
    with pytest.raises(OSError, match="No space"):
        store.save(result, tmp_path, "parquet")
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_newer_format_is_refused(result, tmp_path):
    store.save(result, tmp_path)
    record = json.loads((tmp_path / "run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps(record | {"format": store.FORMAT_VERSION + 1}))
    for attempt in (store.open_result, lambda folder: store.save(result, folder)):
        with pytest.raises(spamviz.InputError, match="newer spamviz"):
            attempt(tmp_path)


def test_the_command_writes_four_tables_and_never_over_the_dump(site, result, tmp_path, capsys):
    site.export.to_csv(reviews := tmp_path / "reviews.csv", index=False)
    original = reviews.read_bytes()
    assert main(["score", str(reviews), "--out", str(tmp_path)]) == 2
    assert reviews.read_bytes() == original
    assert main(["score", str(reviews), "--out", str(tmp_path / "out"), "--set", "false_discovery=0.05"]) == 0
    assert "Found 2 campaigns." in capsys.readouterr().out
    written = pd.read_csv(tmp_path / "out" / "reviewers.csv")
    assert np.allclose(written["score"], result.reviewers["score"])
    assert {path.stem for path in (tmp_path / "out").glob("*.csv")} == {
        "reviewers",
        "reviews",
        "products",
        "campaigns",
    }


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("--set=k=3", "no parameter 'k'"),
        ("--set=false_discovery=2", "from 0.001 to"),
        ("--method=svm", "labels"),
    ],
)
def test_the_command_names_a_bad_option(site, tmp_path, capsys, option, said):
    site.export.to_csv(tmp_path / "reviews.csv", index=False)
    assert main(["score", str(tmp_path / "reviews.csv"), "--out", str(tmp_path / "out"), option]) == 2
    assert said in capsys.readouterr().err
