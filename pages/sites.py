"""Which sites does this workspace hold?"""

import io
from functools import partial

import streamlit as st

from spamviz.errors import InputError
from spamviz.ui import downloads, links, session, text
from spamviz.workspace.backup import write_backup
from spamviz.workspace.sites import LONGEST_NAME, Site
from spamviz.workspace.stored_dump import StoredDump


def backup_of(site: Site) -> bytes:
    archive = io.BytesIO()
    write_backup(site, archive)
    return archive.getvalue()


@st.dialog("Rename the site")
def rename(site: Site) -> None:
    with st.form("rename", border=False):
        name = st.text_input("New name", site.name, max_chars=LONGEST_NAME)
        st.caption("Its exports and decisions stay with it. Links that hold the old name stop working.")
        if st.form_submit_button("Rename", type="primary"):
            try:
                session.workspace().rename(site, name)
            except InputError as error:
                st.error(text.plain(error))
            else:
                st.rerun()


@st.dialog("Delete the site")
def delete(site: Site) -> None:
    st.write(
        f"This deletes **{text.plain(site.name)}** with all its exports and decisions. There is no undo."
    )
    with st.form("delete", border=False):
        typed = st.text_input("Type the site's name to confirm")
        if st.form_submit_button("Delete for good", type="primary"):
            if typed.strip() == site.name:
                session.delete_site(site)
                st.rerun()
            st.error("That is not the site's name. Nothing was deleted.")


def show_export(stored: StoredDump, current: bool) -> None:
    row = st.container(horizontal=True, vertical_alignment="center")
    labels = ", with labels" if stored.labelled else ""
    facts = f"{text.count(stored.reviews, 'review')}{labels}, added {stored.added:%Y-%m-%d %H:%M} UTC"
    row.markdown(f"{text.plain(stored.title or 'Export')} :gray[· {facts}]", width="stretch")
    if current:
        row.badge("Shown", color="gray")
    else:
        row.button("Show this one", f"show:{stored.folder}", type="tertiary", on_click=stored.make_current)
    with row.popover("Remove", type="tertiary"):
        st.write("Remove this export from the workspace? The site's decisions stay.")
        st.button("Remove the export", f"remove:{stored.folder}", on_click=stored.delete)


def show_site(site: Site) -> None:
    key = site.folder.name
    row = st.container(horizontal=True, vertical_alignment="center")
    is_open = site.name == st.session_state.get("site")
    row.markdown(f"**{text.plain(site.name)}**" + " :blue-badge[Open]" * is_open, width="stretch")
    if not is_open and row.button("Open", f"open:{key}", icon=":material/folder_open:"):
        session.open_site(site.name)
    if not site.generated and row.button("Rename", f"rename:{key}", icon=":material/edit:"):
        rename(site)
    downloads.file("Back up", partial(backup_of, site), f"spamviz-site-{key}.zip", "application/zip", row)
    if row.button("Delete", f"delete:{key}", icon=":material/delete:"):
        delete(site)
    try:
        exports = site.dumps()
    except InputError as error:
        st.error(text.plain(error))
        return
    for stored in exports:
        show_export(stored, stored is exports[0])
    if not exports:
        st.caption("No export yet.")


st.title("Sites")
st.caption("A site keeps its exports and its moderators' decisions, apart from every other site's.")
if not session.current().stores:
    st.info("This server is a demo. It stores nothing, so the generated site is its only one.")
    st.stop()

for site in session.workspace().sites():
    with st.container(border=True, key=f"site-{site.folder.name}"):
        show_site(site)
links.page("upload", "Upload an export to start another site", icon=":material/upload:")
