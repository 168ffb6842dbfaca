import json

import numpy as np
import pandas as pd
import pytest
from geopy.distance import great_circle

import spamviz
from spamviz.charts.maps import MOST_MOVES, MOST_SHOPS, shops_map, track_map
from spamviz.geo.radius import tracks
from spamviz.study import Study

CHICAGO = [(41.88, -87.63), (41.95, -87.66), (41.79, -87.6)]
COAST_TO_COAST = [(40.75, -73.99), (40.7, -73.9), (34.05, -118.24)]
DATE_LINE = [(-18.14, 178.44), (-18.1, 178.5), (-13.83, -171.76)]
POLE = [(89.9, 0), (89.9, 120), (89.9, -120)]


def drawn(positions, **options):
    table = pd.DataFrame(positions, columns=["latitude", "longitude"])
    table = table.assign(
        reviewer="ann", product=table.index.astype(str), date=pd.date_range("2000", periods=len(table))
    )
    found = Study(spamviz.load(table)).get(tracks)
    return read(track_map(found.of(0), found.centre(0), **options))


def read(deck):
    spec = json.loads(deck.to_json())
    return spec | {layer["id"]: layer["data"] for layer in spec["layers"]}


def km(one, other):
    return great_circle(one[::-1], other[::-1], radius=6371).km


@pytest.mark.parametrize(
    ("track", "city"), [(CHICAGO, "Chicago"), (COAST_TO_COAST, "Houston"), (DATE_LINE, "Apia")]
)
def test_the_offline_map_names_cities(track, city):
    assert city in [label["text"].strip() for label in drawn(track)["labels"]]


@pytest.mark.parametrize("track", [CHICAGO, COAST_TO_COAST])
def test_no_name_is_cut_by_the_edge_of_the_map(track):
    spec = drawn(track, width=480)
    view = spec["initialViewState"]
    for label in spec["labels"]:
        across = abs(label["at"][0] - view["longitude"]) * 512 * 2 ** view["zoom"] / 360
        assert abs(across - 240) > 3 * len(label["text"].strip()), label["text"]


@pytest.mark.parametrize("track", [CHICAGO, COAST_TO_COAST, DATE_LINE, POLE, CHICAGO[:1]])
def test_shops_lie_in_view_at_their_true_distances_and_the_scale_is_true(track):
    spec = drawn(track)
    view, shops = spec["initialViewState"], [shop["at"] for shop in spec["shops"]]
    assert max(abs(east - view["longitude"]) for east, _ in shops) * 512 * 2 ** view["zoom"] / 360 < 240
    assert km(shops[0], shops[-1]) == pytest.approx(km(track[0][::-1], track[-1][::-1]), abs=0.01)
    number, unit = spec["labels"][0]["text"].replace(",", "").split()
    stated = float(number) / (1000 if unit == "m" else 1)
    assert km(*spec["scale"][0]["path"][1:3]) == pytest.approx(stated, rel=0.01)


def test_rings_lie_at_their_stated_distance_from_the_centre():
    spec = drawn(DATE_LINE)
    for ring in spec["rings"]:
        stated = float(ring["tip"].replace(",", "").split()[0])
        assert [km(spec["centre"][0]["at"], at) for at in ring["path"]] == pytest.approx(
            [stated] * 91, rel=0.01
        )


def test_tiles_are_asked_for_only_when_switched_on():
    off, on = drawn(CHICAGO), drawn(CHICAGO, tiles=True, dark=True)
    assert "mapProvider" not in off
    assert "http" not in json.dumps(off)
    assert on["mapProvider"] == "carto"
    assert "dark" in on["mapStyle"]


def test_time_hides_later_reviews_and_keeps_the_view():
    early, whole = drawn(COAST_TO_COAST, upto=2), drawn(COAST_TO_COAST)
    assert (len(early["shops"]), len(early["lines"]), len(whole["lines"])) == (2, 1, 2)
    assert early["initialViewState"] == whole["initialViewState"]


def test_a_huge_track_sends_only_its_latest_part():
    spec = drawn(np.random.default_rng(0).uniform(40, 41, (3_000, 2)))
    assert (len(spec["shops"]), len(spec["lines"])) == (MOST_SHOPS, MOST_MOVES)


def test_a_shops_name_is_never_read_as_an_expression():
    spec = read(shops_map(pd.DataFrame({"latitude": [1.0], "longitude": [2.0], "name": ["@@#name"]})))
    texts = [spec["shops"][0]["tip"], *(label["text"] for label in spec["labels"])]
    assert sum("@@#name" in text for text in texts) == 2
    assert not any(text.startswith("@@") for text in texts)


def test_a_hundred_gowalla_users_from_the_least_to_the_most_active_are_mapped_in_new_york(real_data):
    found = Study(spamviz.load(real_data / "gowalla-nyc" / "checkins.csv.gz")).get(tracks)
    for code in np.argsort(found.sizes)[np.linspace(0, len(found.sizes) - 1, 100).astype(int)]:
        track = found.of(code)
        spec = read(track_map(track, found.centre(code)))
        assert len(spec["shops"]) == len(track.drop_duplicates(["product", "latitude", "longitude"]))
        assert max(km(shop["at"], [-73.99, 40.75]) for shop in spec["shops"]) < 60
