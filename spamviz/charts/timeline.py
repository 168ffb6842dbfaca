"""Reviews over time, with the suspect part marked.

Figures are built from plain dicts and left unchecked: Plotly's checks take longer than the rest of a rerun.
"""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from spamviz.charts import palette
from spamviz.charts.labels import literal

MOST_BARS = 180
LEAST_DAYS = 14
# Each unit with its pandas period and its length in days.
UNITS = {"day": ("D", 1), "week": ("W", 7), "month": ("M", 30.4), "year": ("Y", 365.2)}
DAY = 86_400_000  # milliseconds
TOO_THIN = 0.15  # flagged bars below this share of the tallest bar get a strip of their own

Span = tuple[Any, Any, str]  # first date, last date, name


def reviews_over_time(
    days: pd.DataFrame, spans: Iterable[Span] | None = None, height: int = 300
) -> go.Figure:
    """Stacked bars from `date`, `reviews` and `flagged` (counts)."""
    unit, periods = _by_period(days)
    traces, layout = _bars(unit, periods), _layout(unit, periods, spans, height)
    if 0 < periods["flagged"].max() < TOO_THIN * periods["reviews"].max():
        traces.append(traces[0] | {"yaxis": "y2", "showlegend": False})
        layout["yaxis"]["domain"] = [0.38, 1]
        layout["yaxis2"] = {"domain": [0, 0.3], "title": {"text": "Flagged"}, "nticks": 3}
        layout["xaxis"]["anchor"] = "y2"
    return go.Figure({"data": traces, "layout": layout}, _validate=False)


def rating_over_time(days: pd.DataFrame, spans: Iterable[Span] | None = None, height: int = 360) -> go.Figure:
    """The same bars, under the running `rating` and `adjusted_rating`."""
    if days["rating"].isna().all():
        return reviews_over_time(days, spans, height)
    unit, periods = _by_period(days)
    lines = [("Rating", "rating", palette.ACCENT, "solid")]
    if days["flagged"].any() and days["adjusted_rating"].notna().any():
        lines.append(("Without flagged", "adjusted_rating", palette.GENUINE, "dot"))
    traces = [
        {
            "type": "scatter",
            "mode": "lines" if len(periods) > 1 else "markers",
            "name": name,
            "x": periods.index.to_numpy("U10"),
            "y": periods[column].to_numpy("float32"),
            "yaxis": "y2",
            "line": {"color": colour, "dash": dash, "shape": "hv"},
            "hovertemplate": "%{y:.2f}",
        }
        for name, column, colour, dash in lines
    ]
    layout = _layout(unit, periods, spans, height)
    layout["yaxis"]["domain"] = [0, 0.4]
    layout["yaxis2"] = {
        "domain": [0.47, 1],
        "range": [0.9, 5.1],
        "dtick": 1,
        "title": {"text": "Stars so far"},
    }
    return go.Figure({"data": traces + _bars(unit, periods), "layout": layout}, _validate=False)


def _by_period(days: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """Counts summed and running values at their last, under the middle of each period."""
    dates = pd.to_datetime(days["date"])
    length = (dates.max() - dates.min()).days if len(days) else 0
    unit = next((name for name, (_, size) in UNITS.items() if length <= MOST_BARS * size), "year")
    frequency, size = UNITS[unit]
    grouped = days.groupby(pd.PeriodIndex(dates.dt.to_period(frequency)))
    periods = grouped[["reviews", "flagged"]].sum()
    if "adjusted_rating" in days:
        periods = periods.join(grouped[["rating", "adjusted_rating"]].last())
    middles = periods.index.start_time + pd.Timedelta(days=size // 2)
    return unit, periods.set_axis(middles.strftime("%Y-%m-%d"))


def _bars(unit: str, periods: pd.DataFrame) -> list[dict[str, Any]]:
    series = [
        ("Flagged", periods["flagged"], palette.SUSPECT),
        ("Not flagged", periods["reviews"] - periods["flagged"], palette.translucent(palette.ORDINARY, 0.6)),
    ]
    return [
        {
            "type": "bar",
            "name": name,
            "x": periods.index.to_numpy("U10"),
            "y": counts.to_numpy("int32"),
            # Left to Plotly, a bar is as wide as the shortest gap between two.
            "width": 0.9 * UNITS[unit][1] * DAY,
            "marker": {"color": colour, "line": {"width": 0}},
        }
        for name, counts, colour in series
    ]


def _layout(unit: str, periods: pd.DataFrame, spans: Iterable[Span] | None, height: int) -> dict[str, Any]:
    hover = {"day": "%-d %b %Y", "week": "Week around %-d %b %Y", "month": "%B %Y", "year": "%Y"}[unit]
    whole = {"dtick": 1} if periods["reviews"].max() < 4 else {}
    return {
        "barmode": "stack",
        "height": height,
        "hovermode": "x unified",
        "margin": {"l": 50, "r": 0, "t": 24, "b": 50},
        "legend": {
            "orientation": "h",
            "y": 0,
            "yref": "container",
            "yanchor": "bottom",
            "traceorder": "normal",
        },
        "xaxis": {"type": "date", "hoverformat": hover, "autorangeoptions": {"include": _ends(periods)}},
        "yaxis": {"title": {"text": f"Reviews a {unit}"}, "nticks": 5, **whole},
        "shapes": [_band(*span, UNITS[unit][1]) for span in spans or ()],
    }


def _ends(periods: pd.DataFrame) -> list[str]:
    """Dates that the axis must reach, or it would count a few days in hours, and one day in milliseconds."""
    reach = pd.Timedelta(days=LEAST_DAYS / 2)
    first, last = pd.Timestamp(periods.index.min()), pd.Timestamp(periods.index.max())
    middle = first + (last - first) / 2
    return [str(middle - reach), str(middle + reach)]


def _band(first: Any, last: Any, name: str, bar_days: float) -> dict[str, Any]:
    margin = pd.Timedelta(days=bar_days)
    return {
        "type": "rect",
        "x0": str(pd.Timestamp(first) - margin),
        "x1": str(pd.Timestamp(last) + margin),
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "layer": "below",
        "line": {"width": 0},
        "fillcolor": palette.translucent(palette.SUSPECT, 0.14),
        "label": {"text": literal(name, 24), "textposition": "top center", "yanchor": "bottom"},
    }
