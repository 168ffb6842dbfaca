import pytest

from spamviz.geo.gazetteer import UNKNOWN_CITY, find_cities, gazetteer
from spamviz.geo.sphere import vectors_of


def found(*names):
    cities = gazetteer()
    rows, _ = find_cities(names)
    return [None if row == UNKNOWN_CITY else (cities.name[row], cities.country[row]) for row in rows]


@pytest.mark.parametrize(
    ("name", "city"),
    [
        ("new york", ("New York City", "US")),
        ("München", ("Munich", "DE")),
        ("北京市", ("Beijing", "CN")),
        ("Sao Paulo, SP, Brazil", ("São Paulo", "BR")),
        ("Saint Louis, MO 63101", ("St. Louis", "US")),
        ("Paris", ("Paris", "FR")),
        ("Paris TX", ("Paris", "US")),
        ("London, ON", ("London", "CA")),
        ("London, Somewhere", None),
        ("Paris, Japan", None),
        ("", None),
    ],
)
def test_a_city_is_found_as_people_write_it_and_never_against_its_region(name, city):
    assert found(name) == [city]


def test_namesakes_are_taken_from_the_country_of_the_other_cities_and_marked_as_guesses():
    assert found("Birmingham") == [("Birmingham", "GB")]
    assert found("Birmingham", "Chicago", "Denver", "Seattle")[0] == ("Birmingham", "US")
    assert find_cities(["Springfield", "Chicago"])[1].tolist() == [True, False]


def test_a_position_is_named_after_the_city_and_not_its_district():
    assert gazetteer().name_near(vectors_of(41.89, -87.63)) == "Chicago"
    assert gazetteer().name_near(vectors_of(-40.0, -130.0)) is None
