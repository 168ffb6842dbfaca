import datetime
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.csv
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import spamviz
from spamviz.cli import main
from spamviz.errors import InputError
from spamviz.simulation.campaign import PRESETS
from spamviz.simulation.demo import demo_site
from spamviz.simulation.scramble import scramble
from spamviz.simulation.site import simulate

DATA = Path(__file__).parents[2] / "data"


@given(
    reviews=st.integers(1, 60) | st.integers(1, 2_500),
    seed=st.integers(0, 2**64 - 1),
    campaigns=st.sampled_from(PRESETS),
    language=st.sampled_from(["en", "zh"]),
)
def test_any_size_gives_exactly_that_many_consistent_reviews(reviews, seed, campaigns, language):
    site = simulate(reviews, seed, campaigns=campaigns, language=language)
    rows, products, reviewers = (t.to_pandas() for t in (site.reviews, site.products, site.reviewers))
    assert len(rows) == rows.review_id.nunique() == reviews
    assert reviewers.reviewer.is_unique and products["product"].is_unique
    assert set(rows["product"]) == set(products["product"])
    assert rows.rating.between(1, 5).all() and rows.date.dt.year.between(2023, 2025).all()
    assert (rows.text.str.len() > 0).all() and not rows.text.str.contains("[{}|]").any()
    named = rows.merge(reviewers)
    assert (named.date >= pd.to_datetime(named.joined)).all()


def test_no_review_comes_before_its_product_opened():
    site = simulate(60_000, 2, text=False)
    rows = site.reviews.to_pandas().merge(site.products.to_pandas())
    assert (rows.date >= pd.to_datetime(rows.opened)).all()


def test_a_seed_fixes_the_site():
    assert simulate(2_000, 5).reviews == simulate(2_000, 5).reviews
    assert simulate(2_000, 5).reviews != simulate(2_000, 6).reviews


@given(bits=st.integers(2, 12), key=st.integers(0, 2**60))
def test_scrambling_is_a_permutation(bits, key):
    assert sorted(scramble(np.arange(2**bits), key, bits)) == list(range(2**bits))


def test_ids_and_row_order_say_nothing_of_the_label():
    site = simulate(150_000, 1, text=False)
    for truth, key in ((site.reviewer_truth, "reviewer"), (site.review_truth, "review_id")):
        rows = truth.to_pandas()
        for hint in (rows[key].rank(), rows[key].str[::-1].rank(), rows[key].str.len()):
            assert roc_auc_score(rows.label, hint) == pytest.approx(0.5, abs=0.04)
    assert site.reviews.to_pandas().date.is_monotonic_increasing
    assert site.reviewers.to_pandas().reviewer.is_monotonic_increasing


def test_the_written_files_load_as_a_generated_dump_without_labels(tmp_path, capsys):
    assert main(["simulate", "--out", str(tmp_path), "--reviews", "3000", "--seed", "4"]) == 0
    assert "Reviews: 3,000;" in capsys.readouterr().out
    site = simulate(3_000, 4)
    for files in ([tmp_path], [tmp_path / "reviews.csv", tmp_path / "products.csv"]):
        dump = spamviz.load(*files)
        assert dump.generated and len(dump) == 3_000
        assert not {"campaign", "kind", "origin"} & {*dump.reviews.column_names, *dump.reviewers.column_names}
        assert {"text", "brand", "latitude", "verified", "incentivised", "device"} <= dump.roles
    alone = spamviz.load(tmp_path / "reviews.csv")
    assert alone.generated and "label" not in alone.roles
    labels = pd.read_csv(tmp_path / "labels.csv")
    assert list(labels) == ["reviewer", "label"]
    assert labels.label.sum() == sum(site.campaigns["size"].to_pylist())


def test_the_loader_sees_placeholders_and_variants_for_what_they_are():
    for site in (demo_site(), simulate(8_000, 1, language="zh")):
        dump, rows = site.load(), site.reviews.to_pandas()
        assert set(dump.reviewer_ids.to_pylist()) == set(site.reviewers["reviewer"].to_pylist())
        named = rows[rows.reviewer.isin(site.reviewers["reviewer"].to_pylist())]
        repeats = named.duplicated(["reviewer", "date", "text"]).sum()
        assert repeats > 50
        assert len(dump) - len(dump.evidence) == pytest.approx(repeats, rel=0.2)


def test_labels_follow_the_dump():
    site = simulate(3_000, 4)
    dump = site.load()
    truth, labels = site.review_truth.to_pandas(), site.labels(dump)
    fake = truth[truth.label == 1]
    assert set(np.array(dump.reviews["review_id"])[labels.reviews == 1]) == set(fake.review_id)
    assert set(np.array(dump.reviewer_ids)[labels.reviewers == 1]) == set(fake.reviewer)


def test_writing_replaces_a_generated_site_but_never_a_real_export(tmp_path):
    simulate(50).write(tmp_path / "mine")
    simulate(70).write(tmp_path / "mine")
    assert len(pd.read_csv(tmp_path / "mine" / "reviews.csv")) == 70
    (tmp_path / "reviews.csv").write_text("reviewer,product\na,b\n")
    with pytest.raises(InputError, match="not from a generated site"):
        simulate(50).write(tmp_path)
    assert (tmp_path / "reviews.csv").read_text() == "reviewer,product\na,b\n"


def test_a_failed_write_leaves_the_earlier_site_whole(tmp_path, monkeypatch):
    simulate(50).write(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    write_csv = pyarrow.csv.write_csv

    def fill_the_disk(table, path):
        if "label" in table.column_names:
            raise OSError("No space left on device")
        write_csv(table, path)

    monkeypatch.setattr(pyarrow.csv, "write_csv", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        simulate(70).write(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--reviews=0", "number of reviews"),
        ("--reviews=9999999999", "number of reviews"),
        ("--seed=-1", "seed"),
        ("--campaigns=loud", "mixed, quick, slow, none"),
        ("--language=fr", "en or zh"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(option, cause, tmp_path, capsys):
    assert main(["simulate", "--out", str(tmp_path / "site"), option]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "site").exists()


def test_an_earlier_export_is_the_start_of_a_later_one():
    site = simulate(3_000, 1)
    earlier = site.until(datetime.date(2024, 6, 30))
    assert earlier.reviews == site.reviews.slice(0, len(earlier.reviews))
    assert site.reviews["date"][len(earlier.reviews)].as_py() >= datetime.datetime(2024, 7, 1)
    assert earlier.reviews["date"][-1].as_py() < datetime.datetime(2024, 7, 1)
    assert set(earlier.products["product"].to_pylist()) == set(earlier.reviews["product"].to_pylist())


def test_the_demos_ring_makes_a_restaurants_rating_jump():
    site = demo_site()
    story = site.campaigns.to_pylist()[0]
    rows = site.reviews.to_pandas()
    rows = rows[rows["product"] == story["products"][0]]
    before, after = rows[rows.date < story["first_date"]], rows[rows.date <= story["last_date"]]
    assert story["kind"] == "ring" and len(before) > 30
    assert before.rating.mean() < 3 and after.rating.mean() - before.rating.mean() > 0.6


def test_next_weeks_sample_adds_to_this_weeks(tmp_path):
    runpy.run_path(str(DATA / "make_samples.py"))["main"](tmp_path)
    for folder in (DATA, tmp_path):
        first, second = (pd.read_csv(folder / week / "reviews.csv") for week in ("this-week", "next-week"))
        pd.testing.assert_frame_equal(first, second[: len(first)])
        assert (second[len(first) :].rating == 1).sum() >= 20
        assert spamviz.load(folder / "chinese").generated
