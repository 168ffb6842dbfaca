"""Maps of one account's track, of a few shops, and of shops that share fake reviewers.

With `tiles` off, which is the default, a map asks nothing of any server. `width` is the least that the
map will get: the opening view and the scale are laid out for it. `ground` is `Places.vectors`: the
other shops, which are drawn faintly in a view of one city.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pydeck
from pydeck.bindings.json_tools import serialize

from spamviz.charts import palette
from spamviz.charts.backdrop import (
    Frame,
    Label,
    ground_layer,
    lettering,
    line_width,
    round_distance,
    visited_cities,
)
from spamviz.geo.sphere import circle, in_words, vectors_of

MOST_SHOPS, MOST_MOVES = 2_000, 150  # a longer track shows its latest
LEAP_COLOUR = palette.UNSURE
_MIDDLE_COLOURS = ("#8672D6", "#56B4E9", "#B5A820", "#A0785A")


class _CompactDeck(pydeck.Deck):
    def to_json(self) -> str:
        """The deck travels on every rerun, and indenting it takes longer than building it."""
        return serialize(self, compact=True)


def state_colours(states: int) -> list[str]:
    """From home to far."""
    return [palette.ACCENT, *_MIDDLE_COLOURS[: max(states - 2, 0)], palette.CATEGORIES[1]][:states]


def track_map(
    track: pd.DataFrame,
    centre: tuple[float, float],
    *,
    colours: Sequence[str] | None = None,
    upto: int | None = None,
    home_only: bool = False,
    ground: np.ndarray | None = None,
    dark: bool = False,
    tiles: bool = False,
    width: int = 480,
    height: int = 460,
) -> pydeck.Deck:
    """The first `upto` reviews of a track, as `Tracks.of` gives it, in a frame that holds them all.

    `colours` has one for each review; without it, they tell the home city from the rest.
    An optional column `leap` marks the arrivals that no person could make.
    """
    vectors, middle = _vectors(track), vectors_of(*centre)
    framed = vectors[track["at_home"].to_numpy()] if home_only else vectors
    frame = Frame.around(np.vstack([framed, middle]), width, height)
    if colours is None:
        colours = np.where(track["at_home"], *state_colours(2)).tolist()
    seen = track.assign(colour=colours, number=np.arange(1, len(track) + 1)).iloc[:upto]
    positions = frame.positions(vectors[:upto])

    rings, ring_labels = _rings(frame, middle)
    at_centre = frame.positions(middle).tolist()
    ink = [240, 242, 246] if dark else [20, 24, 32]
    latest = pydeck.Layer(
        "ScatterplotLayer",
        positions[-1:].tolist(),
        id="latest",
        get_position="-",
        filled=False,
        stroked=True,
        get_line_color=ink,
        radius_min_pixels=10,
        radius_max_pixels=10,
        line_width_min_pixels=1.5,
        line_width_max_pixels=1.5,
    )
    cross = pydeck.Layer(
        "TextLayer",
        [{"text": "+", "at": at_centre, "tip": "Centre of its shops in the home city"}],
        id="centre",
        get_text="text",
        get_position="at",
        get_color=ink,
        get_size=26,
        font_family="'sans-serif'",
        pickable=True,
    )
    layers = [rings, _moves(seen, positions), _visits(seen, positions), latest, cross]
    return _deck(
        frame,
        layers,
        [*visited_cities(frame, np.vstack([middle, framed])), *ring_labels],
        ground,
        dark,
        tiles,
    )


def shops_map(
    shops: pd.DataFrame,
    *,
    ground: np.ndarray | None = None,
    dark: bool = False,
    tiles: bool = False,
    width: int = 420,
    height: int = 320,
) -> pydeck.Deck:
    """At least one shop, with `latitude`, `longitude`, `name` and optionally `flagged`."""
    flagged = shops["flagged"].astype(bool) if "flagged" in shops else False
    shops = shops.assign(flagged=flagged).sort_values("flagged", kind="stable").tail(MOST_SHOPS)
    frame = Frame.around(_vectors(shops), width, height)
    positions = frame.positions(_vectors(shops))
    colours = np.where(shops["flagged"], palette.SUSPECT, palette.ACCENT)
    dots = _dots(positions, colours, np.full(len(shops), 5), [f"Shop: {name}" for name in shops["name"]])
    names = zip(shops["name"].astype(str), positions.tolist(), strict=True) if len(shops) <= 8 else ()
    labels = [Label(name if len(name) <= 24 else name[:23] + "…", at) for name, at in names]
    return _deck(frame, [dots], [*labels, *visited_cities(frame, _vectors(shops))], ground, dark, tiles)


def links_map(
    ones: pd.DataFrame,
    others: pd.DataFrame,
    shared: np.ndarray,
    *,
    ground: np.ndarray | None = None,
    dark: bool = False,
    tiles: bool = False,
    width: int = 760,
    height: int = 480,
) -> pydeck.Deck:
    """A line from each of the shops `ones` to the same row of `others`, as wide as they share reviewers."""
    ends = pd.concat([ones, others])
    frame = Frame.around(_vectors(ends), width, height)
    starts, stops = (frame.positions(_vectors(shops)).tolist() for shops in (ones, others))
    rows = zip(starts, stops, ones["name"], others["name"], shared.tolist(), strict=True)
    widest = max(int(shared.max()), 5)
    lines = [
        {
            "from": start,
            "to": stop,
            "colour": palette.rgb(palette.SUSPECT, 50 + 130 * count // widest),
            "width": round(1 + 3 * count / widest, 1),
            "tip": f"Shared fake reviewers: {count:,}\n{one}\n{other}",
        }
        for start, stop, one, other, count in rows
    ]
    shops = ends.assign(links=ends.groupby("product")["product"].transform("size")).drop_duplicates("product")
    dots = _dots(
        frame.positions(_vectors(shops)),
        [palette.SUSPECT] * len(shops),
        np.minimum(3 + np.log2(shops["links"].to_numpy()) / 2, 7),
        [
            f"Shop: {name}\nLinks shown: {links:,}"
            for name, links in zip(shops["name"], shops["links"], strict=True)
        ],
    )
    return _deck(frame, [_lines(lines), dots], visited_cities(frame, _vectors(shops)), ground, dark, tiles)


def _deck(
    frame: Frame,
    layers: list[pydeck.Layer],
    labels: list[Label],
    ground: np.ndarray | None,
    dark: bool,
    tiles: bool,
) -> pydeck.Deck:
    tiles = tiles and not frame.turned_to
    # With no provider and the style left unset, no tile is asked for. A style of None would ask Carto.
    base = (
        {"map_provider": "carto", "map_style": "dark" if dark else "light"}
        if tiles
        else {"map_provider": None}
    )
    # Names lie over lines and under points.
    lines = [layer for layer in layers if layer.id in ("rings", "lines")]
    names = lettering(frame, labels, dark, cities=not tiles)
    return _CompactDeck(
        [*([] if tiles else [ground_layer(frame, ground)]), *lines, *names, *layers[len(lines) :]],
        initial_view_state=pydeck.ViewState(frame.longitude, frame.latitude, frame.zoom),
        tooltip={"text": "{tip}"},
        **base,
    )


def _rings(frame: Frame, centre: np.ndarray) -> tuple[pydeck.Layer, list[Label]]:
    """Round distances from the centre, three of them in the opening view and more for zooming."""
    km_a_pixel = frame.km_a_pixel(frame.positions(centre)[1])
    in_view = [round_distance(km_a_pixel * frame.height * 0.6)]
    for _ in range(2):
        in_view.append(round_distance(in_view[-1] * 0.6))
    bearings = np.linspace(0, 360, 91)
    paths, labels = [], []
    for km in sorted({*in_view, *(km for km in (1, 10, 100) if km < in_view[-1] / 4)}, reverse=True):
        ring = frame.positions(circle(centre, km, bearings))
        # A ring that runs around a pole or off the edge of the world is drawn in pieces.
        pieces = np.split(ring, np.flatnonzero(np.abs(np.diff(ring[:, 0])) > 90) + 1)
        paths += [{"path": piece.tolist(), "tip": f"{in_words(km)} from the centre"} for piece in pieces]
        inside = (np.abs(frame.pixels(ring)) < (frame.width / 2 - 40, frame.height / 2 - 30)).all(axis=1)
        if km in in_view:
            labels += [Label(in_words(km), at, muted=True) for at in ring[inside][::6].tolist()]
    colour = palette.rgb(palette.ORDINARY, 130)
    layer = pydeck.Layer(
        "PathLayer", paths, id="rings", get_path="path", get_color=colour, pickable=True, **line_width(1)
    )
    return layer, labels


def _moves(seen: pd.DataFrame, positions: np.ndarray) -> pydeck.Layer:
    """The path, which fades into the past. A move has the colour of where it arrives."""
    leap = seen["leap"].to_numpy() if "leap" in seen else np.zeros(len(seen), bool)
    arrivals = np.union1d(np.arange(1, len(seen))[-MOST_MOVES:], np.flatnonzero(leap)[-MOST_MOVES:])
    colours, lines = seen["colour"].tolist(), []
    faintest = max(140 - len(arrivals), 55)
    for at in arrivals.tolist():
        opacity = int(faintest + (245 - faintest) * 0.88 ** (len(seen) - 1 - at))
        lines.append(
            {
                "from": positions[at - 1].tolist(),
                "to": positions[at].tolist(),
                "colour": palette.rgb(LEAP_COLOUR, 255) if leap[at] else palette.rgb(colours[at], opacity),
                "width": 3 if leap[at] else 1.5,
                "tip": f"From review {at:,} to {at + 1:,}" + (": too far for the time" if leap[at] else ""),
            }
        )
    return _lines(lines)


def _visits(seen: pd.DataFrame, positions: np.ndarray) -> pydeck.Layer:
    """A dot for each shop, in the colour of its latest review."""
    shop = ["product", "latitude", "longitude"]
    counted = seen.assign(reviews=seen.groupby(shop)["number"].transform("size"))
    last = counted.drop_duplicates(shop, keep="last").tail(MOST_SHOPS)
    days = last["date"].dt.strftime("%Y-%m-%d").fillna("no date")
    columns = (last["name"], last["number"], days, last["radius_km"], last["reviews"], last["exact"])
    tips = [
        f"Review {number:,}, {day}\n{name}\n{in_words(km)} from the centre"
        + (f"\n{reviews:,} reviews here" if reviews > 1 else "")
        + ("" if exact else "\nPlaced by its city's name")
        for name, number, day, km, reviews, exact in zip(
            *(column.tolist() for column in columns), strict=True
        )
    ]
    sizes = np.minimum((4 if len(last) < 200 else 2.5) + np.log2(last["reviews"].to_numpy()) / 1.5, 9)
    return _dots(positions[last["number"] - 1], last["colour"].tolist(), sizes, tips)


def _dots(positions: np.ndarray, colours: Iterable[str], sizes: np.ndarray, tips: list[str]) -> pydeck.Layer:
    """A tip must start with our own words: deck.gl would run a text that starts with "@@" as code."""
    rows = zip(positions.tolist(), colours, sizes.round(1).tolist(), tips, strict=True)
    return pydeck.Layer(
        "ScatterplotLayer",
        [
            {"at": at, "colour": palette.rgb(colour, 220), "size": size, "tip": tip}
            for at, colour, size, tip in rows
        ],
        id="shops",
        get_position="at",
        get_fill_color="colour",
        get_radius="size",
        radius_units="'pixels'",
        pickable=True,
    )


def _lines(lines: list[dict[str, object]]) -> pydeck.Layer:
    return pydeck.Layer(
        "LineLayer",
        lines,
        id="lines",
        get_source_position="from",
        get_target_position="to",
        get_color="colour",
        pickable=True,
        **line_width("width"),
    )


def _vectors(rows: pd.DataFrame) -> np.ndarray:
    return vectors_of(rows["latitude"].to_numpy(float), rows["longitude"].to_numpy(float))
