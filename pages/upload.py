"""Was my file read right?"""

import streamlit as st

from spamviz.dumps.choices import Choices, Question
from spamviz.dumps.remembering import recalled
from spamviz.errors import InputError
from spamviz.ui import session, text, upload_columns, upload_report
from spamviz.ui.upload import store, unused_site_name, upload_of
from spamviz.workspace.sites import DEMO, LONGEST_NAME


def refuse(error: InputError) -> None:
    st.error(text.plain(error), icon=":material/error:")


st.title("Upload")
if not session.current().stores:
    st.info(
        "This server is a demo: it takes no uploads. Run spamviz on your own machine to open your own data."
    )
    st.stop()

st.caption(
    "Drop the export as you have it: CSV, TSV, JSON, Excel, Parquet or SQLite, plain or zipped, "
    "with any files about its products or reviewers."
)
wide, narrow = st.columns([2, 1])
# The server counts its limit in units of 2^20 bytes and the browser in millions, which would refuse 1.95 GiB.
most = st.get_option("server.maxUploadSize") * 2**20 // 10**6
files = wide.file_uploader(
    "Reviews and side files", accept_multiple_files=True, key="files", max_upload_size=most
)
labels_file = narrow.file_uploader(
    "Labels (optional)",
    key="labels",
    max_upload_size=most,
    help='Known cases, to teach the detector: a column "label" (1 is fake, 0 is genuine), '
    'and "reviewer" or "review_id".',
)

try:
    upload = upload_of(files)
except InputError as error:
    refuse(error)
    st.stop()
if upload is None:
    st.caption(
        "Nothing is stored, and the open site stays as it is, until you have seen how the files were read."
    )
    st.stop()

row = st.container(horizontal=True, vertical_alignment="bottom")
name = row.selectbox(
    "Add it to",
    ["", *(site for site in session.site_names() if site != DEMO)],
    key="joins",
    width=260,
    format_func=lambda site: site or "A new site",
    help="Decisions belong to a site. Add a later export to the same site, and they carry over.",
)
new = not name
if new:
    name = row.text_input("The new site's name", unused_site_name(upload), LONGEST_NAME, width=260)
button = row.empty()
remembered = (
    Choices() if new or upload.afresh else recalled(session.workspace().site(name).mapping(), upload.contents)
)
choices = upload.corrections.over(remembered)

dump = labels = None
ready = False
outcome = st.container()
with outcome:
    try:
        dump = upload.dump(choices)
        labels = upload.labels(dump, labels_file, choices) if labels_file else None
        ready = True
    except Question as question:
        upload_columns.ask(upload, question)
    except InputError as error:
        refuse(error)
    if button.button(
        "Find the suspects", type="primary", icon=":material/arrow_forward:", disabled=not ready
    ):
        try:
            session.open_site(store(upload, choices, labels, name, new))
        except InputError as error:
            refuse(error)
    if dump:
        upload_report.show_report(dump)
        if ready:
            upload_report.show_labels(labels, dump)

if any(raw.table.num_rows for raw in upload.contents.tables):
    st.subheader("How the columns were read", anchor=False)
    corrections = st.container()
    roles = upload_columns.show_tables(upload, dump, choices)
    with corrections:
        upload_columns.show_corrections(upload, roles, choices)
