"""The dashboard on a dump of the paper's size: reruns, opening it again, and memory under five tabs."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from benchmarks.browser import Server, chromium, open_tab, repaint_time, slide, trivial_repaint_time
from benchmarks.harness import Row, faster, generated, within

# How many of each page's sliders lead. The other pages' clicks are timed in `moderating`.
SLIDERS = {
    "": 1,
    "products": 1,
    "indicators": 1,
    "groups": 2,
    "graph": 3,
    "trajectories": 3,
    "regularities": 3,
    # Ten folds of the default methods on 645,000 labels take minutes, and the threshold refits none of them.
    "classifiers?methods=Naive+Bayes": 1,
}
TABS = 5
MOVES = 30  # of a slider in each tab, before memory is read and again after


def rows() -> Iterator[Row]:
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder)
        trivial = trivial_repaint_time(browser)
        with Server.spamviz(generated(), workspace=workspace) as server:
            tab = open_tab(browser)
            for page, count in SLIDERS.items():
                tab.visit(f"{server.url}/{page}")
                for index in range(count):
                    slider = tab.get_by_test_id("stMain").get_by_role("slider").nth(index)
                    step = f"/{page.partition('?')[0]}: {slider.get_attribute('aria-label')}"
                    seconds = repaint_time(tab, slide(tab, index), jobs=page != "indicators")
                    yield within(step, seconds, "a trivial page", trivial, 3)
            tab.context.close()
            yield from _memory(browser, server)
        yield _reopening(workspace / "reopened")


def _memory(browser: Any, server: Server) -> Iterator[Row]:
    def gigabytes() -> float:
        return psutil.Process(server.process.pid).memory_info().rss / 1e9

    def move_sliders() -> None:
        for turn in range(MOVES):
            for move in moves:
                move(turn)
            tabs[-1].settle()

    one = gigabytes()
    tabs = [open_tab(browser) for _ in range(TABS)]
    for tab, page in zip(tabs, ("", "", "products", "graph", "graph"), strict=True):
        tab.visit(f"{server.url}/{page}")
    moves = [slide(tab) for tab in tabs]
    yield _growth(f"Memory with {TABS} tabs", gigabytes(), "one tab", one)
    move_sliders()
    before = gigabytes()
    move_sliders()
    yield _growth(
        f"Memory after {2 * TABS * MOVES} slider moves", gigabytes(), f"after {TABS * MOVES}", before
    )
    for tab in tabs:
        tab.context.close()


def _growth(step: str, now: float, then_name: str, then: float) -> Row:
    outcome = f"{now / then:.2f} times"
    return Row(
        step, f"{now:.2f} GB", f"{then_name}: {then:.2f} GB", outcome, "at most 1.1", now <= 1.1 * then
    )


def _reopening(folder: Path) -> Row:
    """Up to the figures of the overview, in a process that has its libraries and kernels loaded."""
    import spamviz
    from spamviz.results import overview
    from spamviz.workspace.sites import Workspace

    def figures(result: spamviz.Result) -> tuple[Any, ...]:
        return overview.totals(result), len(overview.reviews_by_day(result))

    spamviz.score(spamviz.load(generated(20_000)))
    dump = spamviz.load(generated())
    start = time.perf_counter()
    result = spamviz.score(dump)
    first, scoring = figures(result), time.perf_counter() - start
    Workspace(folder).site("Benchmark", create=True).add_dump(dump).keep_result("defaults", result)

    start = time.perf_counter()
    stored = Workspace(folder).site("Benchmark").dumps()[0]
    stored.open()
    assert figures(stored.result("defaults")) == first
    return faster(
        "Opening a stored dump and its result", time.perf_counter() - start, "scoring it", scoring, 5
    )
