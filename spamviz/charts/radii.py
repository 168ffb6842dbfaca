"""Figures of radii: one account's over time, each class's histogram, and the chains' transitions."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from spamviz.charts import palette
from spamviz.charts.labels import literal
from spamviz.geo.chain import OFFSET_KM, observed, radius_of
from spamviz.geo.profile import BIN_EDGES, Profile
from spamviz.geo.sphere import in_words

CLASS_COLOURS = {"Fake": palette.SUSPECT, "Genuine": palette.GENUINE, "Everybody": palette.ORDINARY}
MOST_POINTS = 3_000
_TICKS_KM = np.array([0, 1, 10, 100, 1_000, 10_000])
_TICK_NAMES = ["0", *map(in_words, _TICKS_KM[1:])]
_MARGIN = {"l": 0, "r": 8, "t": 8, "b": 0}


def radius_over_time(
    track: pd.DataFrame, colours: Sequence[str], upto: int | None = None, height: int = 260
) -> go.Figure:
    """A track as `Tracks.of` gives it, with a colour for each review. Those after `upto` are faint."""
    upto = len(track) if upto is None else upto
    shown = track.assign(colour=colours, number=np.arange(1, len(track) + 1))
    shown = shown.iloc[max(upto - MOST_POINTS, 0) :].head(MOST_POINTS)
    dates, level = shown["date"].to_numpy(), shown["radius_km"].to_numpy() + OFFSET_KM
    line = {"color": palette.translucent(palette.ORDINARY, 0.45), "width": 1}
    traces = [go.Scatter(x=dates, y=level, mode="lines", line=line, hoverinfo="skip")]
    # One colour a trace: Plotly checks a list of colours one by one, which is slow.
    for (colour, past), rows in shown.groupby(["colour", shown["number"] <= upto]):
        parts = zip(rows["number"].tolist(), rows["name"].tolist(), rows["radius_km"].tolist(), strict=True)
        traces.append(
            go.Scatter(
                x=rows["date"].to_numpy(),
                y=rows["radius_km"].to_numpy() + OFFSET_KM,
                mode="markers",
                marker={
                    "color": colour,
                    "size": 7 if len(shown) < 200 else 4,
                    "opacity": 1 if past else 0.25,
                },
                text=np.array(
                    [f"Review {n:,}: {literal(name, 40)}<br>{in_words(km)}" for n, name, km in parts]
                ),
                hovertemplate="%{text} from the centre<br>%{x}<extra></extra>",
            )
        )
    top = max(track["radius_km"].max(), 10) * 1.8
    axis = {
        "type": "log",
        "title": "Distance from the centre",
        "range": np.log10([0.07, top]),
        "tickvals": _TICKS_KM + OFFSET_KM,
        "ticktext": _TICK_NAMES,
    }
    layout = {"yaxis": axis, "height": height, "margin": _MARGIN, "showlegend": False}
    if shown["date"].nunique() == 1:  # Plotly would count the milliseconds around it
        day, reach = shown["date"].min(), pd.Timedelta(days=7)
        layout["xaxis"] = {"range": [day - reach, day + reach]}
    return go.Figure(traces, layout)


def radius_histograms(profiles: Mapping[str, Profile], height: int = 300) -> go.Figure:
    """Figure 3: each class's radii as bars, and a curve for each state of its chain."""
    middles = (BIN_EDGES[:-1] + BIN_EDGES[1:]) / 2
    used = np.flatnonzero(sum(profile.shares for profile in profiles.values()))
    span = [BIN_EDGES[0], max(BIN_EDGES[used[-1] + 1], observed(np.array(10.0))) + 0.3]
    along = np.linspace(span[0], span[1], 160)
    edges = [in_words(km) for km in radius_of(BIN_EDGES)]
    bands = np.array([f"{low} to {high}" for low, high in pairwise(edges)])
    traces = []
    for name, profile in profiles.items():
        colour = CLASS_COLOURS[name]
        traces.append(
            go.Bar(
                x=middles,
                y=profile.shares,
                name=name,
                legendgroup=name,
                marker_color=palette.translucent(colour, 0.4),
                customdata=bands,
                hovertemplate="%{customdata}: %{y:.1%} of reviews",
            )
        )
        for state, curve in zip(profile.chain.state_names, profile.gaussians(along), strict=True):
            traces.append(
                go.Scatter(
                    x=along,
                    y=np.where(curve > curve.max() / 500, curve, np.nan),
                    mode="lines",
                    line={"color": colour, "width": 2, "dash": "dash" if name == "Genuine" else "solid"},
                    legendgroup=name,
                    showlegend=False,
                    hovertemplate=f"{name}: the Gaussian of the state {state}<extra></extra>",
                )
            )
    ticks = {"tickvals": observed(_TICKS_KM), "ticktext": _TICK_NAMES}
    layout = {
        "xaxis": {"title": "Distance from the centre", "range": span, **ticks},
        "yaxis": {"title": "Share of reviews", "tickformat": ".0%"},
        "barmode": "overlay",
        "bargap": 0.05,
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        "height": height,
        "margin": _MARGIN,
    }
    return go.Figure(traces, layout)


def transition_matrices(profiles: Mapping[str, Profile], dark: bool = False, height: int = 300) -> go.Figure:
    """Side by side: the chance of the next review's state (columns), given this one's (rows)."""
    traces = []
    layout: dict[str, Any] = {"height": height, "margin": _MARGIN | {"t": 28}, "annotations": []}
    for index, (name, profile) in enumerate(profiles.items()):
        axis, states = str(index + 1) if index else "", profile.chain.state_names
        colour = CLASS_COLOURS[name]
        traces.append(
            go.Heatmap(
                z=profile.chain.transitions,
                x=states,
                y=states,
                zmin=0,
                zmax=1,
                colorscale=[[0, "#1E2630" if dark else "#EEF0F3"], [1, colour]],
                textfont_color="white" if dark else "black",
                showscale=False,
                xgap=2,
                ygap=2,
                texttemplate="%{z:.0%}",
                hovertemplate="From %{y} to %{x}: %{z:.1%}<extra></extra>",
                xaxis=f"x{axis}",
            )
        )
        domain = [index / len(profiles) + 0.02, (index + 1) / len(profiles) - 0.02]
        layout[f"xaxis{axis}"] = {"domain": domain, "title": "Next review", "fixedrange": True}
        above = {"x": sum(domain) / 2, "y": 1, "xanchor": "center", "yanchor": "bottom", "showarrow": False}
        layout["annotations"].append({"text": name, "xref": "paper", "yref": "paper", **above})
    layout["yaxis"] = {"title": "This review", "autorange": "reversed", "showgrid": False, "fixedrange": True}
    return go.Figure(traces, layout)
