"""The page for a dump with no labels: what `auto` flags at each level, and how to get labels."""

import streamlit as st

from spamviz.methods.auto import FALSE_DISCOVERY
from spamviz.results.overview import CHECKS
from spamviz.ui import links, text, widgets
from spamviz.ui.classifiers.applying import SCORE
from spamviz.ui.view import View

LISTED = 200


def show_unlabelled(view: View) -> None:
    st.markdown(
        "This dump has no labels, so methods can't be compared on it yet. "
        "The default method needs none: it flags campaigns that chance does not explain."
    )
    slider, *figures = st.columns([3, 2, 2, 2], gap="large")
    widgets.control(FALSE_DISCOVERY, slider)
    counts = view.ask(
        """SELECT (SELECT count(*) FROM campaigns) AS "Campaigns",
                  (SELECT count(*) FROM reviewers WHERE flagged) AS "Flagged accounts",
                  (SELECT count(*) FROM reviews WHERE flagged) AS "Flagged reviews" """
    ).iloc[0]
    for column, (title, count) in zip(figures, counts.items(), strict=True):
        column.metric(title, f"{count:,}")
    if counts["Flagged accounts"]:
        links.table(
            view.ask(
                f"SELECT reviewer, score, campaign, reasons FROM reviewers WHERE flagged LIMIT {LISTED}"
            ),
            "flagged",
            {"reviewer": "reviewer", "campaign": "campaign"},
            total=int(counts["Flagged accounts"]),
            height=320,
            column_config={"reviewer": "Account", "score": SCORE, "reasons": "Reasons"},
        )
    for check, reason in view.result.run.unchecked.items():
        st.caption(text.plain(f"Not checked: {CHECKS[check].lower()}, because {reason}."))

    st.subheader("How to get labels")
    st.markdown(
        "- Add a file with the columns `label` (1 is fake, 0 is genuine) and `reviewer` or `review_id`. "
        "It may cover only a part; ten folds need ten accounts of each class, and a few hundred give "
        "steady figures.\n"
        "- Reviews that your site removed and reviews of verified orders make a first set. "
        "Judging a random sample of accounts makes a fairer one.\n"
        "- Moderators' decisions improve the ranking, but they come from the top of the queue, "
        "so they can't measure a method."
    )
    row = st.container(horizontal=True)
    if view.stores:
        links.page("upload", "Add a labels file", row, icon=":material/upload:")
    links.page("queue", "Decide cases", row, icon=":material/gavel:")
