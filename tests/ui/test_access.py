import pytest
from starlette.requests import HTTPConnection

from spamviz.ui import access

AUTH = {"client_id": "spamviz"}
LISTED = {"allowed": ["listed@example.com"]}


def refusal(monkeypatch, address, secrets=None, client="127.0.0.1", host="localhost:8501"):
    """No socket is opened: the request is only described."""
    monkeypatch.setattr(access.st, "get_option", lambda _: address)
    monkeypatch.setattr(access, "_secrets", lambda section: (secrets or {}).get(section, {}))
    scope = {"type": "http", "path": "/", "client": (client, 1), "headers": [(b"host", host.encode())]}
    return access.refusal(HTTPConnection(scope))


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1:8501", "[::1]:8501", "LOCALHOST:1"])
def test_loopback_names_are_served(monkeypatch, host):
    assert refusal(monkeypatch, "127.0.0.1", host=host) is None


@pytest.mark.parametrize("host", ["", "[", "127.0.0.1.example", "192.0.2.1"])
def test_other_and_malformed_names_are_refused(monkeypatch, host):
    assert refusal(monkeypatch, "127.0.0.1", host=host) == access.CLOSED


@pytest.mark.parametrize("address", [None, "", "0.0.0.0", "::", "192.0.2.1"])
def test_a_server_on_another_address_serves_not_even_this_machine(monkeypatch, address):
    assert refusal(monkeypatch, address) == access.CLOSED


def test_a_remote_client_that_names_localhost_is_refused(monkeypatch):
    assert refusal(monkeypatch, "127.0.0.1", client="192.0.2.1") == access.CLOSED


def test_another_address_needs_both_a_provider_and_a_list(monkeypatch):
    assert refusal(monkeypatch, "0.0.0.0", {"auth": AUTH}) == access.CLOSED
    assert refusal(monkeypatch, "0.0.0.0", {"auth": AUTH, "spamviz": {"allowed": [""]}}) == access.CLOSED
    assert refusal(monkeypatch, "0.0.0.0", {"spamviz": LISTED}) == access.HALF_SET
    assert refusal(monkeypatch, "0.0.0.0", {"auth": AUTH, "spamviz": LISTED}) is None
    assert refusal(monkeypatch, "0.0.0.0", {"auth": {"work": AUTH}, "spamviz": LISTED}) is None
