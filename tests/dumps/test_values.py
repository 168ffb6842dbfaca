from datetime import datetime

import pandas as pd
import pyarrow as pa
import pytest

import spamviz
from spamviz.dumps.cells import TEXT, is_placeholder
from spamviz.dumps.dates import read_dates


def column(*cells):
    return pa.chunked_array([cells], TEXT)


def stars(cells, **choices):
    frame = pd.DataFrame({"reviewer": [f"u{i}" for i in range(len(cells))], "product": "p", "rating": cells})
    dump = spamviz.load(frame, **choices)
    by_name = dict(
        zip(
            dump.reviewer_ids.take(dump.reviewer).to_pylist(), dump.reviews["rating"].to_pylist(), strict=True
        )
    )
    return [by_name[name] for name in frame["reviewer"]]


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-15",
        "2024/3/15",
        "15/03/2024",
        "3/15/24",
        "15.03.2024",
        "20240315",
        "15 Mar 2024",
        "15-Mar-24",
        "March 15th, 2024",
        "03 15, 2024",
        "2024年3月15日",
        "2024. 3. 15.",
        "１５/０３/２０２４",
        "45366",
        "1710460800",
        "1710460800000",
        "1.7104608e9",
        '"2024-03-15"',
        "Reviewed in Japan on March 15, 2024",
        "Friday, 15 March 2024",
        "Rezension aus Deutschland vom 15. März 2024",
        "Commenté en France le 15 mars 2024",
        "15 de marzo de 2024",
        "2024年3月15日に日本でレビュー済み",
        "/Date(1710460800000)/",
    ],
)
def test_a_day_is_read_in_its_usual_spellings(spelling):
    assert read_dates(column(spelling, None), "date", "file").to_pylist() == [datetime(2024, 3, 15), None]


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-15T22:30:00Z",
        "2024-03-16T04:00:00+05:30",
        "2024-03-15 17:30:00 -0500",
        "2024-03-15 22:30:00 UTC",
        "3/15/2024 10:30 PM",
        "Fri Mar 15 22:30:00 +0000 2024",
        "Fri, 15 Mar 2024 22:30:00 GMT",
        "45366.9375",
        "March 15, 2024 at 3:30 p.m. PDT",
        "2024/3/15 下午10:30",
        "2024-03-15T22:30:00.000000Z",
        "20240315223000",
        "Sat Mar 16 2024 06:30:00 GMT+0800 (China Standard Time)",
        "15/Mar/2024:22:30:00 +0000",
    ],
)
def test_a_time_is_read_as_utc_alone_and_among_other_spellings(spelling):
    for cells in ([spelling], [spelling, "1 May 2020"]):
        assert read_dates(column(*cells), "date", "file")[0].as_py() == datetime(2024, 3, 15, 22, 30)


@pytest.mark.parametrize(
    "cell", ["2 months ago", "March 2024", "2024", "0", "1970-01-01", "0001-01-01", "31/02/2024"]
)
def test_what_is_no_exact_day_is_missing(cell):
    assert read_dates(column(cell, "2024-01-02"), "date", "file").to_pylist() == [None, datetime(2024, 1, 2)]


def test_one_telling_date_settles_the_order_and_none_means_a_question():
    assert read_dates(column("03/04/2024", "13/04/2024"), "d", "f")[0].as_py() == datetime(2024, 4, 3)
    assert read_dates(column("03/04/2024", "04/13/2024"), "d", "f")[0].as_py() == datetime(2024, 3, 4)
    assert read_dates(column("03/04/2024"), "d", "f", "month-first")[0].as_py() == datetime(2024, 3, 4)
    for cells in (["03/04/2024"], ["13/04/2024", "04/13/2024"]):
        with pytest.raises(spamviz.InputError, match="--day-first or --month-first"):
            read_dates(column(*cells), "d", "f")
    with pytest.raises(spamviz.InputError, match="can't be month first"):
        read_dates(column("13/04/2024"), "d", "f", "month-first")


@pytest.mark.parametrize(
    "cell",
    [
        "4",
        "4,0",
        "4.0 out of 5 stars",
        "4,0 von 5 Sternen",
        "Rated 4 out of 5",
        "8/10",
        "80%",
        "★★★★☆",
        "4 stars",
        "FOUR",
        "4星",
        "5つ星のうち4.0",
        "bubble_40",
        "４",
        "4.0 颗星，最多 5 颗星",
        "star4",
    ],
)
def test_a_rating_is_read_in_its_usual_spellings(cell):
    assert stars([cell]) == [4]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([10, 8, 1], [5, 4, 1]),
        ([100, 60, 20], [5, 3, 1]),
        ([50, 40, 10], [5, 4, 1]),
        ([1, 0], [5, 1]),
        ([1, -1], [5, 1]),
        ([True, False], [5, 1]),
        (["up", "down"], [5, 1]),
        ([1, 1], [1, 1]),
        ([5, 0, 0.5], [5, None, 1]),
        (["好评", "中评", "差评"], [5, 3, 1]),
        ([1, 0, -1], [5, 3, 1]),
        ([4] * 30 + [55], [4] * 30 + [None]),
    ],
)
def test_other_scales_are_put_on_one_to_five(cells, expected):
    assert stars(cells) == expected


def test_an_unclear_scale_is_asked_about():
    cells = [4] * 18 + [6, 7]
    with pytest.raises(spamviz.InputError, match="--scale 5 or --scale 10"):
        stars(cells)
    assert stars(cells, scale=10)[-2:] == [3, 3.5]


def test_placeholders_are_nobody_and_names_like_them_are_somebody():
    nobody = [
        "Amazon Customer",
        "Amazon Kunde",
        "Client d'Amazon",
        "Cliente de Amazon",
        "Amazon カスタマー",
        "亚马逊买家",
        "A Google user",
        "Ein Google-Nutzer",
        "Un utilisateur de Google",
        "j***5",
        "J*** D***",
        "张*三",
        "匿名用户",
        "[deleted]",
        "Kindle Customer",
        "null",
        "A TripAdvisor Member",
        "Verified Buyer",
    ]
    somebody = ["NA", "Nan", "Amazon Annie", "guest42", "Anonymous Rex", "007", "user_1", "**bold**", "=2*3"]
    assert is_placeholder(column(*nobody, *somebody)).to_pylist() == [True] * len(nobody) + [False] * len(
        somebody
    )


def test_a_dataframes_ids_lose_no_digit_and_gain_no_point():
    frame = pd.DataFrame(
        {"reviewer": [7.0, None, 12345678901.0], "product": [2**63 + 1, 2**70, "x"], "rating": 5}
    )
    dump = spamviz.load(frame)
    assert set(dump.reviewer_ids.to_pylist()) == {"7", "12345678901"}
    assert set(dump.product_ids.to_pylist()) == {str(2**63 + 1), str(2**70), "x"}
