import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import spamviz
from spamviz.cli import main
from spamviz.dumps.choices import Choices
from spamviz.dumps.cleaning import clean
from spamviz.dumps.containers.reading import read_sources
from spamviz.dumps.hashing import hash_text
from spamviz.dumps.layout import layout_of
from spamviz.dumps.recognition import recognise
from spamviz.dumps.remembering import remember
from spamviz.dumps.report import Report
from spamviz.workspace.sites import Workspace

EXPORTS = Path(__file__).with_name("exports")
EXPECTED = json.loads((EXPORTS / "expected.json").read_text())


def inspect(capsys, *arguments):
    code = main(["inspect", *map(str, arguments), "--json"])
    printed = capsys.readouterr()
    return json.loads(printed.out) if code == 0 else printed.err


@pytest.mark.parametrize("name", EXPECTED)
def test_inspect_reads_each_layout_of_one_table(name, capsys):
    got, wanted = inspect(capsys, *sorted((EXPORTS / name).iterdir())), EXPECTED[name]
    if "refusal" in wanted:
        assert wanted["refusal"] in got.lower()
        return
    got["set_aside"] = sum(got["set_aside"].values())
    facts = {key: value for key, value in wanted.items() if key in got and value != "any"}
    assert {key: got[key] for key in facts} == pytest.approx(facts, abs=1e-3)
    assert set(wanted.get("has", [])) <= set(got["columns"])


@pytest.mark.parametrize(
    ("name", "reviews", "as_evidence", "roles"),
    [
        ("amazon-cn", 51_124, 51_124, {"rating", "label"}),
        ("yelp-hotels", 5_854, 5_854, {"date", "latitude", "label"}),
        ("ott-hotels", 1_600, 1_600, {"text", "label"}),
        ("gowalla-nyc", 138_951, 138_951, {"date", "longitude"}),
        ("airbnb-albany", 27_355, 27_355, {"review_id", "latitude"}),
        ("amazon-fashion", 3_108, 447, {"text", "date"}),
    ],
)
def test_public_dumps_open_with_no_options(real_data, name, reviews, as_evidence, roles):
    dump = spamviz.load(*(real_data / name).iterdir())
    assert (len(dump), len(dump.evidence)) == (reviews, as_evidence)
    assert roles | {"reviewer", "product"} <= dump.roles


def test_options_answer_the_questions(capsys):
    got = inspect(capsys, EXPORTS / "no-header", "--column", "reviewer=1", "--column", "product=2")
    assert (got["reviewers"], got["products"], got["first_date"]) == (16, 6, "2024-01-05")
    assert inspect(capsys, EXPORTS / "day-or-month", "--day-first")["reviews"] == 48


def test_every_row_is_accounted_for_and_those_set_aside_can_be_saved(write, capsys, tmp_path):
    rows = ["a,p,5", "a,p,5", "b,p,great", "c,,4", "d,q,1", "e,q", "f,q,2", "g,q,3", "Total,,20"]
    path = write("r.csv", "\n".join(["reviewer,product,rating", *rows]))
    report = spamviz.load(path).report
    assert (report.rows, report.kept, report.merged) == (len(rows), 5, 1)
    assert "'great'" in report.notes[0]
    assert Report.from_json(report.to_json()) == report
    assert main(["inspect", str(path), "--set-aside", str(tmp_path / "aside.csv")]) == 0
    assert "no product" in capsys.readouterr().out
    assert set(pd.read_csv(tmp_path / "aside.csv")["row"]) == {"c |  | 4", "e,q", "Total |  | 20"}


def test_a_site_remembers_its_mapping_for_exports_with_the_same_columns(capsys, tmp_path):
    site = Workspace(tmp_path).site("shop", create=True)
    choices = Choices({"reviewer": "1", "product": "2"}, scale="10")
    site.remember_mapping(remember({}, read_sources([EXPORTS / "no-header"]), choices))
    options = ("--site", "shop", "--workspace", tmp_path)
    assert inspect(capsys, EXPORTS / "no-header", *options)["mean_rating"] < 2.5
    assert inspect(capsys, EXPORTS / "clean", *options)["mean_rating"] == pytest.approx(3.792, abs=1e-3)


def dated(month, authors="abc"):
    return "reviewer,rating,date\n" + "".join(
        f"{who},5,2024-{month:02}-{day + 10}\n" for day, who in enumerate(authors)
    )


@pytest.mark.parametrize(
    ("files", "products"),
    [
        ({"jan.csv": dated(1), "feb.csv": dated(2)}, 1),
        ({"old.csv": dated(1), "new.csv": dated(1) + dated(2)[21:]}, 1),
        ({"app_page1.csv": dated(1), "app_page2.csv": dated(1, "xyz")}, 1),
        ({"kettle.csv": dated(1), "toaster.csv": dated(1, "xyz")}, 2),
        ({"201901.csv": dated(1), "202002.csv": dated(1, "xyz")}, 2),
        ({"a/reviews.csv": dated(1), "b/reviews.csv": dated(1, "xyz")}, 2),
        ({"a_jan.csv": dated(1), "a_feb.csv": dated(2), "b_jan.csv": dated(1, "xyz")}, 2),
    ],
)
def test_files_are_products_unless_they_follow_each_other(write, tmp_path, files, products):
    paths = [write(name, content) for name, content in files.items()]
    assert spamviz.load(*paths).product_count == spamviz.load(tmp_path).product_count == products
    assert spamviz.load(*paths, files_are="parts").product_count == 1
    assert spamviz.load(*paths, files_are="products").product_count == len(files)


def test_side_files_join_by_their_key_in_any_order():
    reviews = pd.DataFrame({"user_id": [1, 2, 3, 3], "item_id": [1, 1, 2, 3], "rating": [5, 4, 3, 2]})
    products = pd.DataFrame({"item_id": [3, 2, 1, 9], "name": list("cbaz"), "brand": "Acme", "stars": 4.2})
    products["date"] = "2019-01-01"
    people = pd.DataFrame(
        {"user_id": [1, 2, 3], "name": list("xyz"), "yelping_since": "2012-03", "fans": [7, 8, 9]}
    )
    dump = spamviz.load(people, products, reviews)
    assert dump.fingerprint == spamviz.load(reviews, products[::-1], people).fingerprint
    assert dump.fingerprint != spamviz.load(reviews, products.assign(brand="Other"), people).fingerprint
    assert dict(dump.products.to_pandas()[["product", "product_name"]].values) == {
        "1": "a",
        "2": "b",
        "3": "c",
    }
    assert dict(dump.reviewers.to_pandas()[["reviewer", "fans"]].values) == {"1": "7", "2": "8", "3": "9"}
    assert (len(dump), dump.rating.sum(), "joined" in dump.roles) == (4, 14, True)


def test_a_side_file_that_matches_nothing_is_reported():
    dump = spamviz.load(EXPORTS / "clean", pd.DataFrame({"product": ["x", "y"], "brand": "Acme"}))
    assert "brand" not in dump.roles
    assert "was not used" in dump.report.notes[0]


def test_a_review_keeps_its_id_in_the_next_export():
    frame = pd.read_csv(EXPORTS / "clean" / "reviews.csv")
    earlier, later = spamviz.load(frame[:30].assign(votes=1)), spamviz.load(frame[::-1].assign(votes=2))
    assert set(earlier.reviews["review_id"].to_pylist()) < set(later.reviews["review_id"].to_pylist())


def test_hashes_match_their_definition_and_never_change():
    def plain(text):
        raw, odd, other, top = text.encode(), 0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93, 2**64
        state = len(raw) * other % top
        for start in range(0, len(raw), 8):
            word = int.from_bytes(raw[start : start + 8], "little") * other % top
            state = (state ^ word ^ word >> 32) * odd % top
            state ^= state >> 32
        state = state * other % top
        return state ^ state >> 32

    texts = ["skipped", "", "a", "exactly8", "七个字的一句话 and more"]
    assert hash_text(pa.array(texts)[1:]).tolist() == [plain(text) for text in texts[1:]]
    one = pd.DataFrame({"reviewer": ["a"], "product": "p", "rating": 5, "date": "2024-01-02", "text": "Good"})
    assert spamviz.load(one).reviews["review_id"].to_pylist() == ["80ab63a03b8eb0f2"]


def test_cleaning_blocks_of_rows_with_one_layout_equals_cleaning_them_all():
    raw = read_sources([EXPORTS / "unicode-text"]).tables[0]
    layout = pickle.loads(pickle.dumps(layout_of(raw, recognise(raw.table, {}), Choices())))
    blocks = [clean(raw.table.slice(start, size), layout).rows for start, size in ((0, 0), (0, 1), (1, 47))]
    assert pa.concat_tables(blocks).equals(clean(raw.table, layout).rows)


def test_reviews_are_sorted_even_when_the_order_does_not_fit_in_64_bits():
    rng = np.random.default_rng(0)
    times = rng.choice(rng.integers(10**11, 4 * 10**12, 50), 9_000).astype("datetime64[ms]")
    times[::7] = np.datetime64("NaT", "ms")
    frame = pd.DataFrame(
        {"reviewer": rng.integers(1, 9_000, 9_000), "product": rng.zipf(1.1, 9_000) % 5_000, "date": times}
    )
    reviews = spamviz.load(frame).reviews
    assert reviews.equals(reviews.sort_by([(name, "ascending") for name in ("product", "date", "reviewer")]))
