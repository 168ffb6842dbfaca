"""A server on loopback and a Chromium tab on it, for the benchmarks and the browser tests."""

import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from benchmarks.harness import Skipped

PATIENCE = 180  # seconds; the first page on a new machine compiles the kernels
BUSY = "[data-testid=stProgress]:not(.st-key-progress *)"
IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')"""
STILL_FOR = """([milliseconds, busy]) => {
    if (!(%s)() || (busy && document.querySelector(busy))) window.stillSince = null;
    else window.stillSince ??= performance.now();
    return window.stillSince && performance.now() - window.stillSince > milliseconds;
}""".replace("%s", IDLE)
# From the key or click to the frame after the page's last change, so a chart's own redrawing counts.
STOPWATCH = """() => {
    const app = document.querySelector('[data-testid=stApp]');
    const main = document.querySelector('[data-testid=stMain]');
    let start, ended;
    for (const type of ['keydown', 'mouseup'])
        addEventListener(type, () => start = performance.now(), {once: true, capture: true});
    const stamp = () => start && requestAnimationFrame(() => setTimeout(() => {
        window.lastChange = performance.now();
        window.lap = lastChange - start;
    }));
    const onPage = ({target}) => !target.parentElement?.closest('[data-testid=stProgress]');
    window.lap = null;
    window.watchers?.forEach(watcher => watcher.disconnect());
    window.watchers = [
        new MutationObserver(changes => changes.some(onPage) && stamp()),
        new MutationObserver(() => {
            if (start && !ended && app.dataset.testScriptState === 'notRunning') ended = stamp();
        }),
    ];
    watchers[0].observe(main, {subtree: true, childList: true, characterData: true});
    watchers[1].observe(app, {attributeFilter: ['data-test-script-state']});
}"""
LAP = f"""busy => window.lap && performance.now() - lastChange > 500 && ({IDLE})()
    && !(busy && document.querySelector(busy)) && lap"""
TRIVIAL_PAGE = """
import plotly.graph_objects as go
import streamlit as st

size = st.slider("Size", 1, 100, 50)
st.plotly_chart(go.Figure(go.Bar(y=[size, 20, 30])), key="chart")
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """A Python module run as a server. It has its own folders, so it sees none of the user's settings."""

    def __init__(
        self, command: list[Any], port: int, env: dict[str, str] | None = None, cwd: Path | None = None
    ) -> None:
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self.workspace = Path()
        self._home = Path(tempfile.mkdtemp(prefix="spamviz-server-"))
        self._log = self._home / "log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", *map(str, command)],
                env=os.environ | {"HOME": str(self._home)} | (env or {}),
                cwd=cwd or self._home,
                stdout=log,
                stderr=log,
            )
        self._wait_until_up()

    @classmethod
    def spamviz(cls, *arguments: Any, workspace: Path, port: int | None = None, **options: Any) -> Server:
        port = port or free_port()
        arguments = tuple(item.absolute() if isinstance(item, Path) else item for item in arguments)
        command = ["spamviz", "app", *arguments, "--port", port, "--workspace", workspace, "--no-browser"]
        server = cls(command, port, **options)
        server.workspace = workspace
        return server

    @classmethod
    def streamlit(cls, script: Path, *flags: str, **options: Any) -> Server:
        port = free_port()
        return cls(
            ["streamlit", "run", script, f"--server.port={port}", "--server.headless=true", *flags],
            port,
            **options,
        )

    @property
    def log(self) -> str:
        return self._log.read_text()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self._home, ignore_errors=True)

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _wait_until_up(self) -> None:
        deadline = time.monotonic() + PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), PATIENCE) as line:
                line.sendall(b"GET /_stcore/health HTTP/1.0\r\nHost: localhost\r\n\r\n")
                if line.recv(1):
                    return
            time.sleep(0.1)
        log = self.log
        self.stop()
        raise RuntimeError(f"The server did not start:\n{log}")


def chromium_path() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def launch(playwright: Any) -> Any:
    # No name but localhost resolves, so a stray request is seen and goes nowhere.
    rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
    return playwright.chromium.launch(executable_path=chromium_path(), args=[rules, "--no-proxy-server"])


@contextmanager
def chromium() -> Iterator[Any]:
    if not chromium_path():
        raise Skipped("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield launch(playwright)


def open_tab(browser: Any, width: int = 1280, height: int = 900, dark: bool = False) -> Any:
    """A Playwright page with three more calls: `visit(url)`, `settle()` and `faults()`."""
    context = browser.new_context(
        viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
    )
    context.set_default_timeout(PATIENCE * 1000)
    tab, faults = context.new_page(), []

    def note(request: Any) -> None:
        parts = urlsplit(request.url)
        if parts.scheme not in ("data", "blob") and parts.hostname not in ("127.0.0.1", "localhost"):
            faults.append(f"A request to another host: {request.url}")

    def tracebacks() -> list[str]:
        return [] if tab.is_closed() else tab.get_by_test_id("stException").all_inner_texts()

    def settle(jobs: bool = True) -> None:
        """Wait for the rerun, and unless `jobs` is false, for background work."""
        tab.evaluate("window.stillSince = null")
        tab.wait_for_function(STILL_FOR, arg=[400, BUSY if jobs else ""], polling=50)
        assert not tracebacks(), tracebacks()

    def visit(url: str) -> None:
        tab.goto(url)
        settle()

    context.on("request", note)
    tab.on("websocket", note)
    tab.visit, tab.settle, tab.faults = visit, settle, lambda: faults + tracebacks()
    return tab


def repaint_time(tab: Any, act: Callable[[int], Any], repeats: int = 9, jobs: bool = True) -> float:
    """The median seconds from `act(turn)`, a key press or click, to the repaint.

    Unless `jobs` is false, that is the repaint with the new result, after any background work.
    """
    laps = []
    tab.settle(jobs)
    for turn in range(repeats):
        tab.evaluate(STOPWATCH)
        act(turn)
        laps.append(tab.wait_for_function(LAP, arg=BUSY if jobs else "", polling=100).json_value() / 1000)
    return statistics.median(laps)


def slide(tab: Any, index: int = 0) -> Callable[[int], None]:
    """Moves one of the page's sliders a step on, and turns round at its ends."""
    slider = tab.get_by_test_id("stMain").get_by_role("slider").nth(index)
    key = "ArrowRight"

    def move(_turn: int) -> None:
        nonlocal key
        value, low, high = slider.evaluate("input => [+input.value, +input.min, +input.max]")
        key = "ArrowLeft" if value >= high else "ArrowRight" if value <= low else key
        slider.press(key)

    return move


def trivial_repaint_time(browser: Any) -> float:
    """The yardstick: a Streamlit page with one slider and one chart."""
    flags = ("--server.address=127.0.0.1", "--browser.gatherUsageStats=false")
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "trivial.py")
        script.write_text(TRIVIAL_PAGE)
        with Server.streamlit(script, *flags) as server:
            tab = open_tab(browser)
            tab.visit(server.url)
            seconds = repaint_time(tab, slide(tab), repeats=15)
            tab.context.close()
    return seconds
