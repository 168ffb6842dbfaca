"""Many partitions give the result of one, whatever the files are like."""

import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import spamviz
from spamviz.cluster import pieces, survey, writing
from spamviz.cluster.job import Job
from spamviz.cluster.loading import load_partitions
from spamviz.dumps.choices import Choices
from spamviz.engine.partitioned import PartitionedEngine
from spamviz.errors import InputError
from spamviz.results.store import is_result
from tests.cluster.engines import InlinePool, assert_same, partitioned_score


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 150_000)


@pytest.fixture(scope="module")
def reviews(files):
    return pd.read_csv(files[0], dtype=str, keep_default_na=False)


def agree(files, out, labels=None, partitions=4, **reading):
    expected = spamviz.score(spamviz.load(*files, **reading), labels)
    assert_same(partitioned_score(files, out / "result", partitions, labels, **reading), expected)
    return expected


def saved(folder, **frames):
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in frames]


@pytest.mark.parametrize("partitions", [1, 7])
def test_files_with_side_files_give_the_local_result(files, local, tmp_path, partitions):
    assert_same(partitioned_score(files, tmp_path, partitions), local)


def test_a_loaded_dump_is_partitioned_and_its_tables_come_back(files, local):
    assert_same(partitioned_score(spamviz.load(*files), None), local)


def test_a_sample_of_the_files_is_enough_to_read_them_alike(files, local, tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "SAMPLE_BYTES", 200_000)
    assert_same(partitioned_score(files, tmp_path), local)


@pytest.mark.parametrize(
    "kept",
    ["reviewer product", "reviewer product rating", "product rating date text", "reviewer rating date text"],
)
def test_dumps_that_lack_roles_agree_and_get_the_same_ids(reviews, tmp_path, kept):
    agree(saved(tmp_path, reviews=reviews[kept.split()][:3000]), tmp_path)


def test_most_partitions_may_be_empty(reviews, folder, tmp_path):
    agree([*saved(tmp_path, reviews=reviews[:2]), folder / "products.csv"], tmp_path, partitions=6)


def test_copies_versions_and_repeated_ids_across_files_of_any_kind(reviews, tmp_path):
    reviews = reviews.assign(reviewer=reviews["reviewer"].mask(reviews.index % 9 == 0, "Anonymous"))
    edited = reviews[:300].assign(rating="3")
    renumbered = reviews[4000:].assign(review_id=reviews["review_id"][: len(reviews) - 4000].to_numpy())
    saved(tmp_path, first=reviews[:3000], edited=edited, narrow=renumbered.drop(columns="device"))
    pq.write_table(pa.table(reviews[2500:4000]), tmp_path / "second.parquet", row_group_size=200)
    (tmp_path / "again.csv.gz").write_bytes(gzip.compress(reviews[::7].to_csv(index=False).encode()))
    expected = agree(sorted(tmp_path.iterdir()), tmp_path)
    assert expected.reviews["review_id"].str.endswith("~2").sum() > 1000


def test_roles_of_products_and_accounts_inside_the_reviews_and_in_odd_side_files(reviews, site, tmp_path):
    products, people = site.products.to_pandas(), site.reviewers.to_pandas()
    wide = reviews.drop(columns=["device", "verified"]).merge(products[["product", "brand", "product_name"]])
    wide = wide.merge(people[["reviewer", "joined"]], how="left")
    wide.loc[5, "product_name"], wide.loc[::3, "brand"] = "Renamed", None
    found = saved(
        tmp_path,
        reviews=wide,
        products=pd.concat([products, products[:20].assign(seller="Another")]),
        reviewers=reviews[["reviewer", "device"]].drop_duplicates("reviewer"),
        purchases=reviews[["review_id", "verified"]][::2],
    )
    assert {"device", "verified", "joined", "seller"} <= set(agree(found, tmp_path).run.roles)


@pytest.mark.parametrize("of", ["few", "reviewers", "reviews", "the dump"])
def test_labels_teach_the_same(of, site, reviews, files, tmp_path):
    truth = site.review_truth.to_pandas()[["review_id", "label"]]
    accounts = site.reviewer_truth.to_pandas()[["reviewer", "label"]]
    labels = {"few": accounts[::40], "reviewers": accounts[::2], "reviews": truth[::8]}.get(of)
    if of == "the dump":
        files = saved(tmp_path, reviews=reviews.merge(truth).drop(columns="review_id")[::8])
    agree(files, tmp_path, files[0] if labels is None else labels, partitions=3)


def test_labels_that_match_nothing_are_refused(files, tmp_path):
    with pytest.raises(InputError, match="matches the dump"):
        partitioned_score(files, tmp_path, labels=pd.DataFrame({"reviewer": ["nobody"], "label": [1]}))


def test_damaged_rows_are_reported_as_load_does(reviews, tmp_path):
    odd = reviews.assign(rating=reviews["rating"].mask(reviews.index % 500 == 0, "lovely"))
    (file,) = saved(tmp_path, reviews=pd.concat([odd, odd[:10], odd[:3].assign(product="")]))
    file.write_text(file.read_text() + "too,few\n")
    _, report = load_partitions(PartitionedEngine(InlinePool(3)), [file], Choices())
    expected = spamviz.load(file).report
    assert (report.tables, report.merged, report.set_aside) == (expected.tables, 10, expected.set_aside)
    assert report.notes == expected.notes[:1]


def test_text_moves_once_and_never_by_product(reviews, tmp_path):
    moved = []
    for name, text in (("short", "ok"), ("long", "ok" + "!" * 1000)):
        engine = PartitionedEngine(InlinePool(4))
        Job.of(
            saved(tmp_path, **{name: reviews.assign(text=text)}), None, "auto", {}, tmp_path / "out"
        ).run_on(engine)
        moved.append(engine.shuffled)
    assert moved[1] - moved[0] == pytest.approx(1000 * len(reviews), rel=0.01)


def test_a_viral_product_shares_its_partition_with_few_others(reviews, tmp_path):
    viral = reviews.assign(product=reviews["product"].mask(reviews.index % 2 == 0, "viral"))
    files = saved(tmp_path, reviews=viral)
    agree(files, tmp_path)
    engine = PartitionedEngine(InlinePool(8))
    dump, _ = load_partitions(engine, files, Choices())
    sizes = [len(part) for part in engine.collect(engine.arranged(dump.keyed.reviews, "product"))]
    assert max(sizes) < 0.65 * len(viral)


def test_a_failed_run_leaves_the_earlier_one_whole_and_no_other(files, local, tmp_path, monkeypatch):
    earlier = partitioned_score(files, tmp_path / "used")
    write = writing.write_table

    def until_the_disk_is_full(table, path):
        if "details" in str(path):
            raise OSError("No space left on device")
        write(table, path)

    monkeypatch.setattr(writing, "write_table", until_the_disk_is_full)
    for name in ("used", "new"):
        with pytest.raises(OSError, match="No space"):
            partitioned_score(files, tmp_path / name, 2, false_discovery=0.001)
    assert not is_result(tmp_path / "new") and not list((tmp_path / "new").iterdir())
    assert_same(earlier, local)


def test_a_sites_decisions_and_campaign_names_apply(files, local, tmp_path):
    from spamviz.cli import main
    from spamviz.methods.scoring import study_of
    from spamviz.workspace.decisions import DecisionStore
    from spamviz.workspace.identity import recognise
    from spamviz.workspace.site_result import site_result
    from spamviz.workspace.sites import Workspace

    accounts = [*local.reviewers["reviewer"][:2], local.reviewers["reviewer"].iloc[-1]]
    decided = {"kind": ["reviewer"] * 3 + ["review"], "id": [*accounts, local.reviews["review_id"].iloc[-1]]}
    (file,) = saved(
        tmp_path, decided=pd.DataFrame(decided | {"verdict": ["genuine", "fake", "fake", "fake"]})
    )
    assert main(["decisions", "import", str(file), "--site", "shop", "--workspace", str(tmp_path / "w")]) == 0
    store = DecisionStore(Workspace(tmp_path / "w").site("shop").decisions_file)
    recognise(local.renamed({local.campaigns["campaign"][0]: "C-EARLIER"}), store)

    job = replace(Job.of(files, None, "auto", {}, tmp_path / "out"), store=store)
    found = job.run_on(PartitionedEngine(InlinePool(3)))
    assert_same(found, site_result(*study_of(spamviz.load(*files), None, "auto", {}), store))
    assert np.sum(found.reviewers["flag_basis"] == "decision") >= 3
    assert "C-EARLIER" in set(found.reviews["campaign"])
