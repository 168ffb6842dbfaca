"""Reviews over time, with the suspect part marked."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from spamviz.charts import palette
from spamviz.charts.labels import literal

MOST_BARS = 180
# Each unit with its pandas period and its length in days.
UNITS = {"day": ("D", 1), "week": ("W", 7), "month": ("M", 30.4), "year": ("Y", 365.2)}

Span = tuple[Any, Any, str]  # first date, last date, name


def reviews_over_time(
    days: pd.DataFrame, spans: Iterable[Span] | None = None, height: int = 300
) -> go.Figure:
    """Stacked bars from `date`, `reviews` and `flagged` (counts). Flagged reviews stand on the axis."""
    dates = pd.to_datetime(days["date"])
    length = (dates.max() - dates.min()).days if len(days) else 0
    unit = next((name for name, (_, size) in UNITS.items() if length <= MOST_BARS * size), "year")
    starts = dates.dt.to_period(UNITS[unit][0]).dt.start_time
    counts = days[["reviews", "flagged"]].groupby(starts.to_numpy()).sum()
    when = counts.index.strftime("%Y-%m-%d").tolist()
    series = [
        ("Flagged", counts["flagged"], palette.SUSPECT),
        ("Not flagged", counts["reviews"] - counts["flagged"], palette.translucent(palette.ORDINARY, 0.6)),
    ]
    bars = [
        go.Bar(x=when, y=values.to_numpy("int64"), name=name, marker={"color": colour, "line": {"width": 0}})
        for name, values, colour in series
    ]
    return go.Figure(
        bars,
        {
            "barmode": "stack",
            "bargap": 0.1,
            "height": height,
            "hovermode": "x unified",
            "margin": {"l": 0, "r": 0, "t": 30, "b": 0},
            "legend": {"orientation": "h", "y": -0.12, "yanchor": "top", "traceorder": "normal"},
            "xaxis": {"type": "date"},
            "yaxis": {"title": {"text": f"Reviews a {unit}"}},
            "shapes": [_band(*span, UNITS[unit][1]) for span in spans or ()],
        },
    )


def _band(first: Any, last: Any, name: str, bar_days: float) -> dict[str, Any]:
    # A bar is centred on the start of its period, so the band is widened to hold the first and last.
    return {
        "type": "rect",
        "x0": str(pd.Timestamp(first) - pd.Timedelta(days=bar_days * 1.5 - 1)),
        "x1": str(pd.Timestamp(last) + pd.Timedelta(days=bar_days / 2)),
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "layer": "below",
        "line": {"width": 0},
        "fillcolor": palette.translucent(palette.SUSPECT, 0.14),
        "label": {"text": literal(name, 24), "textposition": "top center", "yanchor": "bottom"},
    }
