"""The table inside a grid of cells that may have a title above it and sums below."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps.cells import Column, word
from spamviz.dumps.containers.raw import RawTable, as_lines, raw_table, rejected_rows
from spamviz.dumps.vocabulary import VALUES, is_known

TOP_ROWS = 30
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d\s.,:/TZ+-]*")


def find_header(rows: Sequence[Sequence[str | None]]) -> tuple[int, bool]:
    """The row at which the table starts, and whether that row is a header."""
    filled = [[cell.strip() for cell in row if cell and cell.strip()] for row in rows[:TOP_ROWS]]
    widest = max(map(len, filled), default=0)
    wide = [place for place, cells in enumerate(filled) if 2 * len(cells) > widest]
    if not wide:
        return 0, True
    # The header is the last row of words before the values start, or else the first with known names.
    for place in wide[:8]:
        known = sum(map(is_known, set(filled[place][:100])))
        if known >= 2 and (
            place == wide[0] or 3 * known >= len(filled[place]) or not _has_values(filled[place])
        ):
            return place, True
    return wide[0], not _has_values(filled[wide[0]])


def _has_values(cells: Sequence[str]) -> bool:
    return any(_NUMBER_OR_DATE.fullmatch(cell) for cell in cells)


def grid_table(
    name: str,
    header: Sequence[str | None] | None,
    columns: Sequence[Column],
    rejected: Sequence[pa.Table] = (),
) -> RawTable:
    """The rows under a header, without the header's repeats and a last row of sums."""
    titles = (
        [title or "" for title in header] if header else [str(place + 1) for place in range(len(columns))]
    )
    raw = raw_table(
        name, list(zip(titles, columns, strict=True)), rejected, header=bool(header), spreadsheet=True
    )
    table, aside = raw.table, [raw.rejected]
    named = [title for title in table.column_names if title][:3]
    if header and named and pc.any(pc.ends_with(table[named[0]], named[0])).as_py():
        again = pc.fill_null(
            reduce(pc.and_, (pc.equal(pc.utf8_trim(table[title], ' \ufeff"'), title) for title in named)),
            False,
        )
        aside.append(rejected_rows(name, "a repeat of the header", as_lines(table.filter(again))))
        table = table.filter(pc.invert(again))
    if table.num_rows > 1:
        last = [column[-1].as_py() for column in table.columns]
        first, *others = [cell for cell in last if cell] or [""]
        sums = None in last and all(re.fullmatch(r"[-\d.,\s]+", cell) for cell in others)
        if sums and word(first).rstrip(":") in VALUES["totals"]:
            aside.append(rejected_rows(name, "a row of totals", as_lines(table.slice(table.num_rows - 1))))
            table = table.slice(0, table.num_rows - 1)
    return replace(raw, table=table, rejected=pa.concat_tables(aside))
