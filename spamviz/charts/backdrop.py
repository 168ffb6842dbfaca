"""What makes a map readable with no tiles: a frame, the world's towns as dots, city names and a scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pydeck

from spamviz.charts import palette
from spamviz.geo.gazetteer import gazetteer
from spamviz.geo.sphere import EARTH_KM, compass, degrees_of, in_words, vectors_of

_WORLD_PIXELS = 512  # deck.gl's world at zoom 0
_MERCATOR_END, _POLAR = 85, 80
_CLOSEST_ZOOM = 12.5
_MOST_DOTS, _MOST_NAMES = 2_000, 70  # each dot is drawn again on every move of a slider
_TEXT_PIXELS = 13
_SLACK = 50  # pixels


@dataclass(frozen=True)
class Frame:
    """The opening view of a map. Its longitudes run on past 180, so that the date line cuts nothing."""

    latitude: float
    longitude: float
    zoom: float
    width: int
    height: int
    # Mercator has no poles. Near one, the globe is turned until this position lies on the equator.
    turned_to: tuple[float, float] | None = None

    @classmethod
    def around(cls, vectors: np.ndarray, width: int, height: int) -> Frame:
        latitude, longitude = degrees_of(vectors)
        turned_to = None
        if np.abs(latitude).max() > _POLAR:
            polar = np.abs(latitude).argmax()
            turned_to = (float(latitude[polar]), float(longitude[polar]))
            latitude, longitude = degrees_of(vectors @ compass(vectors[polar]).T)
        eastward = np.sort(longitude)
        gaps = np.diff(eastward, append=eastward[0] + 360)
        across = 360 - gaps.max()
        middle = (eastward[gaps.argmax()] - across / 2 + 180) % 360 - 180
        south, north = _mercator(np.array([latitude.min(), latitude.max()]))
        pixels_a_degree = min((width - 110) / max(across, 1e-9), (height - 110) / max(north - south, 1e-9))
        zoom = min(np.log2(pixels_a_degree * 360 / _WORLD_PIXELS), _CLOSEST_ZOOM)
        return cls(
            float(_latitude((south + north) / 2)), float(middle), float(zoom), width, height, turned_to
        )

    @property
    def pixels_a_degree(self) -> float:
        return _WORLD_PIXELS * 2**self.zoom / 360

    @property
    def one_city(self) -> bool:
        return self.km_a_pixel(self.latitude) < 0.5

    def km_a_pixel(self, latitude: float) -> float:
        return np.radians(EARTH_KM) * np.cos(np.radians(latitude)) / self.pixels_a_degree

    def positions(self, vectors: np.ndarray) -> np.ndarray:
        """Longitude and latitude as deck.gl takes them, to about a metre."""
        if self.turned_to:
            vectors = vectors @ compass(vectors_of(*self.turned_to)).T
        latitude, longitude = degrees_of(vectors)
        longitude = (longitude - self.longitude + 180) % 360 - 180 + self.longitude
        return np.stack([longitude, np.clip(latitude, -_MERCATOR_END, _MERCATOR_END)], axis=-1).round(5)

    def pixels(self, positions: np.ndarray) -> np.ndarray:
        """Right and up from the middle of the opening view."""
        up = _mercator(positions[..., 1]) - _mercator(self.latitude)
        return np.stack([positions[..., 0] - self.longitude, up], axis=-1) * self.pixels_a_degree

    def position_at(self, right: float, up: float) -> tuple[float, float]:
        latitude = _latitude(_mercator(self.latitude) + up / self.pixels_a_degree)
        return self.longitude + right / self.pixels_a_degree, float(np.clip(latitude, -_POLAR, _POLAR))


class Label(NamedTuple):
    text: str
    position: Sequence[float]
    muted: bool = False


def ground_layer(frame: Frame, shops: np.ndarray | None) -> pydeck.Layer:
    """Towns show where the land is. Within a city, the positions of the dump's shops show its shape."""
    dots = _towns(frame)[0]
    if shops is not None and frame.one_city and not frame.turned_to:
        reach = 2 * frame.width * frame.km_a_pixel(frame.latitude) / EARTH_KM
        near = np.flatnonzero(shops @ vectors_of(frame.latitude, frame.longitude) > np.cos(reach))
        positions = frame.positions(shops[near[: 10 * _MOST_DOTS]])
        dots = dots + positions[_one_a_square(frame, positions, 5)[:_MOST_DOTS]].tolist()
    return pydeck.Layer(
        "ScatterplotLayer",
        dots,
        id="ground",
        get_position="-",
        get_fill_color=palette.rgb(palette.ORDINARY, 95),
        radius_min_pixels=1.5,
        radius_max_pixels=1.5,
    )


def lettering(frame: Frame, own: Sequence[Label], dark: bool, cities: bool = True) -> list[pydeck.Layer]:
    """The scale, the map's own labels and the largest cities' names, as far as they have room."""
    left, bottom = frame.position_at(24 - frame.width / 2, 18 - frame.height / 2)
    km = round_distance(130 * frame.km_a_pixel(bottom))
    right = left + km / frame.km_a_pixel(bottom) / frame.pixels_a_degree
    top = frame.position_at(0, 24 - frame.height / 2)[1]
    scale = Label(in_words(km), ((left + right) / 2, bottom))

    ink, muted, paper = ([226, 230, 236], [150, 160, 174], [20, 23, 29]) if dark else (
        [40, 46, 56], [100, 110, 124], [255, 255, 255]
    )  # fmt: skip
    towns = _towns(frame)[1] if cities else []
    # Muted labels come with several positions to try, so they give way to the largest cities.
    bold, faint = ([label for label in own if label.muted is wanted] for wanted in (False, True))
    labels = _with_room(frame, [scale, *bold, *towns[:8], *faint, *towns[8:]])
    return [
        pydeck.Layer(
            "PathLayer",
            [{"path": [[left, top], [left, bottom], [right, bottom], [right, top]]}],
            id="scale",
            get_path="path",
            get_color=ink,
            **line_width(1.5),
        ),
        pydeck.Layer(
            "TextLayer",
            # deck.gl would run a text that starts with "@@" as code.
            [
                {
                    "text": f" {label.text} ",
                    "at": label.position,
                    "offset": [0, -_lift(frame, label)],
                    "ink": muted if label.muted else ink,
                }
                for label in labels
            ],
            id="labels",
            get_text="text",
            get_position="at",
            get_color="ink",
            get_size=_TEXT_PIXELS,
            get_pixel_offset="offset",
            character_set="'auto'",
            font_family="'sans-serif'",
            font_settings={"fontSize": 2 * _TEXT_PIXELS},
            background=True,
            get_background_color=[*paper, 170],
        ),
    ]


def visited_cities(frame: Frame, vectors: np.ndarray) -> list[Label]:
    """The cities that hold the most of these positions, however small they are."""
    if frame.one_city:  # the point that stands for the city may lie out of view
        name = gazetteer().name_near(vectors[0])
        return [Label(f"Around {name}", frame.position_at(0, frame.height / 2 - 30))] if name else []
    positions = frame.positions(vectors)
    column, row = (frame.pixels(positions) // 30).T
    _, first, counts = np.unique(column * 10_000 + row, return_index=True, return_counts=True)
    labels: dict[str, Label] = {}
    for index in first[np.argsort(-counts, kind="stable")[:12]]:
        if name := gazetteer().name_near(vectors[index]):
            labels.setdefault(name, Label(name, positions[index].tolist()))
    return list(labels.values())


def line_width(pixels: float | str) -> dict[str, Any]:
    return {"get_width": pixels, "width_units": "'pixels'"}


def round_distance(most_km: float) -> float:
    """The largest of ..., 1, 2, 5, 10, ... km that fits."""
    power = 10 ** np.floor(np.log10(most_km))
    return float(power * max(digit for digit in (1, 2, 5) if digit == 1 or digit * power <= most_km))


@lru_cache(maxsize=16)
def _towns(frame: Frame) -> tuple[list[list[float]], list[Label]]:
    """Dots and names, the largest first."""
    towns = gazetteer()
    positions = frame.positions(towns.vectors)
    dots = positions[_one_a_square(frame, positions, 5)[:_MOST_DOTS]]
    named = _one_a_square(frame, positions, 60)[:_MOST_NAMES]
    return dots.tolist(), [Label(towns.name[town], positions[town].tolist(), muted=True) for town in named]


def _one_a_square(frame: Frame, positions: np.ndarray, side: int) -> np.ndarray:
    """The first position in each square of the view and its surroundings, which a wide window shows."""
    pixels = frame.pixels(positions)
    near = np.flatnonzero((np.abs(pixels) < (1.3 * frame.width, 0.7 * frame.height)).all(axis=1))
    column, row = (pixels[near] // side).T
    return near[np.sort(np.unique(column * 10_000 + row, return_index=True)[1])]


def _lift(frame: Frame, label: Label) -> int:
    """Pixels that a label stands above its point. A district is no point, so its name lies on it."""
    return 0 if label.muted and frame.one_city else 16


def _with_room(frame: Frame, labels: list[Label]) -> list[Label]:
    """Each label that is whole in the opening view, and neither covers nor repeats an earlier one."""
    x, y = frame.pixels(np.array([label.position for label in labels])).T
    y += [_lift(frame, label) for label in labels]
    half = np.array([len(label.text) * 0.29 * _TEXT_PIXELS + 12 for label in labels])
    half[0] = 90  # no other distance may stand beside the scale
    covers = (np.abs(x - x[:, None]) < half + half[:, None]) & (np.abs(y - y[:, None]) < 2.2 * _TEXT_PIXELS)
    texts = np.array([label.text for label in labels])
    covers[1:, 1:] |= texts[1:] == texts[1:, None]  # but a ring may be as far out as the scale is long
    # The map may be a little wider than the frame. A town's name that its edge could cut is left out.
    sideways = np.abs(np.abs(x) - (frame.width + _SLACK) / 2) < half - 12 + _SLACK / 2
    cut = (sideways | (np.abs(np.abs(y) - frame.height / 2) < _TEXT_PIXELS)) & [one.muted for one in labels]
    kept: list[int] = []
    for index in np.flatnonzero(~cut).tolist():
        if not covers[index, kept].any():
            kept.append(index)
    return [labels[index] for index in kept]


def _mercator(latitude: np.ndarray | float) -> np.ndarray:
    return np.degrees(np.arcsinh(np.tan(np.radians(np.clip(latitude, -_MERCATOR_END, _MERCATOR_END)))))


def _latitude(mercator: np.ndarray | float) -> np.ndarray:
    return np.degrees(np.arctan(np.sinh(np.radians(mercator))))
