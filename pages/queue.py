"""What should I decide next?"""

from functools import partial
from typing import Any

import streamlit as st

from spamviz.cases.queue import NOBODY, ORDERS, STATES, WAITING, Filter, elsewhere
from spamviz.cases.report import CHECKS, NOUNS, score_text
from spamviz.ui import bulk, dialogs, downloads, links, record, session, shift, text, verdict_bar
from spamviz.workspace.decisions import KINDS
from spamviz.workspace.holds import people

ROWS = 300
NEW = "New this export"
SHOWN = {
    "Waiting": WAITING,
    NEW: WAITING,
    "New evidence": ("returned",),
    **{state.capitalize(): (state,) for state in STATES if state not in WAITING},
    "Any state": STATES,
}
EXPORTED = ["kind", "id", "state", "holder", "flagged", "score", "harm", "campaign", "first", "last", "why"]
LASTING: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}

view = session.current()
store, work = view.store, shift.current(view)
seen = store.version
st.title("Queue")
queue = shift.queue_for(view.result, store)

first = st.container(horizontal=True, vertical_alignment="bottom")
search = first.text_input(
    "Search", placeholder="An id, a name or a reason", type="search", key="search", **LASTING
)
product = first.text_input(
    "Product", placeholder="Name or id", type="search", key="about", width=160, **LASTING
)
state = first.selectbox("State", SHOWN, key="state", width=160, **LASTING)
assignee = first.selectbox(
    "Assignee", [NOBODY, *people(store)], None, placeholder="Anyone", key="assignee", width=140, **LASTING
)
dated = "date" in queue.result.run.roles
dates = first.date_input(
    "Active between",
    [],
    "1970-01-01",
    key="dates",
    width=225,
    disabled=not dated,
    format="YYYY-MM-DD",
    **LASTING,
)

second = st.container(horizontal=True, vertical_alignment="center")
kinds = second.pills(
    "Kinds", KINDS, selection_mode="multi", default=Filter.kinds, format_func=lambda kind: f"{NOUNS[kind]}s",
    label_visibility="collapsed", key="kinds", **LASTING,
)  # fmt: skip
unflagged = second.toggle(
    "Runners-up", key="runners_up", help="Also the accounts and reviews just below the flag line.", **LASTING
)
second.space("stretch")
order = second.segmented_control(
    "Order", list(ORDERS), default="harm", required=True, format_func=ORDERS.__getitem__,
    label_visibility="collapsed", key="order", **LASTING,
)  # fmt: skip

wanted = Filter(
    states=SHOWN[state],
    kinds=tuple(kinds or KINDS),
    search=text.account_id(search.strip()) if search.strip() else "",
    product=product.strip(),
    since=dates[0] if dated and dates else None,
    until=dates[1] if dated and len(dates) > 1 else None,
    assignee=assignee,
    unflagged=unflagged,
    order=order,
    new_only=state == NEW,
)
cases = shift.cases_in(queue, store, wanted)
work.begin(queue, wanted)
actions = st.container(horizontal=True, vertical_alignment="center")

top, blind = cases.slice(0, ROWS).drop_columns("about").to_pandas(), verdict_bar.blind()
labels, case_column = record.case_column(
    top.assign(name=top["name"].fillna(top["id"])), "queue_click", "name"
)
table = top.assign(
    case=labels,
    score=top["score"].map(score_text, na_action="ignore"),
    kind=top["kind"].map(NOUNS),
    state=top["state"]
    .where((top["state"] != "open") | top["flagged"], "not flagged")
    .replace("returned", "new evidence"),
)
columns = {
    "kind": st.column_config.TextColumn("Kind", width=75),
    "case": case_column,
    "harm": st.column_config.NumberColumn(
        "Harm", format="%.2f", width=55,
        help="Likely harm: the score times the stars by which it moved ratings, summed over products.",
    ),
    "score": st.column_config.TextColumn("Score", width=55, alignment="right"),
    "written": st.column_config.NumberColumn("Reviews", format="localized", width=65),
    "last": st.column_config.DateColumn("Last active", width=90),
    "state": st.column_config.TextColumn("State"),
    "holder": st.column_config.TextColumn("With"),
    "why": st.column_config.TextColumn("Why", width=900),
}  # fmt: skip
hidden = {"harm": blind, "score": blind, "last": not dated, "holder": top["holder"].isna().all()}
hidden["state"] = (table["state"] == "open").all()
shown = [column for column in columns if not hidden.get(column)]

picked = []
drawing, earlier_rows = st.session_state.get("_queue_table", (0, []))
if cases.num_rows:
    picked = st.dataframe(
        table[shown], column_config=columns, hide_index=True, placeholder="", row_height=30,
        height=min(len(top), 17) * 30 + 38, on_select="rerun", key=f"queue:{drawing}",
    ).selection.rows  # fmt: skip
# Ticks are by position, so they must not outlive their rows. A new key clears them.
outlived = bool(picked) and earlier_rows != list(top["key"])
st.session_state["_queue_table"] = (drawing + outlived, list(top["key"]))
if outlived:
    st.rerun()
notes = [
    not cases.num_rows and "No case in the queue matches.",
    cases.num_rows > ROWS and f"The first {ROWS} of {cases.num_rows:,} cases.",
    queue.found_nothing
    and "The checks flagged nothing, so these are the highest scores. A score alone is no evidence.",
    order == "teaches" and "These are the accounts whose verdicts would improve the ranking most.",
    blind and "Blind mode hides the scores.",
    *(
        f"Not checked for {CHECKS[check]}: {text.plain(why)}."
        for check, why in queue.result.run.unchecked.items()
    ),
]
st.caption(" ".join(note for note in notes if note))
if wanted.search and (found := elsewhere(queue.result, wanted.search)):
    row = st.container(horizontal=True, vertical_alignment="center")
    row.caption("In the whole export:", width="content")
    for kind, id, title in found:
        links.case(kind, id, None if kind == "reviewer" else title, row)

chosen = cases.take(picked) if picked else cases
these = f"{len(picked):,} ticked" if picked else f"all {cases.num_rows:,}"
nothing = not cases.num_rows
if actions.button("Start with the next case", type="primary", shortcut="J", disabled=nothing):
    links.open_page("case")
actions.space("stretch")
for key, label, dialog in (
    ("decide", f"Decide {these}", partial(bulk.decide, view, queue.result, chosen, seen)),
    ("assign", "Assign", partial(bulk.hand_out, view, chosen)),
    ("snooze", "Snooze", partial(bulk.put_off, view, chosen)),
):
    actions.button(label, key, on_click=dialog, disabled=nothing)
if not (nothing or blind or text.hiding_names()):
    downloads.table(lambda: chosen.select(EXPORTED), "queue", where=actions)
dialogs.draw()
