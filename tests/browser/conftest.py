"""A real server on loopback, and a tab that fails its test on a traceback or a request to another host."""

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.browser import PATIENCE, Server, chromium_path, launch, open_tab
from tests.conftest import skip_outside_ci

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="session")
def browser():
    if not chromium_path():
        skip_outside_ci("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="module")
def serve(browser, tmp_path_factory):
    """Starts `spamviz app` with these arguments, on a workspace of its own unless one is given."""
    servers = []

    def start(*arguments, workspace=None, **options):
        workspace = workspace or tmp_path_factory.mktemp("server") / "workspace"
        servers.append(Server.spamviz(*arguments, workspace=workspace, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture(scope="session")
def demo_server(browser, tmp_path_factory):
    """Shared by all tests, so none may change its data."""
    with Server.spamviz(workspace=tmp_path_factory.mktemp("demo") / "workspace") as server:
        yield server


@pytest.fixture
def new_tab(browser):
    """Opens tabs that share no cookies, as different people would."""
    tabs = []

    def start(**options):
        tabs.append(open_tab(browser, **options))
        return tabs[-1]

    yield start
    faults = [fault for tab in tabs for fault in tab.faults()]
    for tab in tabs:
        tab.context.close()
    assert not faults


@pytest.fixture
def tab(new_tab):
    return new_tab()
