"""The geocoder talks only to a stand-in on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from geopy.extra.rate_limiter import RateLimiter

import spamviz
from spamviz.cli import main
from spamviz.geo.geocoding import Service

KNOWN = {"1 Main St, Albany": (42.65, -73.75), "2 Elm & Oak, Albany": (42.66, -73.76)}
REVIEWS = """reviewer,product,date,address,city,latitude,longitude
ann,a,2020-01-01,1 Main St,Albany,,
ann,b,2020-01-02,"2 Elm & Oak, Albany",Albany,0,0
ann,c,2020-01-03,9 Lost Rd,Albany,,
ann,d,2020-01-04,1 Main St,Albany,,
ann,e,2020-01-05,5 Known Ave,Albany,42.7,-73.8
"""


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        address = parse_qs(url.query)["q"][0]
        self.server.asked.append(address)
        at = [KNOWN[address]] if address in KNOWN else []
        if url.path == "/search":
            body = [{"lat": north, "lon": east, "display_name": address} for north, east in at]
        else:
            body = {"features": [{"geometry": {"coordinates": p[::-1]}, "properties": {}} for p in at]}
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def service(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.asked, server.statuses = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def geocode(service, tmp_path):
    (tmp_path / "reviews.csv").write_text(REVIEWS)

    def run(name="nominatim", rate=("--per-second", "1000")):
        url, files = f"http://127.0.0.1:{service.server_port}", [str(tmp_path / "reviews.csv")]
        outputs = ["--cache", str(tmp_path / "cache"), "--out", str(tmp_path / "places.csv")]
        return main(["geocode", *files, "--service", name, "--url", url, *rate, *outputs])

    return run


@pytest.mark.parametrize("name", ["nominatim", "photon"])
def test_each_missing_address_is_asked_once_and_the_side_file_locates_the_shops(
    geocode, service, tmp_path, name
):
    assert geocode(name) == geocode(name) == 0
    assert service.asked == [*KNOWN, "9 Lost Rd, Albany"]
    written = pd.read_csv(tmp_path / "places.csv").set_index("product")["latitude"]
    assert written.to_dict() == {"a": 42.65, "b": 42.66, "d": 42.65}
    notes = spamviz.radius_tracks(spamviz.load(tmp_path / "reviews.csv", tmp_path / "places.csv")).attrs[
        "notes"
    ]
    assert "Placed in the middle of their city, for lack of coordinates: 1 shop, 1 review." in notes


def test_a_refusal_stops_the_run_at_once_and_the_next_run_goes_on(geocode, service, tmp_path, capsys):
    service.statuses = [200, 429]
    assert geocode() == 2
    assert "after 1 of 3" in capsys.readouterr().err
    assert len(service.asked) == 2
    assert not (tmp_path / "places.csv").exists()
    assert geocode() == 0
    assert service.asked[2:] == ["2 Elm & Oak, Albany", "9 Lost Rd, Albany"]


def test_a_passing_outage_is_tried_again(geocode, service):
    service.statuses = [503]
    assert geocode() == 0
    assert service.asked[:2] == ["1 Main St, Albany"] * 2


def test_requests_are_a_second_apart_by_default(geocode, monkeypatch):
    waits = []
    monkeypatch.setattr(RateLimiter, "_clock", lambda _: sum(waits))
    monkeypatch.setattr(RateLimiter, "_sleep", lambda _, seconds: waits.append(seconds))
    assert geocode(rate=()) == 0
    assert waits == [1, 1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"per_second": 5}, "at most 1 request"),
        ({"per_second": 0}, "above 0"),
        ({"url": "localhost"}, "--url"),
    ],
)
def test_a_service_is_checked_when_it_is_named_before_anything_could_be_sent(options, cause):
    with pytest.raises(spamviz.InputError, match=cause):
        Service("nominatim", **options)
