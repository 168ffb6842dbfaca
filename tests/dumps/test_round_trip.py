"""One dump, written in random layouts with the standard library's writers, reads back the same."""

import csv
import gzip
import io
import json
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pandas as pd
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import spamviz

NAMES = {
    "reviewer": ["reviewer", "user_id", "Customer ID", "reviewerID", "用户ID", "author.id"],
    "product": ["product", "asin", "SKU", "business_id", "商品编号", "product.id"],
    "rating": ["rating", "Stars", "overall", "review_score", "评分"],
    "date": ["date", "created_at", "Review Date", "timestamp", "评论时间"],
    "text": ["text", "body", "reviewText", "Comment", "评论内容"],
}
RATINGS = [
    str,
    "{}.0".format,
    "{},0".format,
    "{}.0 out of 5 stars".format,
    lambda stars: f"{2 * stars}/10",
    lambda stars: 2 * stars,
    lambda stars: 20 * stars,
    lambda stars: "★" * stars,
    int,
]
DATES = [
    datetime.isoformat,
    lambda time: time.astimezone(timezone(timedelta(hours=-7, minutes=-30))).isoformat(),
    lambda time: int(time.timestamp()),
    lambda time: int(time.timestamp()) * 1000,
    *(
        lambda time, form=form: time.strftime(form)
        for form in (
            "%d/%m/%Y %H:%M:%S",
            "%m/%d/%Y %I:%M:%S %p",
            "%d.%m.%Y %H:%M:%S",
            "Reviewed on %B %d, %Y at %H:%M:%S",
            "%Y年%m月%d日 %H:%M:%S",
            "%a %b %d %H:%M:%S +0000 %Y",
        )
    ),
]
ids = st.sampled_from(
    ["007", "7", "1e3", "NA", "-x", "a b", 'q"', "1034567890123456781", "1034567890123456782", "é;"]
)
times = st.integers(10**9, 17 * 10**8).map(lambda seconds: datetime.fromtimestamp(seconds, UTC))
texts = st.text("ab ,;|\"'\n\t\\é好", max_size=12).map("So {}.".format)
reviews = st.lists(st.tuples(ids, ids, st.integers(1, 5), times, texts), min_size=2, max_size=12)
# Ratings and dates that leave no doubt about their scale and their order.
ANCHORS = [
    (f"u{i}", "p", 5 - i % 2, datetime(2024, 3, 25 + i, tzinfo=UTC), "Très bien, 质量很好") for i in range(5)
]


def as_csv(header, rows, draw):
    text = io.StringIO()
    separator = draw(st.sampled_from(",;\t|"))
    writer = csv.writer(
        text,
        delimiter=separator,
        lineterminator=draw(st.sampled_from(["\n", "\r\n"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    )
    writer.writerows([*draw(st.sampled_from([[], [["Export of reviews"], []]])), header, *rows])
    return text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


def as_json(header, rows, draw):
    records = [{} for _ in rows]
    for record, row in zip(records, rows, strict=True):
        for name, cell in zip(header, row, strict=True):
            outer, _, inner = name.partition(".")
            record[outer] = {inner: cell} if inner else cell
    shapes = [records], records, [{"count": len(rows), "results": records}]
    indent = draw(st.sampled_from([None, 2]))
    return "\n".join(json.dumps(value, indent=indent) for value in draw(st.sampled_from(shapes))).encode()


def as_workbook(header, rows, draw):
    file, corner = io.BytesIO(), draw(st.integers(0, 2))
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for place, row in enumerate([header, *rows]):
            sheet.write_row(corner + place, corner, row)
    return file.getvalue()


def as_parquet(header, rows, _draw):
    return pd.DataFrame(rows, columns=header).to_parquet()


def as_sqlite(header, rows, _draw):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE reviews ({', '.join(f'[{name}]' for name in header)})")
        database.executemany(f"INSERT INTO reviews VALUES ({', '.join('?' * len(header))})", rows)
        return database.serialize()


def zipped(content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("export/part", content)
    return file.getvalue()


@settings(max_examples=100)
@given(reviews, st.data())
def test_a_dump_written_in_a_random_layout_reads_back_the_same(drawn, data):
    draw, rows = data.draw, [*drawn, *ANCHORS]
    columns = draw(st.permutations(range(5)))
    names = [draw(st.sampled_from(options)) for options in NAMES.values()]
    rating, date = draw(st.sampled_from(RATINGS)), draw(st.sampled_from(DATES))
    cells = [
        (who, what, rating(stars), date(when), text)
        for who, what, stars, when, text in draw(st.permutations(rows))
    ]
    write = draw(st.sampled_from([as_csv, as_csv, as_json, as_workbook, as_parquet, as_sqlite]))
    content = write(
        [names[place] for place in columns], [[row[place] for place in columns] for row in cells], draw
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export")
        path.write_bytes(draw(st.sampled_from([bytes, gzip.compress, zipped]))(content))
        dump = spamviz.load(path)

    read = zip(
        dump.reviewer_ids.take(dump.reviewer).to_pylist(),
        dump.product_ids.take(dump.product).to_pylist(),
        dump.rating,
        [time.replace(tzinfo=UTC) for time in dump.reviews["date"].to_pylist()],
        dump.reviews["text"].to_pylist(),
        strict=True,
    )
    assert sorted(read) == sorted(set(rows))
    clean = spamviz.load(pd.DataFrame(rows, columns=list(NAMES)))
    assert dump.reviews.equals(clean.reviews)
    assert dump.fingerprint == clean.fingerprint
