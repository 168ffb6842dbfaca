"""One palette for every chart, after Okabe and Ito's colours for colour-blind readers.

Each colour is a middle tone that reads on the light and the dark theme. Text and backgrounds are
left to the theme.
"""

SUSPECT = "#D55E00"  # flagged or fake, and nothing else
ORDINARY = "#8B97A6"  # everybody else
GENUINE = "#009E73"  # known to be genuine
UNSURE = "#CC79A7"
ACCENT = "#2F86C5"  # the selection, or a series that implies no verdict

CATEGORIES = [ACCENT, "#E69F00", GENUINE, UNSURE, "#56B4E9", "#B5A820", "#8672D6", "#A0785A"]


def rgb(colour: str, alpha: int | None = None) -> list[int]:
    """The channels from 0 to 255, as pydeck takes them."""
    channels = list(bytes.fromhex(colour.removeprefix("#")))
    return channels if alpha is None else [*channels, alpha]


def translucent(colour: str, alpha: float) -> str:
    red, green, blue = rgb(colour)
    return f"rgba({red},{green},{blue},{alpha})"
