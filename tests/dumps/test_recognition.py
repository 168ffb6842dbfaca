"""The column names are those of real exports. The values are made up."""

import tomllib
from pathlib import Path

import pandas as pd
import pytest

import spamviz

N = 60
FIRST = ["Ann", "Bob", "Cleo", "Dev", "Eve", "Finn", "Gus", "Hana", "Ivo", "Jo"]
VALUES = {
    "person": lambda i: f"u{i % 37}",
    "name": lambda i: f"{FIRST[i % 37 % 10]} {'KLMN'[i % 37 // 10]}.",
    "email": lambda i: f"u{i % 37}@example.org",
    "profile": lambda i: f"https://example.org/people/{i % 37}",
    "guests": lambda i: i % 37 if i % 3 == 0 else 0,
    "thing": lambda i: f"B0{i % 4}",
    "title": lambda i: f"Corner Cafe {i % 4}",
    "page": lambda i: f"https://example.org/place/{i % 4}",
    "average": lambda i: (4.3, 3.9, 4.0, 4.6)[i % 4],
    "lat": lambda i: 40.7123 + i % 4,
    "stars": lambda i: (5, 4, 5, 1, 3, 5, 2)[i % 7],
    "tens": lambda i: (10, 8, 9.2, 2.5, 6, 10, 7.1)[i % 7],
    "yes": lambda i: i % 3 > 0,
    "never": lambda i: False,
    "count": lambda i: (1, 1, 2, 1, 3, 5)[i % 6],
    "day": lambda i: f"2024-0{i % 9 + 1}-{i % 28 + 1:02}",
    "seconds": lambda i: 1_700_000_000 + 90_001 * i,
    "ago": lambda i: f"{i % 9 + 2} months ago",
    "words": lambda i: f"We came back for visit number {i} and liked it.",
    "heading": lambda i: f"Visit {i}",
    "own": lambda i: f"R{i:05}",
    "link": lambda i: f"https://example.org/review/{i}",
    "ip": lambda i: f"10.0.0.{i}",
    "model": lambda i: ("a26x", "OP5913L1", "redfin")[i % 3],
    "login": lambda i: f"jo{i % 9}",
    "half": lambda i: (4.5, 4, 4, 5)[i % 4],
    "votes": lambda i: (0, 0, 1, 2)[i % 7 % 4],
    "counted": lambda i: f"2024-{10 - i % 9:02}-15T08:00:{i:02}Z",  # back from "ago"
    "word": lambda i: ("en", "de", "fr")[i % 3],
}
EXPORTS = tomllib.loads(Path(__file__).with_name("layouts.toml").read_text("utf-8"))
CHECKED = {"reviewer", "product", "rating", "date", "text", "review_id", "device", "label"}


def export(columns):
    parts = [part.strip().rsplit("=", 1) for part in columns.split(",")]
    frame = pd.DataFrame({name: map(VALUES[rest.split(":")[0]], range(N)) for name, rest in parts})
    return frame, {rest.split(":")[1]: name for name, rest in parts if ":" in rest}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gets_its_roles_in_any_order_of_columns(name, write):
    frame, roles = export(EXPORTS[name])
    for columns in (frame.columns, frame.columns[::-1]):
        dump = spamviz.load(write("export.csv", frame[columns].to_csv(index=False)))
        assert {role: name for role, name in dump.report.columns.items() if role in CHECKED} == roles
        assert len(dump) == N


def test_a_products_average_is_never_the_rating():
    dump = spamviz.load(export("reviewer=person, product=thing, rating=average")[0])
    assert "rating" not in dump.roles
    assert '"rating" was not read as the rating' in dump.report.notes[0]
    assert "rating (as given)" in dump.reviews.column_names


@pytest.mark.parametrize(
    ("column", "names_only"),
    [("author_name=name", True), ("reviewer=name", True), ("reviewer=person", False), ("email=email", False)],
)
def test_display_names_are_told_from_ids(column, names_only):
    assert spamviz.load(export(f"{column}, product=thing")[0]).names_only == names_only


def test_the_id_that_all_guests_share_is_anonymous():
    dump = spamviz.load(export("user_id=guests, product=thing, text=words")[0])
    assert "0" not in dump.reviewer_ids.to_pylist()
    assert "0" in spamviz.load(pd.DataFrame({"user_id": range(9), "product": "p"})).reviewer_ids.to_pylist()


def test_unknown_ids_are_asked_about_and_can_be_named():
    frame = export("x1=person, x2=thing, rating=stars")[0]
    with pytest.raises(spamviz.InputError, match="--column reviewer=NAME"):
        spamviz.load(frame)
    dump = spamviz.load(frame, columns={"reviewer": "X1", "product": "x2", "rating": None})
    assert (dump.reviewer_count, dump.product_count, dump.roles) == (37, 4, {"reviewer", "product"})


def test_ids_that_a_spreadsheet_rounded_are_refused_or_set_aside(write):
    rows = [f"u{i},1.03457E+18,5" for i in range(3)]
    with pytest.raises(spamviz.InputError, match="rounded"):
        spamviz.load(write("all.csv", "\n".join(["reviewer,product,rating", *rows])))
    good = [f"u{i},77,5" for i in range(9)]
    dump = spamviz.load(write("some.csv", "\n".join(["reviewer,product,rating", *rows, *good])))
    assert (len(dump), sum(dump.report.set_aside.values())) == (9, 3)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"author": "reviewer"}, "no role 'author'"),
        ({"rating": "marks"}, 'no column "marks"'),
        ({"rating": "text"}, "no rating"),
        ({"reviewer": "product", "product": "product"}, "both"),
    ],
)
def test_a_wrong_choice_of_column_is_named(columns, message):
    with pytest.raises(spamviz.InputError, match=message):
        spamviz.load(export("reviewer=person, product=thing, text=words")[0], columns=columns)


def test_a_date_counted_back_is_taken_when_it_is_named():
    frame = export("reviewer=person, product=thing, relative_date=ago, date=counted")[0]
    assert '"date" was not read as the date' in spamviz.load(frame).report.notes[0]
    assert "date" in spamviz.load(frame, columns={"date": "date"}).roles


def test_a_clock_column_gives_bare_days_their_time():
    clocks = {"3:05 PM": "15:05:00", "下午3:15": "15:15:00", "00:10:05": "00:10:05", "29:10": "00:00:00"}
    rows = [*clocks.items(), (None, "00:00:00")]
    frame = pd.DataFrame(rows, columns=["Time", "text"]).assign(product="p", Date="2024-03-01")
    reviews = spamviz.load(frame).reviews.to_pandas()
    assert reviews["date"].dt.strftime("%F %T").tolist() == ("2024-03-01 " + reviews["text"]).tolist()


def test_two_digit_years_may_lead():
    def first_day(days, **answer):
        dump = spamviz.load(pd.DataFrame({"product": "p", "date": days}), **answer)
        return f"{dump.reviews['date'].to_pandas().min():%F}"

    week = [f"24/03/{day}" for day in range(11, 18)]
    with pytest.raises(spamviz.InputError, match="--year-first or --day-first"):
        first_day(week)
    assert first_day(week, dates="year-first") == "2024-03-11"
    assert first_day(week, dates="day-first") == "2011-03-24"
    with pytest.raises(spamviz.InputError, match="--year-first"):
        first_day([*(f"24.01.{day}" for day in range(10, 22)), "24.13.20"])  # a slip settles nothing
