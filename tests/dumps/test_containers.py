import gzip
import io
import json
import subprocess
import sys
import tarfile
import zipfile

import pytest
import xlsxwriter

import spamviz
from spamviz.dumps import limits

HEADER = "reviewer,product,rating,text\n"
ROWS = [f"u{i},p{i % 3},{i % 5 + 1},fine number {i}\n" for i in range(300)]
CSV = HEADER + "".join(ROWS)
RECORDS = [{"author": f"u{i}", "rating": i + 2, "text": f"words {i}"} for i in range(3)]


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def texts(dump):
    return set(dump.reviews["text"].to_pylist())


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("places", [(5,), (250,), (5, 9), (250, 251), (250, 290)])
def test_a_stray_quote_swallows_no_other_row(write, separator, places):
    rows = [row.replace("fine", '"fine') if i in places else row for i, row in enumerate(ROWS)]
    dump = spamviz.load(write("r.csv", (HEADER + "".join(rows)).replace(",", separator)))
    assert (len(dump), dump.report.set_aside) == (300, {})


def test_quotes_after_a_backslash_are_read(write):
    dump = spamviz.load(write("r.csv", HEADER + 'a,p,5,"the \\"best\\", really"\nb,p,4,"plain"\n'))
    assert texts(dump) == {'the "best", really', "plain"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_far_into_a_plain_file_are_read(write, encoding):
    words = "Très déçu, la qualité n’était pas à la hauteur"
    dump = spamviz.load(write("r.csv", CSV + "".join(ROWS) * 40 + f'z,p,1,"{words}"\n', encoding))
    assert words in texts(dump)


@pytest.mark.parametrize(
    ("document", "products"),
    [
        ({"status": "ok", "data": {"reviews": RECORDS}}, ["r"]),
        ([RECORDS[:1], RECORDS[1:]], ["r"]),
        ({"feed": {"link": [{"rel": "self"}], "entry": RECORDS}}, ["r"]),
        (
            [
                {"placeId": "x", "rating": 4.1, "reviews": RECORDS[:2]},
                {"placeId": "y", "reviews": RECORDS[2:]},
            ],
            ["x", "y"],
        ),
        ({"id": "request", "data": [[{"name": "Cafe", "reviews_data": RECORDS}]]}, ["Cafe"]),
        ({"total": 3, "good": RECORDS[:1], "bad": RECORDS[1:]}, ["r"]),
        ({"B01": RECORDS[:1], "B02": RECORDS[1:]}, ["B01", "B02"]),
        ({f"r{i}": record for i, record in enumerate(RECORDS)}, ["r"]),
        ({key: {str(i): record[key] for i, record in enumerate(RECORDS)} for key in RECORDS[0]}, ["r"]),
        ({"columns": list(RECORDS[0]), "data": [list(record.values()) for record in RECORDS]}, ["r"]),
        ([record | {"comments": [{"author": "shop", "text": "thanks"}]} for record in RECORDS], ["r"]),
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_reviews_are_found_inside_json(write, document, products, indent):
    dump = spamviz.load(write("r.json", json.dumps(document, indent=indent)))
    assert (texts(dump), dump.rating.sum()) == ({"words 0", "words 1", "words 2"}, 9)
    assert sorted(dump.product_ids.to_pylist()) == products


@pytest.mark.parametrize("wrapping", ["```json\n{}\n```\n", "// exported today\n{}"])
def test_json_pasted_with_a_fence_or_a_comment_is_still_json(write, wrapping):
    for body in (json.dumps(RECORDS), "\n".join(map(json.dumps, RECORDS))):
        assert spamviz.load(write("r.txt", wrapping.format(body))).rating.sum() == 9


def test_a_broken_json_line_is_set_aside_and_long_numbers_stay_exact(write):
    lines = [
        '{"user_id": 112786919104429214180, "asin": 1e3, "text": "\\ud83d"}',
        '{"user_id": 2, "as',
        "{'user_id': 3, 'asin': 'b'}",
    ]
    dump = spamviz.load(write("r.jsonl", "\n".join(lines)))
    assert set(dump.reviewer_ids.to_pylist()) == {"112786919104429214180", "3"}
    assert set(dump.product_ids.to_pylist()) == {"1e3", "b"}
    assert dump.report.rejected["row"].to_pylist() == [lines[1]]


def test_an_archives_names_never_reach_the_disk(write, tmp_path):
    outside = tmp_path / "outside.csv"
    dump = spamviz.load(
        write("in/x.zip", zipped({"../outside.csv": CSV, str(outside): CSV, "README.md": "# Hi"}))
    )
    assert (len(dump), dump.report.merged, outside.exists()) == (300, 300, False)


def test_a_link_in_an_archive_is_not_followed(write, tmp_path):
    link = tarfile.TarInfo("reviews.csv")
    link.type, link.linkname = tarfile.SYMTYPE, str(write("private.csv", CSV))
    with tarfile.open(tmp_path / "x.tar.gz", "w:gz") as archive:
        archive.addfile(link)
    with pytest.raises(spamviz.InputError, match="empty archive"):
        spamviz.load(tmp_path / "x.tar.gz")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\n", "empty"),
        (b"[]", "no reviews"),
        (b"\x89PNG\r\n\x1a\n" + bytes(99), "a picture"),
        (b"%PDF-1.7\n" + bytes(range(256)), "not a table"),
        (b"<!DOCTYPE html><p>Sign in", "web page"),
        (b"colour,weight\nred,12.5\nblue,80.25\n", "no usable columns"),
        (b"Dear all,\nsee you soon.\n", "no usable columns"),
        (gzip.compress(CSV.encode())[:-40], "cut short"),
        (zipped({"r.csv": CSV})[:-40], "damaged"),
        (b"PAR1 no", "Parquet"),
        (b"SQLite format 3\0" + bytes(200), "SQLite"),
        (b'[{"user": "a",\n "x": }]', "line 2"),
        (b"\xd0\xcf\x11\xe0" * 200, "workbook"),
        (zipped({"xl/workbook.xml": "<"}), "workbook"),
        (b"PK\3\4" + zipped({"xl/workbook.xml": CSV}).replace(b"PK\3\4", b"PK\0\0"), "workbook"),
        (b'{"error": "rate limited"}', "no usable columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_message_that_names_it_and_the_cause(write, content, message):
    with pytest.raises(spamviz.InputError, match=rf"export\.csv.*{message}"):
        spamviz.load(write("export.csv", content))


UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
import spamviz
for path in sys.argv[1:]:
    try:
        print(spamviz.load(path))
    except spamviz.InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(write, tmp_path):
    nested = CSV.encode()
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        nested = zipped({"inner": nested})
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["reviewer", "product"])
        sheet.write(1_048_575, 16_383, "x")
    paths = [
        write("huge.csv.gz", gzip.compress(bytes(2**24)) * 600),
        write("nested.zip", nested),
        write("deep.json", "[" * 200_000),
        write("deep.jsonl", '{"a":' * 100 + "1" + "}" * 100),
        write("cell.csv", CSV + "a,b,5," + "x" * (limits.CELL_BYTES + 1)),
        write("line.csv", "x," * limits.LINE_BYTES),
        write("cell.jsonl", json.dumps(RECORDS[0] | {"text": "x" * (limits.CELL_BYTES + 1)})),
        write(
            "cell.txt", "product/productId: B\nreview/userId: A\nreview/text: x\n" + "more words\n" * 10**6
        ),
        write("wide.csv", "a," * 50_000 + "\n" + "1," * 50_000),
        write("wide.jsonl", "\n".join(json.dumps({f"k{i}": 1}) for i in range(50_000))),
        tmp_path / "far.xlsx",
    ]
    run = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *paths], capture_output=True, text=True, check=True
    )
    assert [line.replace("/", " ").split()[0] for line in run.stdout.splitlines() if "limit" in line] == [
        path.name for path in paths
    ]


@pytest.mark.parametrize("stray", ["5", "null", '{"reviewer": "cut', '{"rating": 1},{"rating": 2}'])
def test_a_stray_line_among_json_lines_is_accounted_for(write, stray):
    lines = [json.dumps({"reviewer": f"u{i}", "product": "p", "rating": 5}) for i in range(8)]
    dump = spamviz.load(write("a.jsonl", "\n".join([*lines[:6], stray, *lines[6:]])))
    assert (len(dump), dump.report.rejected["row"].to_pylist()) == (8, [stray])


def test_google_plays_api_gives_the_review_and_not_the_reply(write):
    def review(stars):
        own = {"text": f"Review {stars}", "starRating": stars, "lastModified": {"seconds": "1700000000"}}
        reply = {"developerComment": {"text": "Thanks", "lastModified": {"seconds": "1800000000"}}}
        comments = [{"userComment": own}, reply][: 1 + stars % 2]
        return {"reviewId": f"r{stars}", "authorName": f"a{stars}", "comments": comments}

    dump = spamviz.load(write("app.json", json.dumps({"reviews": [*map(review, range(1, 6))]})))
    reviews = dump.reviews.to_pandas().sort_values("rating")
    assert reviews["text"].tolist() == [f"Review {stars}" for stars in range(1, 6)]
    assert (reviews["rating"].tolist(), set(reviews["date"].dt.year)) == ([1, 2, 3, 4, 5], {2023})
