"""From a key press to the next case, on a large site with a long record."""

import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.browser import Server, chromium, open_tab, repaint_time, trivial_repaint_time
from benchmarks.harness import SEED, Row, generated, within
from spamviz.workspace.decisions import Decision, DecisionStore
from spamviz.workspace.sites import Workspace

DECISIONS, IN_A_STEP = 100_000, 5
READING = 1.5  # seconds on each case before the next key or click


def rows() -> Iterator[Row]:
    folder = generated()
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        workspace = Path(scratch, "workspace")
        fill(Workspace(workspace).site("large", create=True).decisions_file, folder)
        files = [folder / name for name in ("reviews.csv", "products.csv", "reviewers.csv")]
        times = {}
        with Server.spamviz(*files, "--site", "large", workspace=workspace) as server:
            tab = open_tab(browser)
            tab.visit(f"{server.url}/case")
            tab.get_by_label("Your name").fill("benchmark")
            tab.keyboard.press("Enter")
            for kind in ("account", "campaign"):
                tab.settle()
                tab.visit(f"{server.url}/queue?kinds={kind.capitalize()}s")
                tab.get_by_role("button", name="Start with the next case").click()
                times[f"Key press to the next {kind}"] = repaint_time(tab, partial(_decide, tab), jobs=False)
                assert f"Saved: fake on {kind}" in tab.locator(".sv-status").inner_text()
            tab.settle()
            partner = tab.locator(".sv-partners a")
            times["Click to a case not read ahead"] = repaint_time(tab, partial(_follow, partner), 5)
            tab.visit(f"{server.url}/queue")
            orders = [tab.get_by_text(order, exact=True) for order in ("Newest", "Teaches most", "Score")]
            times["Reordering the queue"] = repaint_time(tab, lambda turn: orders[turn].first.click(), 3)
            tab.visit(f"{server.url}/decisions")
            verdict = tab.get_by_test_id("stButtonGroup").get_by_text("Genuine")
            times["Filtering the decisions"] = repaint_time(tab, lambda _turn: verdict.click(), 5)
            tab.context.close()
        trivial = trivial_repaint_time(browser)
    for action, seconds in times.items():
        step = f"{action}; 1.2M reviews, {DECISIONS:,} decisions"
        yield within(step, seconds, "a trivial page's rerun", trivial, 3)


def fill(path: Path, folder: Path) -> None:
    """Clear honest accounts, which leaves the campaigns to decide. In memory, to spare a sync a step."""
    labels = pd.read_csv(folder / "labels.csv", dtype={"reviewer": str})
    honest = labels["reviewer"][labels["label"] == 0].sample(DECISIONS, random_state=SEED).tolist()
    store = DecisionStore()
    for start in range(0, DECISIONS, IN_A_STEP):
        step = [
            Decision("reviewer", id, "genuine", flagged=False) for id in honest[start : start + IN_A_STEP]
        ]
        store.record(step, "earlier", action="bulk")
    with store.database.reading() as source, closing(sqlite3.connect(path)) as target:
        source.backup(target)


def _follow(partners: Any, turn: int) -> None:
    time.sleep(READING)
    partners.nth(turn % partners.count()).click()


def _decide(tab: Any, _turn: int) -> None:
    time.sleep(READING)
    tab.keyboard.press("f")
