"""Overlapping groups with their accounts and products (Xu et al. 2013, Figure 5)."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from spamviz.charts import palette
from spamviz.charts.labels import literal, room_for

OUTLINES = [palette.ACCENT, *(palette.CATEGORIES[at] for at in (1, 6, 7))]
ROW = 46  # pixels
LABEL_WIDTH, LABEL_HEIGHT = 0.15, 15  # as a share of the way across, and in pixels
ACCOUNT_LETTERS, PRODUCT_LETTERS = 18, 30
NAMES_AT = 0.07  # how far outside its column a name starts
MOST_LABELS = 24  # with more, nobody can tell which line a label is on


def bipartite(
    groups: pd.DataFrame,
    accounts: pd.DataFrame,
    products: pd.DataFrame,
    reviews: pd.DataFrame,
    labelled: bool = True,
) -> go.Figure:
    """Draw the tables of `collusion.overlap`. `accounts` may have a `colour`, and a `note` to go with it.

    A point's custom data is the kind of case that it leads to, and its row. Unless `labelled`,
    the lines carry no ratings and dates.
    """
    height = ROW * max(len(accounts), len(products), 4)
    left, right = ((np.arange(len(nodes)) + 0.5) * height / len(nodes) for nodes in (accounts, products))
    first = groups["group"].iloc[0]
    in_first = [np.array([first in own for own in nodes["groups"]]) for nodes in (accounts, products)]
    account, product = reviews["account"].to_numpy(), reviews["product"].to_numpy()
    own = in_first[0][account] & in_first[1][product]
    start, end = left[account], right[product]
    products = products.assign(detail=_summaries(reviews))
    traces = [
        _lines(start[~own], end[~own], palette.translucent(palette.ORDINARY, 0.3)),
        _lines(start[own], end[own], palette.translucent(palette.ACCENT, 0.45)),
        *_outlines(groups, (accounts, left), (products, right)),
        *([_review_labels(reviews, accounts, products, start, end, own)] if labelled else []),
        *_nodes(accounts, "reviewer", 0, left, "circle", accounts.get("colour", palette.ORDINARY)),
        *_nodes(products, "product", 1, right, "square", palette.ORDINARY),
    ]
    axis = {"visible": False, "fixedrange": True}
    # The names lie in the margins, which keep their width in a narrow window.
    margins = {
        "l": max(room_for(name, ACCOUNT_LETTERS) for name in accounts["name"]),
        "r": max(room_for(line, PRODUCT_LETTERS) for line in (*products["name"], *products["detail"])),
    }
    layout = {
        "height": height + 70,
        "margin": {**margins, "t": 10, "b": 10},
        "xaxis": {"range": [-NAMES_AT - 0.01, 1.01 + NAMES_AT], **axis},
        "yaxis": {"range": [height + 5, -5], **axis},
        "legend": {
            "orientation": "h",
            "x": 0,
            "xref": "container",
            "y": 1,
            "yref": "container",
            "yanchor": "top",
        },
        "hovermode": "closest",
        "dragmode": False,
    }
    return go.Figure(traces, layout, _validate=False)


def _scatter(**given: Any) -> dict[str, Any]:
    return {"type": "scatter", "showlegend": False, "hoverinfo": "skip", **given}


def _lines(start: np.ndarray, end: np.ndarray, colour: str) -> dict[str, Any]:
    heights = [height for pair in zip(start, end, strict=True) for height in (*pair, None)]
    return _scatter(
        x=[0, 1, None] * len(start), y=heights, mode="lines", line={"color": colour, "width": 1.2}
    )


def _outlines(groups: pd.DataFrame, *columns: tuple[pd.DataFrame, np.ndarray]) -> Iterator[dict[str, Any]]:
    """A dashed box round each run of a group's nodes, so that no box holds a node from outside its group."""
    for place, (group, members, products) in enumerate(groups[["group", "members", "products"]].to_numpy()):
        wide, tall = 0.024 + 0.009 * place, 13 + 3 * place
        x: list[float | None] = []
        y: list[float | None] = []
        for across, (nodes, heights) in enumerate(columns):
            for inside, run in groupby(
                zip((group in own for own in nodes["groups"]), heights, strict=True), lambda node: node[0]
            ):
                if inside:
                    spanned = [height for _, height in run]
                    top, bottom = spanned[0] - tall, spanned[-1] + tall
                    x += [across - wide, across + wide, across + wide, across - wide, across - wide, None]
                    y += [top, top, bottom, bottom, top, None]
        yield _scatter(
            x=x,
            y=y,
            mode="lines",
            line={
                "color": OUTLINES[place % len(OUTLINES)],
                "dash": "5px,3px",
                "width": 1.5 if place else 2.5,
            },
            name=f"Group {group:,}: {members:,} accounts, {products:,} products",
            showlegend=True,
        )


def _review_labels(
    reviews: pd.DataFrame, accounts: pd.DataFrame, products: pd.DataFrame,
    start: np.ndarray, end: np.ndarray, own: np.ndarray,
) -> dict[str, Any]:  # fmt: skip
    """Each review's rating and date, on its line where there is room, the chosen group's first."""
    stars = ["" if np.isnan(rating) else f"{rating:.2g}★" for rating in reviews["rating"]]
    days = reviews["date"].dt.strftime("%Y-%m-%d").fillna("")
    labels = [f"{rating} {day}".strip() for rating, day in zip(stars, days, strict=True)]
    width = LABEL_WIDTH * (max(map(len, labels)) + 2) / 15
    places = np.arange(0.07 + width / 2, 0.94 - width / 2, width)
    across, shown = np.empty(len(reviews)), [""] * len(reviews)
    taken: list[list[float]] = [[] for _ in places]
    for count, row in enumerate(np.argsort(~own, kind="stable")):
        heights = start[row] + places * (end[row] - start[row])
        free = (
            at for at, y in enumerate(heights) if all(abs(y - other) > LABEL_HEIGHT for other in taken[at])
        )
        at = next(free, None) if count < MOST_LABELS else None
        across[row] = 0.1 + 0.8 * (row * 0.618 % 1) if at is None else places[at]
        if at is not None:
            taken[at].append(heights[at])
            shown[row] = labels[row]
    names = [[literal(name, 60) for name in nodes["name"]] for nodes in (accounts, products)]
    ends = zip(reviews["account"], reviews["product"], labels, strict=True)
    return _scatter(
        x=across.tolist(),
        y=(start + across * (end - start)).tolist(),
        mode="markers+text",
        text=shown,
        textfont={"size": 11, "shadow": "auto"},
        marker={
            "size": [0 if label else 4 for label in shown],
            "color": palette.ORDINARY,
            "line": {"width": 0},
        },
        hovertext=[f"{names[0][one]} on {names[1][other]}<br>{label}" for one, other, label in ends],
        hoverinfo="text",
    )


def _summaries(reviews: pd.DataFrame) -> list[str]:
    """For each product, the mean rating and the span of days of the reviews that are drawn."""
    grouped = reviews.groupby("product")
    summaries = []
    for rating, first, last in zip(
        grouped["rating"].mean(), grouped["date"].min(), grouped["date"].max(), strict=True
    ):
        stars = "" if np.isnan(rating) else f"{rating:.1f}★"
        when = (
            ""
            if pd.isna(first)
            else "on one day"
            if first == last
            else f"within {(last - first).days + 1:,} days"
        )
        summaries.append(f"{stars} {when}".strip())
    return summaries


def _nodes(
    nodes: pd.DataFrame, kind: str, across: int, heights: np.ndarray, symbol: str, colour: Any
) -> Iterator[dict[str, Any]]:
    notes = nodes.get("note", [""] * len(nodes))
    yield _scatter(
        x=[across] * len(nodes),
        y=heights.tolist(),
        mode="markers",
        marker={"symbol": symbol, "size": 17, "color": colour if isinstance(colour, str) else list(colour)},
        unselected={"marker": {"opacity": 1}},
        customdata=[[kind, row] for row in range(len(nodes))],
        hovertext=[
            "<br>".join(filter(None, [literal(name, 80), note, "Click to open its case"]))
            for name, note in zip(nodes["name"], notes, strict=True)
        ],
        hoverinfo="text",
    )
    yield _scatter(
        x=[1 + NAMES_AT if across else -NAMES_AT] * len(nodes),
        y=heights.tolist(),
        mode="text",
        text=[
            f"<b>{literal(name, PRODUCT_LETTERS)}</b><br>{detail}"
            if across
            else literal(name, ACCOUNT_LETTERS)
            for name, detail in zip(nodes["name"], nodes.get("detail", notes), strict=True)
        ],
        textposition="middle right" if across else "middle left",
        cliponaxis=False,
    )
