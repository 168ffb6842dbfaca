"""Labels from a file, a DataFrame or a dump's own column."""

from typing import Any

import numpy as np
import pyarrow as pa

from spamviz.dumps.choices import Choices, Question
from spamviz.dumps.containers.raw import RawTable
from spamviz.dumps.containers.reading import read_sources
from spamviz.dumps.dump import Dump
from spamviz.dumps.label_words import as_labels, meanings_of, strange_labels
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN, Labels
from spamviz.dumps.layout import named_columns
from spamviz.dumps.sides import Ids, ids_in
from spamviz.dumps.vocabulary import CORE_ROLES, STRONG, rank, roles_named
from spamviz.errors import InputError

SHAPE = 'A labels file has a column "label" (1 is fake, 0 is genuine) and either "reviewer" or "review_id".'


def read_labels(dump: Dump, source: Any, fake_label: str | int | None = None) -> Labels:
    """The labels in a file or DataFrame, for the reviewers or reviews that the dump has.

    Where it has both ids, labels belong to reviews. An id that is given both labels gets neither.
    """
    if isinstance(source, Labels):
        return source
    fake_label = Choices.of(fake_label=fake_label).fake_label or (dump.report and dump.report.fake_label)
    tables = [raw for raw in read_sources([source]).tables if raw.table.num_rows]
    if not tables:
        raise InputError(f"The labels file has no rows. {SHAPE}")
    known = {
        "reviewer": np.zeros((2, dump.reviewer_count), bool),
        "review_id": np.zeros((2, len(dump)), bool),
    }
    labelled = [(raw, name) for raw in tables if (name := _column(raw, "label", dump))]
    if not labelled:
        raise InputError(f"{tables[0].name} has no label column. {SHAPE}")
    for raw, name in labelled:
        if _is_the_dump(raw, dump) and (own := own_labels(dump)):
            return own
        if strange := strange_labels(raw.table[name]):
            raise InputError(
                f'{raw.name}: {strange[0][:40]!r} in "{name}" is no label. Use 1 and 0, Y and N, or fake and genuine.'
            )
        labels = as_labels(raw.table[name], meanings_of(raw.table[name], name, raw.name, fake_label))
        role, places = _matched(raw, dump)
        given = labels.fill_null(UNKNOWN).to_numpy()
        for label in (GENUINE, FAKE):
            known[role][label, places[(places >= 0) & (given == label)]] = True
    settled = [
        np.where(seen[FAKE] == seen[GENUINE], UNKNOWN, seen[FAKE]).astype(np.int8) for seen in known.values()
    ]
    return Labels(*settled)


def own_labels(dump: Dump) -> Labels | None:
    """The labels that came inside the dump's own files. They serve evaluation and charts, never a score."""
    if "label" not in dump.roles:
        return None
    return Labels(_labels_in(dump.reviewers), _labels_in(dump.reviews))


def _labels_in(table: pa.Table) -> np.ndarray:
    if "label" not in table.column_names:
        return np.full(table.num_rows, UNKNOWN, np.int8)
    return table["label"].fill_null(UNKNOWN).to_numpy().astype(np.int8)


def _column(raw: RawTable, role: str, dump: Dump) -> str | None:
    """The column that had this role in the dump's files, or else the best named."""
    if dump.report and (name := dump.report.columns.get(role)) and role not in raw.table.column_names:
        if found := named_columns(raw, {role: name}).get(role):
            return found
    ranked = [
        (place, name)
        for name in raw.table.column_names
        if (place := rank(name, role, (*STRONG, "weak"))) is not None
    ]
    return role if role in raw.table.column_names else min(ranked)[1] if ranked else None


def _is_the_dump(raw: RawTable, dump: Dump) -> bool:
    """Whether this is the dump's own review file, whose rows may have no id to be found by."""
    if (
        not dump.report
        or _column(raw, "review_id", dump)
        or len(roles_named(raw.table.column_names) & set(CORE_ROLES)) < 2
    ):
        return False
    rows, names = raw.table.num_rows + raw.rejected.num_rows, set(raw.table.column_names)
    return any(
        table.holds == "reviews" and "label" in table.columns and table.rows == rows and set(table.columns.values()) <= names
        and (raw.name.startswith("table") or raw.name.rsplit("/")[-1] in {file.rsplit("/")[-1] for file in table.files} or table.files[0].startswith("table"))
        for table in dump.report.tables
    )  # fmt: skip


def _matched(raw: RawTable, dump: Dump) -> tuple[str, np.ndarray]:
    """Whether the labels are of reviews or of reviewers, and where each row's id stands in the dump."""
    ids = {"review_id": dump.reviews["review_id"], "reviewer": dump.reviewers["reviewer"]}
    keys = {role: name for role in ids if (name := _column(raw, role, dump))}
    if not keys:
        raise InputError(f"{raw.name} has no column of reviewers or of review ids. {SHAPE}")
    if "review_id" in keys and rank(keys["review_id"], "review_id") is None:  # a bare "id" may be either
        keys = {"reviewer": keys["reviewer"]} if "reviewer" in keys else dict.fromkeys(ids, keys["review_id"])
    found = {role: Ids(ids[role]).places_of(ids_in(raw, name)) for role, name in keys.items()}
    matching = [role for role, places in found.items() if (places >= 0).any()]
    if len(matching) == 2 and len(set(keys.values())) == 1:
        raise Question(
            f'{raw.name}: "{keys["reviewer"]}" could name reviews or reviewers.',
            'Call it "review_id" or "reviewer".',
        )
    if matching:
        return matching[0], found[matching[0]]
    role, name = next(iter(keys.items()))
    ours = f", and the dump's are like {ids[role][0].as_py()[:40]!r}" if len(ids[role]) else ""
    theirs = str(ids_in(raw, name)[0].as_py())[:40]
    raise InputError(
        f'{raw.name}: no id in "{name}" matches the dump. They are like {theirs!r}{ours}. Give the labels of this dump.'
    )
