"""The sliders of /trajectories and /regularities with 1.2 million reviews loaded."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.browser import Server, chromium, open_tab, repaint_time, trivial_repaint_time
from benchmarks.harness import Row, generated, within

# The title of each slider, and the key that moves it away from its default.
SLIDERS = {
    "trajectories": {"Time: up to review": "ArrowLeft", "Prior": "ArrowRight", "Threshold": "ArrowRight"},
    "regularities": {"Minimum reviews of a shop": "ArrowRight", "At most this far apart": "ArrowLeft"},
}


def rows() -> Iterator[Row]:
    site = generated()
    files = [site / "reviews.csv", site / "products.csv", "--labels", site / "labels.csv"]
    with chromium() as browser, tempfile.TemporaryDirectory() as workspace:
        trivial = trivial_repaint_time(browser)
        with Server.spamviz(*files, workspace=Path(workspace)) as server:
            tab = open_tab(browser)
            for page, sliders in SLIDERS.items():
                tab.visit(f"{server.url}/{page}")
                for title, key in sliders.items():
                    slider = tab.get_by_role("slider", name=title)
                    seconds = repaint_time(
                        tab, lambda _, slider=slider, key=key: slider.press(key), repeats=5
                    )
                    yield within(f"/{page}: {title}", seconds, "a trivial page", trivial, 3)
