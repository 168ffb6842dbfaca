"""The share of reviews removed at each star."""

import pandas as pd
import plotly.graph_objects as go

from spamviz.charts import palette


def removals_chart(removed: pd.DataFrame) -> go.Figure:
    """`removed` has `stars`, `reviews`, `removed` and `share`."""
    share = removed["share"].fillna(0)
    labels = [
        f"{part:.2%}  ({row.removed:,} of {row.reviews:,})"
        for part, row in zip(share, removed.itertuples(), strict=True)
    ]
    bars = go.Bar(
        x=share,
        y=[f"{stars} ★" for stars in removed["stars"]],
        orientation="h",
        text=labels,
        textposition="outside",
        cliponaxis=False,
        marker_color=palette.SUSPECT,
        hoverinfo="skip",
    )
    layout = {
        "height": 150,
        "margin": {"l": 0, "r": 170, "t": 0, "b": 0},
        "xaxis": {"visible": False, "range": [0, share.max() or 1], "fixedrange": True},
        "yaxis": {"fixedrange": True},
    }
    return go.Figure(bars, layout)
