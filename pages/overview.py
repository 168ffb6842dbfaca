"""Is anything going on here, and where do I look first?"""

from functools import partial

import streamlit as st

from spamviz.cases.report import score_text
from spamviz.charts.timeline import reviews_over_time
from spamviz.methods.auto import FALSE_DISCOVERY
from spamviz.results import findings, overview, ratings
from spamviz.ui import downloads, links, session, text, widgets
from spamviz.workspace.identity import news

FEW = 3
LISTED = 5


def show_news() -> None:
    if not (new := view.about(news, view.store)):
        return
    with st.container(border=True):
        st.markdown(f"**New since the export of {findings.period(new.since, new.since)}**")
        changes = {campaign: f"{campaign} (new)" for campaign in new.new_campaigns}
        changes |= {name: f"{name} ({joined:,} joined)" for name, joined in new.grown_campaigns.items()}
        grown = text.count(len(new.grown_campaigns), "known campaign")
        st.write(f"{text.count(len(new.new_campaigns), 'new campaign')}, and {grown} that gained accounts.")
        row = st.container(horizontal=True, vertical_alignment="center")
        for campaign, label in list(changes.items())[: 2 * LISTED]:
            links.case("campaign", campaign, label, row)
        if len(changes) > 2 * LISTED:
            row.caption(f"and {len(changes) - 2 * LISTED:,} more")
        links.page("queue", "Queue only what is new", row, ":material/list:", state="New this export")


def show_campaigns() -> None:
    st.subheader("Look here first", help="The campaigns that moved ratings most.", anchor=False)
    worst = view.about(overview.worst_campaigns, FEW)
    for campaign, card in zip(worst.itertuples(), st.columns(FEW, border=True), strict=False):
        links.case(
            "campaign", campaign.campaign, f"{findings.campaign_title(campaign)} · {campaign.campaign}", card
        )
        size = (
            f"{text.count(campaign.member_count, 'account')}, {text.count(campaign.product_count, 'product')}"
        )
        when = findings.period(campaign.first_date, campaign.last_date)
        card.markdown(f"**{size}**  \n:gray[{when or 'No dates'}]\n\n{text.plain(campaign.finding)}")


def show_products() -> None:
    products = view.about(ratings.ranked_products, "Rating moved", "", 1, LISTED)
    st.subheader("Products hit hardest", anchor=False)
    listing = st.container(gap="xsmall")
    for product in products[products["flagged_reviews"] > 0].itertuples():
        change = f"{product.flagged_reviews:,} of {product.reviews:,} flagged"
        if "rating" in run.roles:
            without = f"without {product.flagged_reviews:,} of its {product.reviews:,} reviews"
            change = findings.rating_change(product.rating, product.adjusted_rating, without)
        links.case(
            "product",
            product.product,
            findings.product_title(product.product, product.product_name),
            listing,
            note=change,
        )
    links.page("products", "All products", listing, icon=":material/arrow_forward:")


def show_accounts() -> None:
    accounts = view.about(overview.worst_accounts, LISTED)
    meaning = "A score ranks accounts for a closer look. Only a flag says that there is evidence against one."
    st.subheader("Highest-scoring accounts", help=meaning, anchor=False)
    listing = st.container(gap="xsmall")
    for account in accounts.itertuples():
        facts = f"{text.count(account.reviews, 'review')}, {'flagged' if account.flagged else 'not flagged'}"
        note = f"score {score_text(account.score)}, {facts}"
        links.case("reviewer", account.reviewer, where=listing, note=note)
    links.page("queue", "The whole queue", listing, icon=":material/arrow_forward:")


def show_limits() -> None:
    limits = [
        f"**{text.plain(overview.CHECKS.get(check, check))}:** {text.plain(why.rstrip('.'))}."
        for check, why in run.unchecked.items()
    ]
    if limits:
        st.subheader("What could not be checked", anchor=False)
        st.markdown("\n".join(f"- {limit}" for limit in limits))
    st.caption(
        "  \n".join(
            [*map(text.plain, run.notes), "A flag is evidence for a person to check. It is not proof."]
        )
    )


view = session.current()
st.title("Overview", anchor=False)
headline, level = st.columns([5, 2], gap="large", vertical_alignment="bottom")
if view.run:
    level.caption("A finished run keeps the settings that it was scored with.")
else:
    widgets.control(FALSE_DISCOVERY, level)
summary = st.container()

# The chart is sent first, so that the browser draws it while the rest is worked out.
days = view.about(overview.reviews_by_day)
st.subheader("Reviews over time", anchor=False)
if len(days):
    widgets.chart(reviews_over_time(days), "timeline")
else:
    st.caption("There is no timeline, since the dump has no dates.")

run, totals = view.result.run, view.about(overview.totals)
headline.header(findings.answer(totals, run), anchor=False)
scope = f"{text.count(totals.reviews, 'review')} of {text.count(totals.products, 'product')}"
headline.caption(
    f"In {scope}" + (f", {findings.period(days.date.min(), days.date.max())}" if len(days) else "")
)

if run.probability:
    summary.caption(
        "Flags are learned from this site's labels, so the false-discovery level moves only the campaigns."
    )
elif "label" in run.roles and not view.labels:
    summary.caption(
        "The labels inside this export serve for charts and tests, and change no flag. "
        "To learn from them, give them as a labels file."
    )

tiles = summary.columns(4)
cleared = f"and {totals.cleared:,} no longer flagged" if totals.cleared else None
tiles[0].metric("Campaigns", f"{totals.standing:,}", delta_description=cleared, border=True, height="stretch")
shares = {
    "Flagged accounts": (totals.flagged_accounts, totals.accounts),
    "Flagged reviews": (totals.flagged_reviews, totals.reviews),
    "Products touched": (totals.touched_products, totals.products),
}
for tile, (title, (part, whole)) in zip(tiles[1:], shares.items(), strict=True):
    share = f"{overview.percent(part / whole, 1)} of {whole:,}" if whole else None
    tile.metric(title, f"{part:,}", delta_description=share, border=True, height="stretch")

with summary:
    show_news()
    if totals.standing:
        show_campaigns()
    else:
        show_limits()  # with nothing found, what was not looked at is the rest of the answer

left, right = st.columns(2, gap="large")
if totals.touched_products:
    with left:
        show_products()
if totals.accounts:
    with right if totals.touched_products else left:
        show_accounts()
if totals.standing:
    show_limits()

exports = st.container(horizontal=True)
downloads.report(view.result, view.site.name, exports)
for name in ("campaigns", "reviewers", "reviews"):
    downloads.table(partial(view.result.table, name), name, name.capitalize(), exports)
