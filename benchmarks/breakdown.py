"""Where detection breaks down, as a picture: `python -m benchmarks.breakdown docs/breakdown.png`."""

import sys

import pandas as pd
import plotly.express as px

import spamviz
from benchmarks.browser import chromium
from benchmarks.detection import flagged_accounts
from benchmarks.harness import SEED
from spamviz.charts.palette import CATEGORIES
from spamviz.simulation.campaign import Campaign

PRODUCTS = {"ring": 8, "burst": 1, "copies": 3}
USUAL = {"size": 25, "days": 14, "disguise": 0.2}
SWEEPS = {
    "size": ("Accounts", [4, 6, 8, 12, 18, 25, 40]),
    "days": ("Days", [3, 14, 60, 150, 300, 450, 700]),
    "disguise": ("Disguise", [0, 0.2, 0.4, 0.6, 0.8, 1]),
}


def recalls() -> pd.DataFrame:
    points = []
    for name, (title, values) in SWEEPS.items():
        for value in values:
            campaigns = [
                Campaign(kind, aim, products=products, **USUAL | {name: value})
                for kind, products in PRODUCTS.items()
                for aim in ("promote", "promote", "promote", "attack")
            ]
            sites = (spamviz.simulate(60_000, seed=SEED + draw, campaigns=campaigns) for draw in range(3))
            members = pd.concat(map(flagged_accounts, sites)).query("label == 1")
            found = members.groupby("kind", observed=True)["flagged"].mean().reindex(PRODUCTS)
            points += [(title, value, kind, share) for kind, share in found.items()]
    return pd.DataFrame(points, columns=["sweep", "value", "Campaign", "Members flagged"])


def draw(path: str) -> None:
    figure = px.line(
        recalls(), "value", "Members flagged", color="Campaign", symbol="Campaign", facet_col="sweep",
        color_discrete_sequence=CATEGORIES, template="simple_white", width=1100, height=360,
    )  # fmt: skip
    figure.update_yaxes(range=[-0.03, 1.03], tickformat=".0%", showgrid=True)
    figure.update_layout(margin={"t": 20}).for_each_annotation(lambda note: note.update(text=""))
    for column, (title, _) in enumerate(SWEEPS.values(), 1):
        figure.update_xaxes(title=title, matches=None, col=column)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1120, "height": 380})
        page.set_content(figure.to_html(config={"displayModeBar": False}))
        page.screenshot(path=path)


if __name__ == "__main__":
    draw(sys.argv[1])
