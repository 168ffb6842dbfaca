from collections import Counter
from math import atan2, cos, degrees, hypot, radians, sin

import numpy as np
import pandas as pd
import pytest
from geopy.distance import great_circle
from hypothesis import given, settings
from hypothesis import strategies as st

import spamviz
from spamviz.cli import main
from spamviz.geo.radius import tracks
from spamviz.study import Study

NEW_YORK, LOS_ANGELES = (40.75, -73.99), (34.05, -118.24)
CITIES = {"New York": NEW_YORK, "Taveuni": (-16.8, 180), "Pole": (89.7, 10), "Quito": (0, -78.5)}


def km(one, other):
    return great_circle(one, other, radius=6371).km


def naive_radii(table):
    radii = []
    for _, track in table.sort_values(["date", "product"]).groupby("reviewer"):
        home = Counter(track["city"]).most_common(1)[0][0]  # of equals, the first seen
        shops = track[track["city"] == home].drop_duplicates("product")
        angles = [(radians(shop.latitude), radians(shop.longitude)) for shop in shops.itertuples()]
        x, y = (sum(cos(north) * f(east) for north, east in angles) for f in (cos, sin))
        z = sum(sin(north) for north, _ in angles)
        centre = degrees(atan2(z, hypot(x, y))), degrees(atan2(y, x))
        radii += [(r.reviewer, r.product, km(centre, (r.latitude, r.longitude))) for r in track.itertuples()]
    return radii


@settings(max_examples=12)
@given(seed=st.integers(0, 10_000), named=st.booleans())
def test_radii_match_a_naive_reading_across_the_date_line_and_near_the_pole(seed, named):
    random = np.random.default_rng(seed)
    shops = pd.DataFrame(
        [
            (f"{random.integers(1000)}-{city}-{n}", city, north + random.uniform(-0.1, 0.1),
             (east + random.uniform(-0.1, 0.1) * (200 if city == "Pole" else 1) + 180) % 360 - 180)
            for city, (north, east) in CITIES.items() for n in range(4)
        ],
        columns=["product", "city", "latitude", "longitude"],
    )  # fmt: skip
    table = shops.sample(70, replace=True, random_state=seed).assign(
        reviewer=random.choice(list("abcdefgh"), 70),
        date=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(6, size=70), "D"),
    )
    table = table.drop_duplicates()
    found = spamviz.radius_tracks(spamviz.load(table if named else table.drop(columns="city")))
    found, expected = found.sort_values("reviewer", kind="stable"), naive_radii(table)
    assert list(zip(found["reviewer"], found["product"], strict=True)) == [row[:2] for row in expected]
    assert found["radius_km"].tolist() == pytest.approx([row[2] for row in expected], abs=1e-5)


def test_shops_around_the_pole_have_their_centre_on_it(visits):
    dump = visits([("ann", f"s{east}", 89.9, east) for east in (0, 90, 180, -90)])
    assert spamviz.radius_tracks(dump)["radius_km"].tolist() == pytest.approx([km((90, 0), (89.9, 0))] * 4)


def test_a_tie_goes_to_the_city_reviewed_first(visits):
    dump = visits([("ann", "la", *LOS_ANGELES), ("ann", "ny", *NEW_YORK)])
    assert spamviz.radius_tracks(dump)["radius_km"].tolist() == pytest.approx(
        [0, km(NEW_YORK, LOS_ANGELES)], abs=1e-6
    )


def test_two_cities_with_one_name_stay_apart(visits):
    oregon, maine = (45.52, -122.68), (43.66, -70.26)
    dump = visits([("ann", "a", *oregon), ("ann", "a", *oregon), ("ann", "b", *maine)], city="Portland")
    assert spamviz.radius_tracks(dump)["radius_km"].tolist() == pytest.approx(
        [0, 0, km(oregon, maine)], abs=1e-6
    )


def test_a_city_is_one_however_it_is_typed_or_if_it_is_left_blank(visits):
    rows = [("ann", f"la{n}", *LOS_ANGELES) for n in range(2)] + [
        ("ann", f"ny{n}", *NEW_YORK) for n in range(3)
    ]
    dump = visits(rows, city=["Los Angeles", "Los Angeles", "New York", " NEW  YORK", None])
    assert spamviz.radius_tracks(dump)["radius_km"].tolist()[2:] == pytest.approx([0, 0, 0], abs=1e-6)


def test_zero_and_impossible_coordinates_are_missing_and_reported(visits):
    places = {"zero": (0, 0), "north": (95, 10), "east": (10, 200), "blank": (None, None), "equator": (0, 9)}
    found = spamviz.radius_tracks(visits([("ann", shop, *at) for shop, at in places.items()]))
    assert found["product"].tolist() == ["equator"]
    assert found.attrs["notes"] == [
        "Coordinates of 0,0, which count as missing: 1 shop, 1 review.",
        "Impossible coordinates, which count as missing: 2 shops, 2 reviews.",
        "Left out, with no place: 4 shops, 4 reviews.",
    ]


def test_a_brand_with_branches_is_where_each_review_says(visits):
    dump = visits([("ann", "chain", *NEW_YORK), ("ann", "chain", *NEW_YORK), ("ann", "chain", *LOS_ANGELES)])
    assert spamviz.radius_tracks(dump)["radius_km"].iloc[2] == pytest.approx(km(NEW_YORK, LOS_ANGELES))


def test_a_city_name_stands_in_for_coordinates_and_a_side_file_tells_namesakes_apart():
    reviews = pd.DataFrame(
        {"reviewer": "ann", "product": list("abcd"), "date": pd.date_range("2020", periods=4)}
    )
    shops = pd.DataFrame(
        {
            "product": list("abcd"),
            "city": ["Portland", "NYC", "New York", "Qqq"],
            "state": ["ME", "NY", None, "NY"],
        }
    )
    found = spamviz.radius_tracks(spamviz.load(reviews, shops))
    assert found["radius_km"].tolist() == pytest.approx([450, 0, 0], abs=10)
    assert any("not in the gazetteer" in note for note in found.attrs["notes"])


def test_anonymous_reviews_have_no_radius(visits):
    dump = visits([("ann", "a", *NEW_YORK), (None, "b", *LOS_ANGELES)])
    assert spamviz.radius_tracks(dump)["reviewer"].tolist() == ["ann"]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({}, "no latitude and longitude"),
        ({"address": "1 Main St"}, "spamviz geocode"),
        ({"latitude": 0.0, "longitude": 0.0}, "0,0"),
    ],
)
def test_a_dump_with_no_places_is_told_why(columns, cause):
    dump = spamviz.load(pd.DataFrame({"reviewer": ["ann", "bob"], "product": "a", "rating": 5, **columns}))
    with pytest.raises(spamviz.InputError, match=cause):
        spamviz.radius_tracks(dump)


def test_the_command_writes_the_radii_and_reports_what_is_missing(tmp_path, capsys):
    source, out = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text(
        "reviewer,product,date,latitude,longitude\n"
        "ann,a,2020-01-01,10,179.9\nann,b,2020-01-02,10,-179.9\nann,c,2020-01-03,0,0\n"
    )
    assert main(["radius", str(source), "--out", str(out)]) == 0
    written = pd.read_csv(out)
    assert list(written) == ["reviewer", "product", "date", "radius_km"]
    assert written["radius_km"].tolist() == pytest.approx([km((10, 179.9), (10, 180))] * 2, abs=1e-3)
    assert "0,0" in capsys.readouterr().err


def test_every_gowalla_user_has_a_track_with_a_centre_in_new_york(real_data):
    dump = spamviz.load(real_data / "gowalla-nyc" / "checkins.csv.gz")
    found = Study(dump).get(tracks)
    assert (found.sizes > 0).sum() == 7_115
    assert max(km(found.centre(code), NEW_YORK) for code in range(dump.reviewer_count)) < 60
