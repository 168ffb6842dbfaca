"""One account on /trajectories: choosing it, its map with a time slider, and what the chains make of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import streamlit as st

from spamviz.cases.report import score_text
from spamviz.charts import maps, palette
from spamviz.charts.radii import radius_over_time
from spamviz.geo.chain import observed, radius_of
from spamviz.geo.leaps import TOP_KMH, hops, leaps
from spamviz.geo.radius import tracks
from spamviz.geo.sphere import in_words
from spamviz.methods.spamtracer import reasons
from spamviz.study import Study
from spamviz.ui import links, text, widgets
from spamviz.ui.tracing import Tracing
lazy from spamviz.geo.fitting import decode

_MAP_HEIGHT = 460
_SCORE_HELP = "SpamTracer's probability that the account is fake, from the two likelihoods and the prior."
_FIT_HELP = "The logarithm of the track's likelihood under this chain. The higher of the two fits better."
SURPRISE_HELP = (
    "How much worse than the average the chain predicts this account's reviews, in log-likelihood a review. "
    "An unusual track is no evidence of a fake."
)


@dataclass(frozen=True, eq=False)
class Scene:
    """What the page's controls have chosen."""

    study: Study
    tracing: Tracing
    prior: float | None
    visits: bool
    home_only: bool
    map_options: dict[str, Any]


def choose_account(
    label: str, key: str, offered: list[str], where: Any, optional: bool = False
) -> str | None:
    """One of the offered ids, or any that is typed. The URL keeps it under `key`."""
    linked = st.query_params.get(key)
    chosen = text.account_id(linked) if linked else None if optional else offered[0]
    shown = chosen and text.account(chosen)
    if linked and shown:
        st.query_params[key] = shown  # so a link holds no name that the pseudonym switch hides

    def remember() -> None:
        if picked := st.session_state[f"_{key}"]:
            st.query_params[key] = picked.strip()
        else:
            st.query_params.pop(key, None)

    st.session_state[f"_{key}"] = shown
    where.selectbox(
        label,
        list(dict.fromkeys([*text.accounts(offered), *([shown] if shown else [])])),
        index=None,
        key=f"_{key}",
        on_change=remember,
        accept_new_options=True,
        placeholder="Choose, or type any id",
        help="The list follows the ranking below. For any other account, type its id and press Enter.",
    )
    return chosen


def map_buttons(accounts: list[str]) -> Any:
    """A table's column whose buttons put the row's account on the map."""

    def choose() -> None:
        st.query_params["account"] = text.account(accounts[st.session_state["_mapped"].row])

    return st.column_config.ButtonColumn(
        "Map", width=50, help="Show it on the map above.", type="tertiary", on_click=choose, key="_mapped"
    )


def show_account(scene: Scene, account: str, slot: str, wide: bool) -> None:
    code = pc.index(scene.study.dump.reviewer_ids, account).as_py()
    name = text.plain(text.account(account))
    if code < 0:
        st.info(f"This dump has no account {name}.", icon=":material/search_off:")
    elif not scene.study.get(tracks).sizes[code]:
        st.info(f"None of the shops that {name} reviewed has a place.", icon=":material/location_off:")
        links.case("reviewer", account, "Open its case")
    else:
        _show_track(scene, account, code, slot, wide)


@st.fragment
def _show_track(scene: Scene, account: str, code: int, slot: str, wide: bool) -> None:
    found, row = scene.study.get(tracks), scene.tracing.row_of(code)
    track = found.of(code)
    if scene.visits:
        track["leap"] = scene.study.get(leaps)[found.span(code)]
    colours, legend = _colours(scene.tracing, row, track)

    left, right = st.columns([3, 2], gap="medium") if wide else (st.container(), st.container())
    with left:
        picture = st.container()
        upto = _time_slider(track, slot, code)
        deck = maps.track_map(
            track,
            found.centre(code),
            colours=colours,
            upto=upto,
            home_only=scene.home_only,
            width=490 if wide else 400,
            height=_MAP_HEIGHT,
            **scene.map_options,
        )
        picture.container(border=True).pydeck_chart(
            deck, height=_MAP_HEIGHT, key=f"map:{slot}:{code}:{scene.home_only}"
        )
        marks = [f':color[●]{{foreground="{colour}"}}&nbsp;{name}' for name, colour in legend.items()]
        cut = f" The path shows the last {maps.MOST_MOVES} moves." * (upto > maps.MOST_MOVES + 1)
        cut += f" Only the last {maps.MOST_SHOPS:,} shops are drawn." * (
            track["product"][:upto].nunique() > maps.MOST_SHOPS
        )
        states = ["Hidden state:"] * (row is not None)
        st.markdown(" &ensp;".join([*states, *marks, "**+**&nbsp;Centre", "◯&nbsp;Latest review"]))
        if cut:
            st.caption(cut)
    with right:
        home = found.home_name(code)
        st.markdown(
            f"**{text.plain(text.account(account))}** has {text.count(len(track), 'located review')}, "
            f"{track['at_home'].sum():,} in its home city{f', {text.plain(home)}' if home else ''}."
        )
        _show_figures(scene, row)
        widgets.chart(radius_over_time(track, colours, upto), key=f"radius:{slot}")
        if row is not None and scene.tracing.model:
            st.caption(text.plain(reasons(scene.study, scene.tracing.model, np.array([code]))[0]))
        links.case("reviewer", account, "Open its case")
    if scene.visits:
        _show_leaps(track, slot)


def _colours(tracing: Tracing, row: int | None, track: pd.DataFrame) -> tuple[list[str], dict[str, str]]:
    """A colour for each review, and what the colours mean."""
    if row is None:
        return [palette.ACCENT] * len(track), {"Shop": palette.ACCENT}

    chain = tracing.likelier_chain(row)
    colours = maps.state_colours(len(chain.means))
    states = decode(chain, observed(track["radius_km"].to_numpy()))
    typical = zip(chain.state_names, radius_of(chain.means), strict=True)
    names = [f"{name} (about {in_words(km)})".replace(" ", "&nbsp;") for name, km in typical]
    return np.array(colours)[states].tolist(), dict(zip(names, colours, strict=True))


def _time_slider(track: pd.DataFrame, slot: str, code: int) -> int:
    if len(track) == 1:
        return 1
    key = f"{slot}_upto_{code}"  # one for each account, so that the next starts at its end
    row = st.container(horizontal=True, vertical_alignment="center")
    upto = row.slider("Time: up to review", 1, len(track), len(track), key=key, bind="query-params")
    date = track["date"].iloc[upto - 1]
    row.caption("No date" if pd.isna(date) else f"{date:%Y-%m-%d}", width=80)
    return upto


def _show_figures(scene: Scene, row: int | None) -> None:
    tracing = scene.tracing
    if row is None:
        st.caption("That is fewer than the minimum, so the chains give it no score.")
        return
    figures = st.container(horizontal=True)
    if tracing.model:
        score = tracing.model.scores(scene.prior)[row]
        figures.metric("Score", score_text(min(score, 0.999)), help=_SCORE_HELP)
        for name, fits in tracing.log_likelihoods.items():
            figures.metric(f"Fit as {name.lower()}", f"{fits[row]:,.1f}", help=_FIT_HELP)
    else:
        rank = int((tracing.suspicion > tracing.suspicion[row]).sum()) + 1
        figures.metric("Surprise", f"{tracing.suspicion[row]:.2f}", help=SURPRISE_HELP)
        figures.metric(f"Rank of {len(tracing.accounts):,}", f"{rank:,}")
        figures.metric("Log-likelihood", f"{tracing.log_likelihoods['Everybody'][row]:,.0f}")


def _show_leaps(track: pd.DataFrame, slot: str) -> None:
    impossible = hops(track)[track["leap"]]
    if impossible.empty:
        st.caption("Each of its visits could be reached in time from the one before.")
        return
    st.markdown(
        f':color[**━**]{{foreground="{maps.LEAP_COLOUR}"}} **{text.count(len(impossible), "move")} that no '
        f"person could make**, even at {TOP_KMH:,} km/h. "
        "A wrongly placed shop or a late check-in looks the same."
    )
    number = st.column_config.NumberColumn
    titles = {
        "date": st.column_config.DatetimeColumn("Arrived", format="YYYY-MM-DD HH:mm:ss"),
        "from": "From",
        "to": "To",
        "km": number("Distance, km", format="%,.1f"),
        "minutes": number("Minutes", format="%,.1f"),
    }
    cases = {"from": "product", "to": "product"}
    height = min(35 * len(impossible) + 38, 215)
    links.table(impossible, f"leaps:{slot}", cases, limit=200, column_config=titles, height=height)
