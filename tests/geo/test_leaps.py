import pandas as pd
import pytest

from spamviz.geo.leaps import has_clock_times, hops, leap_counts, leaps, looks_like_visits
from spamviz.geo.radius import tracks
from spamviz.study import Study

NEW_YORK, MIAMI, LOS_ANGELES = ("ny", 40.75, -73.99), ("mi", 25.77, -80.19), ("la", 34.05, -118.24)


@pytest.mark.parametrize(
    ("arrival", "time", "impossible"),
    [
        (MIAMI, "2020-01-01 09:20", True),
        (MIAMI, "2020-01-01 13:00", False),
        (LOS_ANGELES, "2020-01-01 11:40", False),  # a real flight, by the clocks on the ground
        (("next door", 40.76, -73.98), "2020-01-01 09:00", False),
    ],
)
def test_a_move_is_impossible_only_beyond_an_airliner(visits, arrival, time, impossible):
    study = Study(
        visits([("ann", *NEW_YORK), ("ann", *arrival)], date=pd.to_datetime(["2020-01-01 09:00", time]))
    )
    assert study.get(leaps).tolist() == [False, impossible]
    assert study.get(leap_counts).tolist() == [impossible]


def test_no_move_runs_between_two_accounts_or_from_a_bare_day(visits):
    rows = [("ann", *NEW_YORK), ("bob", *MIAMI), ("cy", *NEW_YORK), ("cy", *MIAMI)]
    dates = pd.to_datetime(["2020-01-01 09:00", "2020-01-01 09:00", "2020-01-01 00:00", "2020-01-01 00:00"])
    assert not Study(visits(rows, date=dates)).get(leaps).any()


def test_days_in_another_time_zone_are_no_clock_times_and_reviews_are_no_visits(visits):
    rows = [("ann", *NEW_YORK)] * 4
    assert not Study(visits(rows, date=pd.date_range("2020-01-01 05:00", periods=4))).get(has_clock_times)
    assert Study(visits(rows, date=pd.date_range("2020-01-01", periods=4, freq="7h"))).get(has_clock_times)
    assert looks_like_visits(visits(rows))
    assert not looks_like_visits(visits(rows, rating=5))


def test_a_hop_has_its_distance_and_minutes(visits):
    dates = pd.to_datetime(["2020-01-01 09:00", "2020-01-01 09:20"])
    hop = hops(Study(visits([("ann", *NEW_YORK), ("ann", *MIAMI)], date=dates)).get(tracks).of(0)).iloc[1]
    assert (hop["from"], hop["to"], hop["minutes"], hop["km"]) == ("ny", "mi", 20, pytest.approx(1760, abs=5))
