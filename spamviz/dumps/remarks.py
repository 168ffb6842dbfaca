"""Plain sentences about a reading: whatever was assumed, left out or could not be read."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps.cells import counted
from spamviz.dumps.cleaning import Cleaned, read_role
from spamviz.dumps.containers.reading import Contents
from spamviz.dumps.dump import Dump
from spamviz.dumps.layout import Layout
from spamviz.dumps.planning import Batch
from spamviz.dumps.recognition import possible_keys

NAMES_ONLY = "Accounts are known only by display name, so one account may be several people."


def readings_of(layout: Layout) -> dict[str, str]:
    readings = {role: order.replace("-", " ") for role, order in layout.date_orders.items()}
    if layout.clock:
        readings["date"] = ", ".join(filter(None, [readings.get("date"), f'at the time in "{layout.clock}"']))
    if layout.scale != "5":
        readings["rating"] = (
            "thumbs, as 5 or 1 stars"
            if not layout.scale.isdigit()
            else f"out of {layout.scale}, put on 1 to 5"
        )
    if layout.names_only:
        readings["reviewer"] = "display names"
    if layout.guest_id:
        readings["reviewer"] = f"{layout.guest_id} stands for guests"
    return readings


def unread_values(table: pa.Table, layout: Layout, cleaned: Cleaned) -> dict[str, Counter[str]]:
    """By role, the values that could not be read."""
    unread = {}
    for role in ("rating", "date", "label"):
        if (name := layout.columns.get(role)) and (missing := cleaned.rows[role].null_count):
            column = table[name]
            if missing > column.null_count - len(cleaned.rejected):
                unread[role] = Counter(counted(column.filter(read_role(column, role, layout).is_null())))
    return unread


def remarks_on_rows(batch: Batch, layout: Layout, unread: Mapping[str, Counter[str]]) -> list[str]:
    raw, notes = batch.raw, batch.found.notes()
    notes += [
        f'{values.total():,} of the values in "{layout.columns[role]}" are no {role} '
        f"(such as {min(values)[:40]!r}), and count as missing."
        for role, values in unread.items()
        if values
    ]
    missing = [role for role in ("reviewer", "product") if batch.found.is_open(role)]
    if missing and (keys := possible_keys(batch.found)):
        notes.append(
            f"If {' or '.join(map(repr, keys[:4]))} is the {' or the '.join(missing)}, give it that role."
        )
    return [f"{raw.name}: {note}" for note in notes]


def remarks_on_dump(dump: Dump) -> list[str]:
    notes = [NAMES_ONLY] if dump.names_only and dump.reviewer_count else []
    if "reviewer" not in dump.roles:
        notes.append("Nothing says who wrote a review, so accounts and their links can't be checked.")
    listing = dump.products["listing"].to_numpy()
    variants = listing[listing != np.arange(len(listing))]
    if len(variants):
        listings = len(np.unique(variants))
        notes.append(
            f"{len(variants) + listings:,} products are variants of "
            f"{listings:,} listing{'s' * (listings > 1)}: they show the same reviews."
        )
    if echoes := pc.sum(dump.reviews["echo"]).as_py():
        notes.append(
            f"{echoes:,} of the reviews repeat another under the same listing, and count once as evidence."
        )
    return notes


def remarks_on_unread(contents: Contents) -> list[str]:
    names = [*contents.skipped, *(raw.name for raw in contents.tables if not raw.table.num_rows)]
    more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
    return [f"Not read, as empty, no table or in a subfolder: {', '.join(names[:5])}{more}."] if names else []
