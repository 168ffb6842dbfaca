"""Users' text in a Plotly figure, which reads tags, entities and `%{...}` templates."""

import html
import unicodedata


def literal(text: object, longest: int | None = None) -> str:
    return html.escape(_cut(text, longest), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def room_for(text: object, longest: int | None = None) -> int:
    """Pixels that hold the text at a chart's usual size, in bold too."""
    return sum(
        14 if unicodedata.east_asian_width(letter) in "WF" else 7 if letter.islower() else 9
        for letter in _cut(text, longest)
    )


def _cut(text: object, longest: int | None) -> str:
    shown = str(text)
    return shown[: longest - 1] + "…" if longest and len(shown) > longest else shown
