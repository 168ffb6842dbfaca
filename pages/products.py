"""Whose rating was moved, and by how much?"""

from functools import partial

import pandas as pd
import streamlit as st

from spamviz.charts.timeline import rating_over_time
from spamviz.parameters import Parameter
from spamviz.results import findings, overview, ratings
from spamviz.ui import downloads, links, session, text, widgets

SHOWN = 200
MOST_CAMPAIGNS = 6
LEAST_REVIEWS = Parameter(
    "least_reviews", 1, "At least this many reviews", "A rating from a few reviews moves easily.",
    low=1, high=100_000, slider_high=100,
)  # fmt: skip
OUTCOMES = {
    "failed": ":red-badge[:material/error: Failed]",
    "cleared": ":blue-badge[:material/gavel: No longer flagged]",
    "passed": ":green-badge[:material/check: Passed]",
    "not possible": ":gray-badge[:material/block: Not possible]",
}
number = st.column_config.NumberColumn
FIGURES = {
    "reviews": number("Reviews", format="localized"),
    "flagged_reviews": number("Flagged", format="localized"),
    "flagged_share": number("Share", format="percent", help="The share of reviews that are flagged."),
    "rating": number("Rating", format="%.2f", help="The mean of all reviews."),
    "adjusted_rating": number("Without", format="%.2f", help="The mean without flagged reviews."),
    "moved": number("Moved", format="%+.2f", help="The stars that flagged reviews added or took away."),
}


def choose_product(ids: list[str]) -> None:
    st.query_params["product"] = ids[st.session_state["show_product"].row]


def choose_brand(brands: list[str]) -> None:
    st.session_state.update(by="Products", search=brands[st.session_state["show_brand"].row])
    leave_product()


def leave_product() -> None:
    st.query_params.pop("product", None)


def filled(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the columns that this dump can't fill."""
    return rows.dropna(axis="columns", how="all").round({"flagged_share": 3})


def show_products(rows: pd.DataFrame, chosen: str) -> None:
    ids = rows["product"].tolist()
    table = filled(rows)
    table.insert(
        0, "show", [":material/radio_button_" + ("checked:" if id == chosen else "unchecked:") for id in ids]
    )
    show = st.column_config.ButtonColumn(
        "",
        width=36,
        help="Show it below.",
        type="tertiary",
        on_click=choose_product,
        args=(ids,),
        key="show_product",
    )
    columns = {"show": show, "product_name": "Name", "brand": "Brand", **FIGURES}
    height = min(len(rows), 6) * 33 + 35
    links.table(
        table, "products", {"product": "product"}, column_config=columns, height=height, row_height=33
    )


def show_brands(rows: pd.DataFrame) -> None:
    show = st.column_config.ButtonColumn(
        "Brand", help="Click one to list its products.", alignment="left", type="tertiary",
        on_click=choose_brand, args=(rows["brand"].tolist(),), key="show_brand",
    )  # fmt: skip
    touched = number("Touched", help="Its products that have flagged reviews.")
    columns = {"brand": show, "products": "Products", "touched": touched, **FIGURES}
    links.table(
        filled(rows), "brands", column_config=columns, height=min(len(rows), 16) * 33 + 35, row_height=33
    )


def show_product(product: pd.Series) -> None:
    id = product["product"]
    heading = st.container(horizontal=True, vertical_alignment="center")
    heading.header(
        text.plain(findings.product_title(id, product["product_name"])), anchor=False, width="stretch"
    )
    links.case("product", id, "Open its case", heading)
    flagged = f"{product['flagged_reviews']:,} of {text.count(product['reviews'], 'review')} flagged"
    st.write(f"**{findings.rating_change(product['rating'], product['adjusted_rating'])}.** {flagged}.")

    campaigns = view.about(ratings.product_campaigns, id)
    largest = campaigns.head(MOST_CAMPAIGNS)
    if len(days := view.about(ratings.product_days, id)):
        chart, checks = st.columns([3, 2], gap="large")
        spans = largest[["first_date", "last_date", "campaign"]].dropna().itertuples(index=False)
        widgets.chart(rating_over_time(days, spans), "timeline", chart)
    else:
        checks = st.container()
        st.caption("There is no timeline, since its reviews have no dates.")
    lines = [
        f"{OUTCOMES[check.outcome]} **{check.title}**"
        + (f"  \n:small[{text.plain(findings.sentence(check.detail))}]" if check.detail else "")
        for check in view.about(ratings.product_checks, id, tuple(campaigns["kind"].unique()))
    ]
    checks.markdown("\n\n".join(lines))
    listing = checks.container(gap="xsmall")
    for campaign in largest.itertuples():
        label = f"{findings.campaign_title(campaign)} · {campaign.campaign}"
        links.case("campaign", campaign.campaign, label, listing, note=text.count(campaign.reviews, "review"))
    if not product["flagged_reviews"]:
        checks.caption("No flag is no proof: a lone fake review, or a careful campaign, passes every check.")
    if result.run.notes:
        checks.caption(text.plain(" ".join(result.run.notes)))
    if len(campaigns) > len(largest):
        listing.caption(f"And {text.count(len(campaigns) - len(largest), 'smaller campaign')}.")


view = session.current()
st.title("Products", anchor=False)
result, totals = view.result, view.about(overview.totals)
st.caption(f"Flagged reviews are on {totals.touched_products:,} of {text.count(totals.products, 'product')}.")

columns = st.columns([3, 4, 3, 4], vertical_alignment="bottom")
by = columns[0].segmented_control(
    "List", ["Products", "Brands"], default="Products", required=True, key="by", bind="query-params"
)
search = columns[1].text_input(
    "Search", placeholder="Name, id or brand", key="search", bind="query-params", on_change=leave_product
)
orders = [order for order in ratings.ORDERS if order != "Rating moved" or "rating" in result.run.roles]
order = columns[2].selectbox("Order", orders, key="product_order", bind="query-params")
least = widgets.control(LEAST_REVIEWS, columns[3])

ranking = ratings.ranked_brands if by == "Brands" else ratings.ranked_products
rows = view.about(ranking, order, search.strip(), least, SHOWN)
if by == "Brands" and "brand" not in result.run.roles:
    st.info("Can't roll up by brand: the dump has no brand column. A file about products can add one.")
    session.offer_demo()
    st.stop()
if rows.empty:
    st.info("Nothing matches. Shorten the search, or lower the number of reviews.")
    st.stop()

chosen = st.query_params.get("product", rows["product"].iloc[0]) if by == "Products" else None
if chosen is None:
    show_brands(rows)
else:
    show_products(rows, chosen)
footer = st.container(horizontal=True, vertical_alignment="center")
footer.caption(f"The first {SHOWN}. The download has all." if len(rows) == SHOWN else "", width="stretch")
downloads.table(partial(ranking, result, order, search.strip(), least), by.lower(), where=footer)

if chosen is not None:
    if (product := view.about(ratings.product_row, chosen)) is None:
        st.warning("The link names a product that is not in this dump. Choose one above.")
    else:
        show_product(product)
