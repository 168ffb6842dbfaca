"""The files that a tab has dropped: read once, and put together again after each correction."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import streamlit as st

from spamviz import progress
from spamviz.dumps.assembly import assemble
from spamviz.dumps.choices import Choices
from spamviz.dumps.containers.reading import Contents, read_sources, saved
from spamviz.dumps.dump import Dump
from spamviz.dumps.labelling import read_labels
from spamviz.dumps.labels import Labels
from spamviz.dumps.remembering import remember
from spamviz.errors import InputError
from spamviz.ui import session
from spamviz.ui.view import hold
from spamviz.workspace.sites import LONGEST_NAME


@dataclass
class Upload:
    ids: tuple[str, ...]
    names: list[str]
    contents: Contents
    corrections: Choices = field(default_factory=Choices)
    afresh: bool = False  # what the site remembers was undone
    _dump: tuple[Choices, Dump] | None = None
    _labels: tuple[tuple[Any, ...], Labels] | None = None

    def correct(self, **changes: Any) -> None:
        self.corrections = Choices.of(**changes).over(self.corrections)

    def dump(self, choices: Choices) -> Dump:
        if not self._dump or self._dump[0] != choices:
            self._dump = None  # so that two are never in memory
            self._dump = choices, assemble(self.contents, choices)
        return self._dump[1]

    def labels(self, dump: Dump, file: Any, choices: Choices) -> Labels:
        inputs = (dump.fingerprint, file.file_id, choices.fake_label)
        if not self._labels or self._labels[0] != inputs:
            self._labels = inputs, read_labels(dump, file, choices.fake_label)
        return self._labels[1]


def upload_of(files: Sequence[Any]) -> Upload | None:
    """What the dropped files hold. They are written under numbers, so no name from the browser is a path."""
    ids, earlier = tuple(file.file_id for file in files), st.session_state.get("_upload")
    if earlier and earlier.ids == ids:
        return earlier
    st.session_state.pop("_upload", None)
    if not files:
        return None
    with tempfile.TemporaryDirectory(prefix="spamviz-") as scratch:
        named = [saved(file, Path(scratch, str(place))) for place, file in enumerate(files)]
        upload = Upload(ids, [file.name for file in named], read_sources(named))
    if earlier and set(earlier.ids) <= set(ids):  # a side file was added
        upload.corrections = earlier.corrections
    st.session_state["_upload"] = upload
    return upload


def unused_site_name(upload: Upload) -> str:
    """Named after the largest file, but new: two shops' "reviews.csv" must not share decisions."""
    largest = max(upload.contents.tables, key=lambda raw: raw.table.num_rows, default=None)
    stem = (largest.name if largest else "").partition(".")[0].strip()[: LONGEST_NAME - 5] or "Site"
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    return next(name for name in names if not session.workspace().find(name))


def store(upload: Upload, choices: Choices, labels: Labels | None, name: str, new: bool) -> str:
    """Add the dump to a site, which remembers the corrections. Gives the site's name."""
    workspace, dump = session.workspace(), upload.dump(choices)
    if new and (taken := workspace.find(name)):
        raise InputError(
            f'There is already a site named "{taken.name}". Choose it in the list, or another name.'
        )
    progress.report("Storing the dump")
    site = workspace.site(name, create=new)
    title = ", ".join(upload.names[:3]) + (
        f" and {len(upload.names) - 3:,} more" if len(upload.names) > 3 else ""
    )
    hold(site.add_dump(dump, labels, title), dump)
    site.remember_mapping(remember(site.mapping(), upload.contents, choices))
    del st.session_state["_upload"]
    return site.name
