"""What was decided, by whom and why?"""

import pyarrow.compute as pc
import streamlit as st

from spamviz.cases.outcomes import precision_of_flags, removed_by_star
from spamviz.cases.report import NOUNS
from spamviz.charts.removals import removals_chart
from spamviz.ui import dialogs, downloads, links, record, session, text, widgets
from spamviz.ui.cache import SHARED
from spamviz.workspace.decisions import KINDS, VERDICTS
from spamviz.workspace.exchange import exported

ROWS = 500

view = session.current()
store = view.store
version, current = store.version, store.current()
heading = st.container(horizontal=True, vertical_alignment="bottom")
heading.title("Decisions")
if view.stores:
    heading.button("Import", icon=":material/upload:", on_click=record.import_file, args=(store,))
if current.num_rows and not text.hiding_names():
    downloads.table(lambda: exported(store), "decisions", "Export", heading)
dialogs.draw()
if not version:
    st.info("Nothing has been decided on this site yet.", icon=":material/info:")
    links.page("queue", "Go to the queue", icon=":material/list:")
    st.stop()

figures, stars = st.columns([5, 4], gap="large")
counts = figures.container(horizontal=True)
for verdict in VERDICTS:
    counts.metric(
        verdict.capitalize(), f"{pc.sum(pc.equal(current['verdict'], verdict), min_count=0).as_py():,}"
    )
figures.subheader(
    "Flags that moderators upheld",
    anchor=False,
    help="The precision of past flags: of the flagged cases decided fake or genuine, the share decided fake. "
    "Moderators start at the top of the queue, so flags further down may hold up less well.",
)
precision = SHARED.recall(("precision", store, version), lambda: precision_of_flags(store))
lines = [
    f"{NOUNS[kind]}s: **{found.share:.0%}**, {found.upheld:,} of {found.settled:,} "
    f":gray[(95% interval {found.interval[0]:.0%} to {found.interval[1]:.0%})]"
    for kind in KINDS
    if (found := precision.get(kind))
]
figures.write("  \n".join(lines) or "No flagged case has been decided fake or genuine here yet.")

standing, steps = st.tabs(["Current decisions", "Every step"], key="record", on_change="rerun")
if steps.open:
    with steps:
        record.show_steps(view)
else:
    row = standing.container(horizontal=True, vertical_alignment="bottom")
    search = row.text_input(
        "Search",
        placeholder="An id, a moderator, a reason, a note or a statement's reference",
        type="search",
        label_visibility="collapsed",
        key="search_record",
        bind="query-params",
    ).strip()
    verdicts = row.pills(
        "Verdicts",
        VERDICTS,
        selection_mode="multi",
        format_func=str.capitalize,
        label_visibility="collapsed",
        key="verdicts",
        bind="query-params",
    )
    wanted = pc.field("verdict").isin(verdicts or VERDICTS)
    if search:
        said = pc.binary_join_element_wise(*map(pc.field, ("key", "moderator", "reason", "note")), "\n")
        quoted = pc.field("entry").cast("string") == search
        wanted &= quoted | pc.match_substring(said, text.account_id(search), ignore_case=True)
    matching = current.filter(wanted)
    with standing:
        record.show_decisions(matching.slice(max(matching.num_rows - ROWS, 0)).to_pandas()[::-1])
        if matching.num_rows > ROWS:
            st.caption(f"The latest {ROWS} of {matching.num_rows:,}.")

# Last, since it alone waits for the result.
stars.subheader(
    "Reviews removed at each star",
    anchor=False,
    help="A review counts as removed if it was decided fake, or its author was. If low stars stand out, "
    "check that the evidence was an attack and not an unwelcome opinion.",
)
if view.stored or view.run or not view.stores:
    result = view.result
    if "rating" in result.run.roles:
        removed = SHARED.recall(
            ("removed", store, view.identity, version), lambda: removed_by_star(result, store)
        )
        with stars:
            widgets.chart(removals_chart(removed), key="removed")
    else:
        stars.write("This can't be shown: the dump has no rating column.")
else:
    stars.write("This can't be shown: the site has no export yet.")
