"""The pages' own charts, enlarged to be read from the back of a room."""

import copy
import math

import plotly.graph_objects as go
import pydeck
from pyvis.network import Network

TEXT = 13  # pixels, about what the charts have on a page


def figure(drawn: go.Figure, scale: float, height: int) -> go.Figure:
    # Through plain dicts, since many figures are built unchecked and can't be updated in place.
    spec = drawn.to_dict()
    layout, font = spec["layout"], {"size": round(TEXT * scale)}
    layout |= {"height": height, "font": font, "hoverlabel": {"font": font}}
    layout["legend"] = layout.get("legend", {}) | {"font": font}
    layout["margin"] = {side: round(room * scale) for side, room in layout.get("margin", {}).items()}
    for name in {"xaxis", "yaxis", *(name for name in layout if name[1:5] == "axis")}:
        axis = layout.setdefault(name, {})
        axis |= {"tickfont": font, "automargin": True, "title": axis.get("title", {}) | {"font": font}}
    for note in [
        *layout.get("annotations", ()),
        *(shape.get("label", {}) for shape in layout.get("shapes", ())),
    ]:
        note["font"] = font
    for trace in spec["data"]:
        trace["textfont"] = trace.get("textfont", {}) | font
        if trace["type"] == "scatter" and "line" in trace:
            trace["line"]["width"] = trace["line"].get("width", 2) * scale
    return go.Figure(spec, _validate=False)


def network(drawn: Network, scale: float) -> Network:
    for node in drawn.nodes:
        node |= {"size": node.get("size", 0) * scale, "font": {"size": round(TEXT * scale)}}
    return drawn


def deck(drawn: pydeck.Deck, scale: float) -> pydeck.Deck:
    """The map must have been laid out for a frame that is `scale` times smaller than the one it gets."""
    drawn.layers = list(map(copy.copy, drawn.layers))  # maps share some
    for layer in drawn.layers:
        limits = {name: size * scale for name, size in vars(layer).items() if name.endswith("_pixels")}
        vars(layer).update(limits, size_scale=scale, radius_scale=scale, width_scale=scale)
        if layer.id == "labels":
            layer.data = [row | {"offset": [0, row["offset"][1] * scale]} for row in layer.data]
    drawn.initial_view_state.zoom += math.log2(scale)
    return drawn
