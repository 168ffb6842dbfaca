"""SpamTracer's Figure 6. Fake and genuine reviews are drawn on one scale, so only a gap is a finding."""

import calendar
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from spamviz.charts import palette
from spamviz.geo.regularities import ShopAges

# What is drawn against the fake reviews: the genuine ones if labels say so, or else all the others.
GENUINE, OTHERS = "Genuine", "All others"
_PERIODS = {"month": (1, list(calendar.month_abbr)[1:]), "weekday": (0, list(calendar.day_abbr))}


def by_period(counts: pd.DataFrame, period: str, against: str = GENUINE) -> go.Figure:
    """Figure 6 a or b: each class's reviews over the months or the weekdays, from rows of `calendar`."""
    first, names = _PERIODS[period]
    totals = counts.groupby(period)[["fake", "genuine"]].sum().reindex(np.arange(len(names)) + first)
    hover = "%{y:.1%} (%{customdata:,} reviews)"
    traces = _pair(names, totals / totals.sum(), totals, hover, against)
    return _figure(traces, {}, {"title": "Share of the class's reviews", "tickformat": ".0%"})


def by_period_and_year(counts: pd.DataFrame, period: str, against: str = GENUINE) -> go.Figure:
    """Figure 6 a or b as the paper has them, year after year. Shares show growth as well as seasons."""
    first, names = _PERIODS[period]
    totals = counts.groupby(["year", period])[["fake", "genuine"]].sum()
    years, periods = (totals.index.get_level_values(level).to_numpy() for level in (0, 1))
    # A free place between years keeps their lines apart.
    place = years + (periods - first + 1) / (len(names) + 1)
    hover = "%{text}: %{y:.2%} (%{customdata:,} reviews)"
    spaced = totals.assign(text=[f"{names[p - first]} {y}" for y, p in totals.index]).set_axis(place)
    spaced = spaced.reindex(np.union1d(place, years))
    shares = spaced[["fake", "genuine"]] / totals.sum()
    traces = _pair(
        spaced.index.to_numpy(), shares, spaced, hover, against, text=spaced["text"].fillna("").to_numpy()
    )
    for trace in traces:
        trace.marker.size = 4
    ticks = np.unique(years)
    ticks = ticks[:: len(ticks) // 10 + 1]
    along = {
        "tickvals": ticks + 0.5,
        "ticktext": ticks.astype(str),
        "title": f"Each year from {names[0]} to {names[-1]}",
    }
    return _figure(traces, along, {"title": "Share of the class's reviews", "tickformat": ".1~%"}, "closest")


def by_shop_age(ages: ShopAges, against: str = GENUINE) -> go.Figure:
    """Figure 6c."""
    periods = ages.periods
    daily = periods[["fake", "genuine"]].div(periods["days"], axis=0)
    hover = "%{y:.2%} a day (%{customdata:.2g} reviews a shop and day)"
    middles = (periods["from_day"] + periods["days"] // 2).to_numpy()
    traces = _pair(middles, daily / periods[["fake", "genuine"]].sum(), daily / ages.shops, hover, against)
    along = {"title": "Days since the shop opened"}
    return _figure(traces, along, {"title": "Daily share of the first year", "tickformat": ".2~%"})


def shops_by_share(shares: pd.DataFrame) -> go.Figure:
    """Figure 6d, from `ShopCounts.by_share`."""
    along, hover = shares["share"].tolist(), "%{y:,.0f} shops"
    bars = [
        go.Bar(x=along, y=shops.where(shops >= 0.5), name=name, marker_color=colour, hovertemplate=hover)
        for name, shops, colour in (
            ("Seen", shares["shops"], palette.SUSPECT),
            ("If fake reviews fell at random", shares["by_chance"], palette.ORDINARY),
        )
    ]
    top = np.log10(max(shares["shops"].max(), shares["by_chance"].max(), 10)) + 0.1
    up = {"title": "Shops (log scale)", "type": "log", "dtick": 1, "range": [-0.3, top], "tickformat": ",d"}
    return _figure(bars, {"title": "Fake share of the shop's reviews"}, up)


def shared_counts(bands: pd.DataFrame, against: str = GENUINE) -> go.Figure:
    """Figure 6e, from `shared_by_distance`."""
    counts = bands[["fake", "genuine"]]
    up = {"title": "Shared reviewers", "tickformat": ",d"}
    return _by_distance(
        bands, counts, counts / counts.sum(), "%{y:,.0f}, or %{customdata:.1%} of all", against, up
    )


def shared_shares(bands: pd.DataFrame, against: str = GENUINE) -> go.Figure:
    """Figure 6f."""
    shares = bands[["fake_share", "genuine_share"]].set_axis(["fake", "genuine"], axis=1)
    pairs = shares.assign(fake=bands["pairs"], genuine=bands["pairs"])
    up = {"title": "Share of their reviewers", "tickformat": ".1p"}
    return _by_distance(bands, shares, pairs, "%{y:.2p}, over %{customdata:,.0f} pairs", against, up)


def _by_distance(
    bands: pd.DataFrame,
    heights: pd.DataFrame,
    details: pd.DataFrame,
    hover: str,
    against: str,
    up: dict[str, Any],
) -> go.Figure:
    """Both axes are logarithmic, and each band is drawn at its middle."""
    low, high = bands["from_km"].to_numpy(), bands["to_km"].to_numpy()
    middles = np.where(np.isfinite(high), (low + high) / 2, 2 * low)
    names = [
        f"{a:,g} to {b:,g} km" if np.isfinite(b) else f"Over {a:,g} km"
        for a, b in zip(low, high, strict=True)
    ]
    traces = _pair(middles, heights.where(heights > 0), details, "%{text}: " + hover, against, text=names)
    along = {"title": "Distance between two shops, km", "type": "log", "dtick": 1, "tickformat": ",~g"}
    return _figure(traces, along, up | {"type": "log", "dtick": 1}, hovermode="closest")


def _pair(
    along: Any, heights: pd.DataFrame, details: pd.DataFrame, hover: str, against: str, **more: Any
) -> list[go.Scatter]:
    styles = {
        "fake": ("Fake", {"color": palette.SUSPECT}),
        "genuine": (
            against,
            {"color": palette.GENUINE if against == GENUINE else palette.ORDINARY, "dash": "dot"},
        ),
    }
    return [
        go.Scatter(
            x=along,
            y=heights[column].to_numpy(float),
            customdata=details[column].to_numpy(float),
            name=name,
            mode="lines+markers",
            line=line,
            hovertemplate=hover,
            **more,
        )
        for column, (name, line) in styles.items()
    ]


def _figure(
    traces: list[Any], along: dict[str, Any], up: dict[str, Any], hovermode: str = "x unified"
) -> go.Figure:
    layout = {
        "xaxis": along,
        "yaxis": {"rangemode": "tozero", **up},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hovermode": hovermode,
        "height": 300,
        "margin": {"l": 0, "r": 8, "t": 8, "b": 0},
    }
    return go.Figure(traces, layout)
