"""Which small groups overlap, on which products?"""

import streamlit as st

from spamviz.charts.bipartite import bipartite
from spamviz.collusion.groups import MIN_MEMBERS, MIN_PRODUCTS, TooManyGroupsError
from spamviz.collusion.overlap import overlap_of
from spamviz.ui import account_search, downloads, links, session, text, widgets
from spamviz.ui.group_list import ORDERS, listed_at, show_table
from spamviz.ui.suspects import suspects_of

st.title("Groups")
view = session.current()
view.require("reviewer", "product", to="find groups")
st.caption(
    "A group is a set of accounts that all reviewed the same few products. Busy honest accounts form groups "
    "by chance, so a group alone is no accusation: look for many that overlap, with like ratings and dates."
)


def forget_group() -> None:
    st.query_params.pop("group", None)


def keep_to(*accounts: int) -> None:
    account_search.to_url(view, "account", accounts)
    forget_group()


first, second, third, fourth = st.columns(4)
min_members = widgets.control(MIN_MEMBERS, first)
min_products = widgets.control(MIN_PRODUCTS, second)
order = third.selectbox(
    "Sort by",
    list(ORDERS),
    format_func=ORDERS.__getitem__,
    key="sort",
    bind="query-params",
    on_change=forget_group,
)
account_search.search_box(view, keep_to, fourth)
account = next(iter(account_search.in_url(view, "account")), None)
if st.session_state.setdefault("groups_numbered_at", min_products) != min_products:
    st.session_state["groups_numbered_at"] = min_products
    forget_group()

suspects = suspects_of(view)
try:
    listed = listed_at(view, suspects, min_products)
except TooManyGroupsError as refusal:
    st.warning(text.plain(refusal), icon=":material/warning:")
    links.page("groups", f"Use {refusal.workable:,} products", min_products=refusal.workable)
    st.stop()
rows = listed.chosen(min_members, account, order)

summary = st.container(horizontal=True, vertical_alignment="center")
if account is None:
    accounts = text.count(len(listed.groups.first(len(rows)).accounts), "account")
    summary.markdown(f"**{text.count(len(rows), 'group')}** of {accounts}", width="stretch")
else:
    (name,) = account_search.names_of(view, [account])
    summary.markdown(f"**{text.count(len(rows), 'group')}** with {text.plain(name)}", width="stretch")
    summary.button("Show all groups", on_click=keep_to, icon=":material/close:")
if rows.empty:
    st.info(
        f"No {min_members:,} accounts{'' if account is None else ' with this one among them'} reviewed the "
        f"same {text.count(min_products, 'product')}. Try lower values. Accounts with a single review are in "
        "no group; the overview looks at those too.",
        icon=":material/info:",
    )
    session.offer_demo()
    st.stop()
namer = text.namer()
downloads.table(lambda: listed.export(rows, namer), "groups", where=summary)

linked = st.query_params.get("group", "")
selected = int(linked) - 1 if linked.isdecimal() and len(linked) < 10 else -1
selected = selected if selected in rows.index else int(rows.index[0])
show_table(rows, selected, suspects, lambda place: st.query_params.update(group=str(place + 1)))
if listed.absent:
    st.caption(f"Not measured: {listed.gaps}.")

overlap = overlap_of(listed.study.with_settings(min_members=min_members), selected)
st.subheader(f"Group {selected + 1:,} and its overlaps", anchor=False, help="Figure 5 of Xu et al. 2013.")
codes = overlap.accounts["code"].to_numpy()
members = overlap.accounts.assign(
    name=text.accounts(overlap.accounts["id"]), colour=suspects.colours(codes), note=suspects.notes(codes)
)
figure = bipartite(overlap.groups, members, overlap.products, overlap.reviews)


def open_clicked() -> None:
    for point in st.session_state["bipartite"].selection.points:
        if "customdata" in point:
            kind, row = point["customdata"]
            links.open_case(kind, (overlap.accounts if kind == "reviewer" else overlap.products)["id"][row])


widgets.chart(figure, "bipartite", on_select=open_clicked, selection_mode="points")
left_out = (
    overlap.overlapping - len(overlap.groups) + 1,
    overlap.accounts_left_out,
    overlap.products_left_out,
)
nouns = ("more overlapping group", "account", "product")
missing = ", ".join(text.count(count, noun) for count, noun in zip(left_out, nouns, strict=True) if count)
st.caption(
    "Circles are accounts and squares are products; click one to open its case. A line is a review; "
    f"point at a dot on it for a label that had no room. {suspects.legend()}"
    + f" Not drawn: {missing}."
    * bool(missing)
)
downloads.figure(figure, f"group-{selected + 1}")
