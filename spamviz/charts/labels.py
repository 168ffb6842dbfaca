"""Users' text in a Plotly figure, which reads tags, entities and `%{...}` templates."""

import html


def literal(text: object, longest: int | None = None) -> str:
    shown = str(text)
    if longest and len(shown) > longest:
        shown = shown[: longest - 1] + "…"
    return html.escape(shown, quote=False).replace("%", "&#37;").replace("$", "&#36;")
