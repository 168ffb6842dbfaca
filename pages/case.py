"""What is the evidence on this account, review, campaign or product?"""

import streamlit as st

from spamviz.cases.deciding import verdicts_on
from spamviz.cases.report import NOUNS, block, moment
from spamviz.ui import case_tools, dialogs, links, panel, session, shift, text, verdict_bar
from spamviz.workspace.decisions import VERDICTS, case_key
from spamviz.workspace.holds import holds_of

view = session.current()
store, work = view.store, shift.current(view)
seen = store.version
name = links.selected_case() or work.advance(view)
moderator = session.ask_name()

if name is None:
    verdict_bar.show(view, None, seen, back_to=work.go_back)
    st.title("No case is waiting")
    st.write(
        f"Passed over, or with a colleague: {text.count(work.waiting or 0, 'case')} of the queue."
        if work.waiting
        else "Every case of the queue, as you filtered it, is decided or snoozed."
    )
    if work.waiting and work.passed:
        st.button("Go through those that I passed over", on_click=work.passed.clear)
    links.page("queue", "Back to the queue", icon=":material/list:")
    st.stop()

kind, id = name
result = work.result_for(view, name)
history = store.history(kind, id)
opened, as_of = shift.opened(result, kind, id), None
absent = opened is None
if absent or "entry" in st.query_params:
    kept, as_of = case_tools.from_record(store, history, st.query_params.get("entry"))
    opened = kept or opened
if opened is None:
    st.title("No such case")
    st.write(f"This export has no {NOUNS[kind].lower()} {text.plain(st.query_params['id'])}.")
    for entry in history:
        st.write(
            text.plain(f"Decided {entry.verdict}, {moment(entry.time)}. {entry.reason} {entry.moderator}")
        )
    links.page("queue", "Search the queue", icon=":material/list:")
    st.stop()

case = opened.case
work.hold(view, case)
holds = holds_of(store)
standing = next((entry for entry in history if not entry.undone_at), None)
holder, snoozed = holds.holder(kind, id), holds.snoozes.get(case_key(kind, id))
returned = standing and standing.entry in shift.overtaken(result, store)
alerts = [
    absent and "The current export no longer has this case.",
    as_of and f"This is the evidence as it stood on {moment(as_of)}.",
    holder and holder != moderator and f"{holder} has this case.",
    snoozed and f"Snoozed until {moment(snoozed)}.",
    returned and "Back with evidence that was not there when it was decided.",
]
# A snapshot of a campaign lacks the members who were excepted or joined later.
decidable = not (as_of and kind == "campaign")
# After an appeal, the next thing wanted is this case's statement.
appealed = standing and not returned and work.handed != name


def move_on(done: str) -> None:
    if appealed and done in VERDICTS:
        work.revised = (kind, id)
        work.go_back(kind, id)
    else:
        work.advance(view, (kind, id), passing=done == "skip")


verdict_bar.show(
    view,
    opened if decidable else None,
    seen,
    then=move_on,
    back_to=work.go_back,
    aside="" if work.waiting is None else f"{work.waiting:,} in the queue",
    alert=" ".join(alert for alert in alerts if alert),
)
verdicts = verdicts_on(store, [("reviewer", partner.id) for partner in case.partners])
showing = panel.showing(
    blind=verdict_bar.blind() and (standing is None or bool(returned)),
    history=[*history, *case_tools.wider_decisions(store, case)],
    verdicts={id: verdict for (_, id), verdict in verdicts.items()},
    choosing=decidable,
)
subject = f"{view.site.name} {kind} {st.query_params.get('id')} {standing and standing.entry}"
panel.show(block("top", case, showing), "case_top", subject)
main, side = st.columns([3, 2], gap="medium")
with main:
    panel.show(block("main", case, showing), "case_main", subject)
with side:
    panel.show(block("side", case, showing), "case_side", subject)
    case_tools.show(view, opened, showing, standing, as_of)
dialogs.draw()
work.read_ahead(view, name)
