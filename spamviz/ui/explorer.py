"""The colluder graph on screen: a gallery of communities, or one of them to expand.

`study` follows the sliders and decides the links. `arranged` holds the settings at which communities
were found, and decides who is drawn and where. The URL has `community` or `around`, `expand` and `account`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from spamviz.charts.network import account_network
from spamviz.collusion import layout
from spamviz.collusion.communities import Communities, communities
from spamviz.dumps.labels import FAKE
from spamviz.study import Study
from spamviz.ui import account_panel, account_search, links, network, text
from spamviz.ui.suspects import Suspects
from spamviz.ui.view import View

DRAWN_LINKS = 600
LISTED = 200
EXPANSIONS = 25
SELECTION = ("community", "around", "expand", "account")


def open_community(place: int | None = None) -> None:
    for key in SELECTION:
        st.query_params.pop(key, None)
    if place is not None:
        st.query_params["community"] = str(place + 1)


@dataclass(frozen=True, eq=False)
class Explorer:
    view: View
    study: Study
    arranged: Study
    suspects: Suspects

    @property
    def communities(self) -> Communities:
        return self.arranged.get(communities)

    def show(self) -> None:
        linked, around = st.query_params.get("community", ""), account_search.in_url(self.view, "around")
        if around:
            self._show_open(None, around[0])
        elif linked.isdecimal() and len(linked) < 10 and 0 < int(linked) <= len(self.communities):
            self._show_open(int(linked) - 1, None)
        elif len(self.communities):
            self._show_gallery()
        else:
            st.info("No accounts are linked at these settings.", icon=":material/info:")

    def go_to(self, account: int) -> None:
        """Select an account in its community, or among its neighbours if it is not drawn there."""
        place = int(self.communities.of_account[account])
        drawn = place >= 0 and account in self.communities.members.of(place)[: layout.OPEN_ACCOUNTS]
        open_community(place if drawn else None)
        account_search.to_url(self.view, "around", [] if drawn else [account])
        account_search.to_url(self.view, "account", [account])

    def _show_gallery(self) -> None:
        found = self.communities
        ranked = self._kept(
            ("ranked", self.suspects.version), lambda: found.ranked(self.suspects.classes == FAKE)
        )
        first = ranked.head(layout.GALLERY_CELLS)
        places = tuple(first.index.tolist())
        spots = self._kept(("gallery", places), lambda: layout.gallery(self.arranged, places))
        inner = layout.links_among(self.study, spots["code"].to_numpy())
        inner = inner.where(found.of_account[inner.source] == found.of_account[inner.target])
        captions = pd.DataFrame(layout.cell_middles(len(places)), columns=["x", "y"])
        captions["y"] += 0.44 * layout.CELL[1]
        captions["id"] = [f"community-{place}" for place in places]
        captions["text"] = [
            f"Community {place + 1}: {size:,} accounts" for place, size in first["accounts"].items()
        ]
        drawn = layout.spread_links(inner, DRAWN_LINKS)

        def clicked(node: int | str) -> None:
            if isinstance(node, str):
                open_community(int(node.removeprefix("community-")))
            else:
                self.go_to(node)

        network.show(
            account_network(self._described(spots), drawn, labelled=False, captions=captions),
            "network",
            scene=f"{places} {hash(self.arranged.key(communities))}",
            on_click=clicked,
            description="The first communities of the table below",
            height=min(560, 60 + 190 * -(-len(places) // layout.GALLERY_COLUMNS)),
        )
        st.caption(
            f"Drawn: {len(places)} of {text.count(len(found), 'community', 'communities')}, those with most "
            f"{self.suspects.words[FAKE]} accounts first and then the tightest; "
            f"up to {layout.GALLERY_ACCOUNTS} accounts of each; {_some(len(drawn), len(inner))} inside them. "
            f"Click one to open it. {self.suspects.legend()}"
        )
        self._list_communities(ranked.head(LISTED).copy())

    def _list_communities(self, rows: pd.DataFrame) -> None:
        found, word, places = self.communities, self.suspects.words[FAKE], rows.index.tolist()
        rows.insert(0, "community", [f"Community {place + 1}" for place in places])
        rows["reviewer"] = self.study.dump.reviewer_ids.take(
            found.members.rows[found.members.starts[places]]
        ).to_pylist()
        columns = {
            "community": st.column_config.ButtonColumn(
                "Community", type="tertiary", alignment="left", key="listed_community",
                on_click=lambda: open_community(places[st.session_state["listed_community"].row]),
            ),
            "accounts": st.column_config.NumberColumn("Accounts", format="localized"),
            "suspects": st.column_config.NumberColumn(word.capitalize(), format="localized"),
            "knit": st.column_config.NumberColumn(
                "Tightness", format="%.2f", help="The summed weight of a member's links inside, on average."
            ),
            "reviewer": "Best linked account",
        }  # fmt: skip
        links.table(rows, "communities", {"reviewer": "reviewer"}, total=len(found), column_config=columns)
        if found.clustered < found.links:
            st.caption(
                f"Communities come from the strongest {found.clustered:,} of {found.links:,} links. "
                "The search finds the other accounts too."
            )

    def _show_open(self, place: int | None, around: int | None) -> None:
        view = self.view
        expanded = account_search.in_url(view, "expand")[:EXPANSIONS]
        spots = self._layout(place, around, expanded)
        codes = spots["code"].to_numpy()
        selected = next(
            (code for code in account_search.in_url(view, "account") if code in codes), int(codes[0])
        )
        among = layout.links_among(self.study, codes)
        drawn = layout.spread_links(among, DRAWN_LINKS, selected)

        def expand(account: int | str) -> None:
            account_search.to_url(view, "expand", [*expanded, int(account)])

        heading = st.container(horizontal=True, vertical_alignment="center")
        heading.button("All communities", icon=":material/arrow_back:", on_click=open_community)
        if place is None:
            heading.markdown(f"**Around {text.plain(account_search.names_of(view, codes[:1])[0])}**")
        else:
            members = self.communities.members.of(place)
            suspect = np.count_nonzero(self.suspects.classes[members] == FAKE)
            heading.markdown(
                f"**Community {place + 1:,}**: {text.count(len(members), 'account')}, "
                f"{suspect:,} {self.suspects.words[FAKE]}"
            )
        left, right = st.columns([5, 3])
        with left:
            network.show(
                account_network(self._described(spots), drawn),
                "network",
                scene=f"{place} {around} {hash(self.arranged.key(communities))}",
                selected=selected,
                on_click=lambda account: account_search.to_url(view, "account", [int(account)]),
                on_double_click=expand,
            )
            st.caption(
                f"Drawn: {text.count(len(codes), 'account')} and {_some(len(drawn), len(among))} among them. "
                "Click an account to see its partners; double-click to add its neighbours. "
                f"{self.suspects.legend()} A pale one has no link here."
            )
        more = len(self._layout(place, around, [*expanded, selected][:EXPANSIONS])) - len(spots)
        with right:
            account_panel.show(view, self.study, self.suspects, selected, partial(expand, selected), more)

    def _layout(self, place: int | None, around: int | None, expanded: list[int]) -> pd.DataFrame:
        def compute() -> pd.DataFrame:
            if expanded:
                before = self._layout(place, around, expanded[:-1])
                return layout.expanded(self.arranged, before, expanded[-1])
            if around is not None:
                return layout.expanded(self.arranged, layout.alone(self.arranged, around), around)
            return layout.opened(self.arranged, place or 0)

        return self._kept((place, around, *expanded), compute)

    def _kept(self, key: tuple, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        return self.view.recall(("layout", self.arranged.key(communities), *key), compute)

    def _described(self, spots: pd.DataFrame) -> pd.DataFrame:
        codes = spots["code"].to_numpy()
        homes = [f"; community {place + 1:,}" * (place >= 0) for place in spots["community"].tolist()]
        return spots.assign(
            name=account_search.names_of(self.view, codes),
            colour=self.suspects.colours(codes),
            note=[note + home for note, home in zip(self.suspects.notes(codes), homes, strict=True)],
        )


def _some(drawn: int, count: int) -> str:
    return f"{drawn:,} of the " * (drawn < count) + text.count(count, "link")
