"""What the pages with a map share."""

from typing import Any

import streamlit as st

from spamviz.geo.places import places
from spamviz.study import Study
from spamviz.ui import text


def map_options(study: Study, where: Any = st) -> dict[str, Any]:
    """`ground`, `dark` and `tiles`, for the functions of `charts.maps`."""
    # Not in the URL: whoever opens a link decides for themselves whether to tell a third party.
    tiles = where.toggle(
        "Street map",
        key="tiles",
        help="Fetches map tiles from CARTO, which then learns what places you look at. "
        "Without it, the map needs no network.",
    )
    return {"ground": study.get(places).vectors, "dark": st.context.theme.type == "dark", "tiles": tiles}


def place_notes(study: Study) -> None:
    st.caption(
        " ".join(
            [
                *map(text.plain, study.get(places).notes),
                "Grey dots are towns (GeoNames, CC BY 4.0) and other shops.",
            ]
        )
    )
