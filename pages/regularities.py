"""When and where do shops buy reviews?"""

import numpy as np
import streamlit as st

from spamviz.charts import regularities as figures
from spamviz.charts.maps import links_map
from spamviz.geo.places import missing_places, places
from spamviz.geo.regularities import MIN_SHOP_REVIEWS, SETTLED_REVIEWS, calendar, shop_ages, shop_counts
from spamviz.geo.sharing import BAND_EDGES_KM, MAP_SHOPS, linked_cities, shared_by_distance, shop_links
from spamviz.parameters import Parameter
from spamviz.study import Study
from spamviz.ui import downloads, links, session, text, widgets
from spamviz.ui.fake_source import DECISIONS, FLAGS, LABELS, choose_source
from spamviz.ui.maps import map_options, place_notes

MOST_LINKS, MAP_HEIGHT = 300, 480
MIN_SHARED = Parameter(
    "min_shared", 1, "Minimum shared fake reviewers", "Weaker links are left off the map.",
    low=1, high=10_000, slider_high=30,
)  # fmt: skip
NOTHING = {
    LABELS: "No label calls a review fake. Add a labels file on the upload page, or choose Flags.",
    DECISIONS: "No moderator has called anything fake yet. Work through the queue, or choose Flags.",
    FLAGS: "The method flags no review in this dump, so there is no pattern to show.",
}


@st.fragment
def show_calendar(study: Study, against: str) -> None:
    counts = study.get(calendar)
    if not counts["fake"].any():
        st.info("None of the fake reviews has a date.", icon=":material/info:")
        return
    yearly = st.toggle("Year by year", key="yearly", bind="query-params")
    draw = figures.by_period_and_year if yearly else figures.by_period
    for column, period in zip(st.columns(2, gap="large"), ("month", "weekday"), strict=True):
        column.markdown(f"**By {period}**")
        widgets.chart(draw(counts, period, against), period, column)


def show_ages(study: Study, against: str) -> None:
    st.markdown("**By the shop's age**")
    if reason := study.dump.lacks("date"):
        st.info(f"Can't tell a shop's age: {reason}.", icon=":material/info:")
        return
    ages = study.get(shop_ages)
    which = f"open for a year, with more than {SETTLED_REVIEWS} reviews"
    if not ages.periods["fake"].any():
        st.info(f"Among shops {which}, none got a fake review in its first year.", icon=":material/info:")
        return
    widgets.chart(figures.by_shop_age(ages, against), "ages")
    standing_in = (
        f" For {ages.undated:,} the first review stands in for the opening, which lifts the first days."
    )
    st.caption(f"{text.count(ages.shops, 'shop')} {which}." + standing_in * bool(ages.undated))


def show_distances(study: Study, against: str) -> None:
    bands = study.get(shared_by_distance)
    if not bands["fake"].any():
        st.info("No two of these shops share a fake reviewer.", icon=":material/info:")
        return
    left, right = st.columns(2, gap="large")
    left.markdown("**Shared reviewers**, over all pairs of shops")
    widgets.chart(figures.shared_counts(bands, against), "shared_counts", left)
    right.markdown("**Shared reviewers**, as a share for the mean pair")
    widgets.chart(figures.shared_shares(bands, against), "shared_shares", right)
    estimated = " There are too many pairs to visit, so these are estimates from a sample."
    st.caption(
        "The axes are logarithmic and the classes differ in size, so compare slopes."
        + estimated * bands.attrs["sampled"]
    )


@st.fragment
def show_links(study: Study) -> None:
    st.markdown("**Shops joined by shared fake reviewers**")
    first, left, middle, right = st.columns([4, 5, 4, 3], gap="medium", vertical_alignment="center")
    cities = study.get(linked_cities)
    city = first.selectbox(
        "City", list(cities), None, placeholder="Everywhere", key="city", bind="query-params"
    )
    least = widgets.control(MIN_SHARED, left)
    distances = {f"{km:g} km": km for km in BAND_EDGES_KM} | {"Any": np.inf}
    within = middle.select_slider(
        "At most this far apart", list(distances), "Any", key="within", bind="query-params"
    )
    options = map_options(study, right)

    every, located = study.get(shop_links), study.get(places)
    wanted = (every["shared"] >= least) & (every["km"] <= distances[within])
    if city:
        wanted &= every["city"] == cities[city]
    rows = np.flatnonzero(wanted)
    if not len(rows):
        st.info("No two shops are that close and share that many.", icon=":material/info:")
        return
    shown = every.iloc[rows[:MOST_LINKS]]
    ones, others = located.shops(shown["one"].to_numpy()), located.shops(shown["other"].to_numpy())
    deck = links_map(ones, others, shown["shared"].to_numpy(), height=MAP_HEIGHT, **options)
    st.container(border=True).pydeck_chart(deck, height=MAP_HEIGHT, key=f"links:{city}")
    among = f", among the {MAP_SHOPS:,} shops with the most fake reviewers" * bool(every.attrs["left_out"])
    st.caption(f"The strongest {len(shown):,} of {text.count(len(rows), 'link')}{among}.")
    table = shown[["shared", "km"]].reset_index(drop=True)
    table = table.assign(
        one=ones["product"], one_name=ones["name"], other=others["product"], other_name=others["name"]
    )
    titles = {
        "shared": "Shared fake reviewers",
        "km": st.column_config.NumberColumn("Distance, km", format="%,.1f"),
        "one": "Shop",
        "other": "Other shop",
        **dict.fromkeys(["one_name", "other_name"], "Name" if "product_name" in study.dump.roles else None),
    }
    links.table(
        table,
        "pairs",
        {"one": "product", "other": "product"},
        column_config=titles,
        height=min(35 * len(table) + 38, 248),
    )
    downloads.table(table, "shop-links", "Download these links")


def show_when(study: Study, against: str) -> None:
    st.subheader(
        "When", help="SpamTracer, Figure 6 a and b. Days are calendar days, in UTC where a time has a zone."
    )
    if reason := study.dump.lacks("date"):
        st.info(f"Can't count reviews by month or weekday: {reason}.", icon=":material/info:")
    else:
        show_calendar(study, against)


@st.fragment
def show_shops(study: Study, against: str) -> None:
    left, right = st.columns(2, gap="large", vertical_alignment="bottom")
    left.subheader("Which shops", help="SpamTracer, Figure 6 c and d.")
    study = study.with_settings(min_shop_reviews=widgets.control(MIN_SHOP_REVIEWS, right))
    left, right = st.columns(2, gap="large")
    with left:
        show_ages(study, against)
    right.markdown("**By their share of fake reviews**")
    shares = study.get(shop_counts).by_share(study.value(MIN_SHOP_REVIEWS))
    widgets.chart(figures.shops_by_share(shares), "shares", right)
    right.caption(
        f"{shares['shops'][1:].sum():,} of {text.count(shares['shops'].sum(), 'shop')} got a fake review."
    )

    st.subheader(
        "Where",
        help="SpamTracer, Figure 6 e and f. Two shops share a reviewer who reviewed both. "
        "The share divides by the reviewers of one shop plus those of the other.",
    )
    if reason := missing_places(study, to="measure distances between shops"):
        st.info(reason, icon=":material/info:")
        session.offer_demo()
    else:
        show_distances(study, against)


st.title("Regularities")
st.caption("When and where do shops get fake reviews, whether they buy them or are attacked?")
view = session.current()
view.require(to="look for regularities")
controls = st.container(horizontal=True, gap="medium")
source, chosen = choose_source(view, controls)

if chosen is None or not (counts := chosen.get(shop_counts)).fake.any():
    st.info(NOTHING[source], icon=":material/info:")
    session.offer_demo()
else:
    fake, rest = int(counts.fake.sum()), int(counts.judged.sum() - counts.fake.sum())
    st.markdown(
        f"**{text.count(fake, 'flagged review' if source == FLAGS else 'fake review')}** "
        f"beside {text.count(rest, 'genuine one' if source == LABELS else 'other')}. "
        "A peak that both curves have is no finding: look for where they part."
        + ' Below, "fake" means flagged, which is no proof.'
        * (source == FLAGS)
    )
    comparison = figures.GENUINE if source == LABELS else figures.OTHERS
    show_when(chosen, comparison)
    show_shops(chosen, comparison)
    if not missing_places(chosen, to="draw the map"):
        if len(chosen.get(shop_links)):
            show_links(chosen)
        place_notes(chosen)
