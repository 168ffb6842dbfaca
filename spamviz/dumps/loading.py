"""Files or DataFrames in, one Dump out."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from spamviz.dumps.assembly import assemble
from spamviz.dumps.choices import Choices
from spamviz.dumps.containers.reading import read_sources
from spamviz.dumps.dump import Dump
from spamviz.dumps.remembering import recalled
from spamviz.dumps.room import check_room
from spamviz.errors import InputError


def load(
    *sources: Any,
    columns: Mapping[str, str | int | None] | None = None,
    dates: str | None = None,
    scale: str | int | None = None,
    fake_label: str | int | None = None,
    files_are: str | None = None,
    remembered: Mapping[str, Any] | None = None,
) -> Dump:
    """Read reviews, and side files about their products or reviewers, from paths or DataFrames.

    Everything else is worked out from the data, and where it reads in two ways an InputError asks.

    columns: a column's name for a role, its position from 1 where there is no header, or None for no column.
    dates: "day-first", "month-first" or "year-first", for dates such as 03/04/2024.
    scale: the top of the rating scale (5, 10, 20, 50 or 100), or "thumbs".
    fake_label: the number that means fake, where labels are not 1 and 0.
    files_are: "products" or "parts" (of one product), for files with no product column.
    remembered: a site's mapping, which answers for exports with the columns that it was made for.
    """
    choices = Choices.of(columns, dates=dates, scale=scale, fake_label=fake_label, files_are=files_are)
    given = [one for source in sources for one in (source if type(source) in (list, tuple) else [source])]
    if not given:
        raise InputError("Name at least one file of reviews.")
    check_room([Path(one) for one in given if isinstance(one, str | os.PathLike)], to_score=False)
    contents = read_sources(given)
    dump = assemble(contents, choices.over(recalled(remembered or {}, contents)))
    del contents
    pa.default_memory_pool().release_unused()  # the file's own copy of the text
    return dump
