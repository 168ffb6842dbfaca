from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.browser import Server, free_port
from tests.browser.provider import Provider

ROOT = Path(__file__).parents[2]
PAGES = [f"/{page.stem}" for page in sorted((ROOT / "pages").glob("*.py"))]
OTHER_PATHS = ["/", "/media/any.csv", "/_stcore/upload_file/a/b", "/_stcore/host-config", "/_stcore/stream"]
WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def status(server, path, headers=None, method="GET"):
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request(method, path, headers=headers or {})
        return connection.getresponse().status


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """Started with `streamlit run app.py`, from another folder."""
    with Server.streamlit(
        ROOT / "app.py", env={"SPAMVIZ_WORKSPACE": str(tmp_path_factory.mktemp("w"))}
    ) as server:
        yield server


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "reviews.example"},
        {"Host": "localhost.example"},
        {"X-Forwarded-Host": "reviews.example"},
        {"X-Forwarded-For": "127.0.0.1"},
        {"Forwarded": "host=reviews.example"},
    ],
)
def test_a_fresh_server_gives_a_proxy_or_another_host_name_nothing(plain, headers):
    assert {status(plain, path, headers) for path in PAGES + OTHER_PATHS} == {403}
    assert status(plain, "/_stcore/stream", headers | WEBSOCKET) == 403


def test_this_machine_is_served_without_sign_in_and_on_loopback_only(plain):
    assert status(plain, "/sites") == status(plain, "/sites", {"Host": f"localhost:{plain.port}"}) == 200
    assert status(plain, "/_stcore/stream", WEBSOCKET) == 101
    listening = [c for c in psutil.Process(plain.process.pid).net_connections() if c.status == "LISTEN"]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}


def test_a_page_of_another_local_program_cannot_open_the_stream(plain):
    assert status(plain, "/_stcore/stream", WEBSOCKET | {"Origin": "http://localhost:1"}) == 403


@pytest.fixture(scope="module")
def provider():
    with Provider() as running:
        yield running
        running.shutdown()


@pytest.fixture(scope="module")
def guarded(serve, provider, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("guarded"), free_port()
    (folder / "reviews.csv").write_text("reviewer,product,rating\nann,kettle,5\n")
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit/secrets.toml").write_text(f"""
        [auth]
        redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
        cookie_secret = "made-up-for-this-test-and-long-enough"
        client_id = "spamviz"
        client_secret = "made-up"
        server_metadata_url = "{provider.url}/.well-known/openid-configuration"
        [spamviz]
        allowed = ["Listed@example.com"]
    """)
    return serve("reviews.csv", "--site", "Private shop", port=port, cwd=folder)


def sign_in(tab, server, provider, **claims):
    provider.claims = claims
    tab.visit(f"{server.url}/sites")
    tab.get_by_role("button", name="Sign in").click()
    expect(tab.get_by_role("button", name="Sign out")).to_be_visible()


def test_a_direct_link_to_a_fresh_server_asks_for_sign_in(guarded, tab):
    for page in ("/sites", "/case?kind=reviewer&id=ann"):
        tab.visit(guarded.url + page)
        expect(tab.get_by_role("heading", name="Sign in to spamviz")).to_be_visible()
        assert "Private shop" not in tab.content()
    assert status(guarded, "/_stcore/upload_file/a/b", method="PUT") == 403


@pytest.mark.parametrize(
    "claims", [{"email": "other@example.com"}, {"email": "listed@example.com", "email_verified": False}]
)
def test_somebody_who_is_not_listed_or_not_verified_sees_nothing(guarded, provider, tab, claims):
    sign_in(tab, guarded, provider, **claims)
    expect(tab.get_by_text("is not on the list")).to_be_visible()
    assert "Private shop" not in tab.content()
    assert tab.request.get(f"{guarded.url}/media/any.csv").status == 403


def test_a_listed_person_gets_in_and_their_download_is_closed_to_others(guarded, provider, tab):
    sign_in(tab, guarded, provider, email="listed@example.com", email_verified=True)
    tab.visit(f"{guarded.url}/sites")
    with tab.expect_download() as started:
        tab.get_by_role("button", name="Back up").click()
    assert started.value.path().read_bytes().startswith(b"PK")
    assert status(guarded, started.value.url.removeprefix(guarded.url)) == 403


def test_the_demo_serves_any_host_but_shows_only_generated_data_and_stores_nothing(serve, guarded, tab):
    def stored():
        return {path: path.stat().st_mtime_ns for path in guarded.workspace.rglob("*")}

    before = stored()
    demo = serve("--demo", workspace=guarded.workspace)
    assert status(demo, "/", {"Host": "demo.example", "X-Forwarded-For": "127.0.0.1"}) == 200
    assert status(demo, "/_stcore/upload_file/a/b", method="PUT") == 403
    tab.visit(f"{demo.url}/?site=Private+shop")
    expect(tab.get_by_text("Generated data")).to_be_visible()
    expect(tab.get_by_text("Look here first")).to_be_visible()
    tab.visit(f"{demo.url}/sites")
    assert "Private shop" not in tab.content()
    assert stored() == before
