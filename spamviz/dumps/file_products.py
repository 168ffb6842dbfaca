"""The product of each file, where no column names one: a file is a product, or a part of one."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spamviz.dumps.vocabulary import VALUES

WHOLE = "reviews"
_SUFFIXES = re.compile(
    r"(?i)(?:\.(?:csv|tsv|tab|txt|jsonl?|ndjson|parquet|xls[xbm]?|ods|db|sqlite3?|gz|bz2|xz|zip|tar|tgz))+(?=/|$)"
)
_MONTHS = "|".join(name for names in VALUES["months"].values() for name in names.split()[:3])
_EDGE = r"(?:^|(?<=[\W_])){}(?=$|[\W_])"
# Words that say "a part of something", and numbers that may be a time or else a product's id.
_PART = re.compile(
    "(?i)"
    + _EDGE.format(
        rf"(?:(?:{_MONTHS})[\W_]?(?:\d{{4}}|\d\d)?|(?:part|page|batch|chunk|week|sheet|export|q|p)[\W_]?\d{{1,5}}(?:-[0-9a-f-]{{8,}}.*)?|copy|\(\d+\)|\d\d?月)"
    )
)
_TIME = re.compile(_EDGE.format(r"(?:19|20)\d\d(?:[-_.年]?[01]\d(?:[-_.月]?[0-3]\d)?)?[a-z年月日]?"))
FEWEST_DATES = 3  # fewer may follow each other by chance


class Timeline(NamedTuple):
    """A file's dated reviews."""

    moments: np.ndarray
    opinions: np.ndarray


def products_of(files: Mapping[str, Timeline], files_are: str | None) -> dict[str, str]:
    """Each file's product. Files are parts of one if their names say so or they follow each other in time."""
    stems = _stems(list(files))
    if files_are == "products":
        return stems
    groups = defaultdict(list)
    for name, stem in stems.items():
        groups[_tidy(_TIME.sub("", _PART.sub("", stem)))].append(name)
    products = dict(stems)
    for title, names in groups.items():
        by_words = all(_PART.search(stems[name]) or stems[name] == title for name in names)
        if len(names) == len(files) == 1 or (
            len(names) > 1 and (by_words or _follow([files[name] for name in names], 0))
        ):
            products |= dict.fromkeys(names, title or WHOLE)
    if files_are == "parts" or (
        len(set(products.values())) > 1 and _follow(list(files.values()), FEWEST_DATES)
    ):
        return dict.fromkeys(files, WHOLE)
    return products


def _stems(names: list[str]) -> dict[str, str]:
    """Names without their suffixes and without the folders that all share."""
    paths = [_SUFFIXES.sub("", name).split("/") for name in names]
    while all(len(path) > 1 for path in paths) and len({path[0] for path in paths}) == 1:
        paths = [path[1:] for path in paths]
    while len(paths) > 1 and all(len(path) > 1 for path in paths) and len({path[-1] for path in paths}) == 1:
        paths = [path[:-1] for path in paths]
    return {name: "/".join(path) or WHOLE for name, path in zip(names, paths, strict=True)}


def _tidy(title: str) -> str:
    return re.sub(r"([-_ .])[-_ .]+", r"\1", title).strip("-_ ./")


def _follow(files: list[Timeline], fewest: int) -> bool:
    """Whether each file starts where the last one ended, or repeats its reviews where they overlap."""
    if any(len(file.moments) < fewest for file in files):
        return False
    dated = sorted(
        (file for file in files if len(file.moments)),
        key=lambda file: (file.moments.min(), file.moments.max()),
    )
    for earlier, later in pairwise(dated):
        overlap = later.opinions[later.moments < earlier.moments.max()]
        if len(overlap) and np.isin(overlap, earlier.opinions).mean() < 0.8:
            return False
        if fewest and not len(overlap) and earlier.moments.min() == later.moments.max():
            return False  # all on one day
    return True
