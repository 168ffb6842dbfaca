"""Ratings in any spelling and on any scale, as stars from 1 to 5."""

import re

import pyarrow as pa

from spamviz.dumps.cells import Column, by_distinct, counted, word
from spamviz.dumps.choices import Question
from spamviz.dumps.vocabulary import VALUES

_NUMBER = r"\d+(?:[.,]\d+)?"
_WORDS = {name: float(stars) for stars, names in VALUES["stars"].items() for name in names}
_OUT_OF = r"/|out of|of|von|sur|de|su|van|av|z|из"
_UNIT = r"stars?|sterne?|étoiles?|estrell?as?|stell[ae]|bubbles?|points?|颗?星|分|점|★|⭐|\*"
_THUMBS = {"thumbs": {1.0: 5.0, 0.0: 1.0, -1.0: 1.0}, "signs": {1.0: 5.0, 0.0: 3.0, -1.0: 1.0}}
# Each gives the rating and, where the cell states it, the top of its scale.
_SPELLINGS = [
    re.compile(spelling)
    for spelling in (
        rf"(?P<value>-?{_NUMBER}(?:e[-+]?\d\d?)?)",
        rf"\D{{0,30}}?(?P<value>{_NUMBER})[^\d/]{{0,12}}?\s*(?:{_OUT_OF})\s*(?P<top>{_NUMBER})\D{{0,30}}",
        rf"(?P<top>\d+)(?:つ星のうち|점 만점에)\s*(?P<value>{_NUMBER})\D{{0,3}}",
        rf"(?P<value>{_NUMBER})\s*颗星\D{{1,6}}(?P<top>\d+)\s*颗星",
        rf"(?:rated |rating:? ?)?(?P<value>{_NUMBER})[ _-]*(?:{_UNIT})?(?: rating)?",
    )
]  # fmt: skip
STRAY_SHARE = 0.02  # so few values above a scale's top are slips, and don't make it another scale
CLEAR_SHARE = 0.2


def spelled(text: str) -> tuple[float, float | None] | None:
    """The number in a rating, and the top of its scale if the cell says."""
    text = word(text)[:80]
    if (name := re.sub(r"[ _]stars?$", "", text)) in _WORDS:
        return _WORDS[name], 5
    if re.fullmatch("[★⭐*]+[☆]*", marks := text.replace("\ufe0f", "")):
        return len(marks.rstrip("☆")), max(5, len(marks))
    if found := re.fullmatch(rf"({_NUMBER})\s*%", text):
        return float(found[1].replace(",", ".")), 100
    if found := re.fullmatch(
        r"[a-z_ -]*(?:star|bubble)s?[_-]?([1-5])([05])?", text
    ):  # a scraped style's name
        return float(f"{found[1]}.{found[2] or 0}"), 5
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch(text):
            top = found.groupdict().get("top")
            return float(found["value"].replace(",", ".")), float(top.replace(",", ".")) if top else None
    return None


def as_ratings(column: Column, scale: str) -> Column:
    """Stars in proportion, so that 8 out of 10 is 4, and never below 1. On five stars, 0 is "not rated"."""

    def stars(text: str) -> float | None:
        if not (found := spelled(text)):
            return None
        value, top = found
        if not top and scale in _THUMBS:
            return _THUMBS[scale].get(value)
        top = top or float(scale)
        return max(1.0, 5 * value / top) if 0 <= value <= top and (value > 0 or top > 5) else None

    return by_distinct(column, stars, pa.float32())


def scale_of(column: Column, name: str, where: str) -> str:
    """The scale of the bare numbers in a column, from its name or else from its values."""
    if stated := re.search(r"(?:out.?of|[01]\s*(?:-|–|to)|/)[\s_]*(5|10|20|100)(?!\d)", name.lower()):
        return stated[1]
    readings = [(found, count) for text, count in counted(column).items() if (found := spelled(text))]
    bare = [(value, count) for (value, top), count in readings if top is None]
    values, total = {value for value, _ in bare}, sum(count for _, count in bare)
    if values <= {-1, 0, 1} and len(values) > 1:
        return "signs" if len(values) == 3 else "thumbs"
    if len(values) > 2 and max(values) <= 1:
        return "1"
    for top, next_top in ((5, 10), (10, 100)):
        above = sum(count for value, count in bare if value > top)
        if above <= STRAY_SHARE * total or (above == 1 and total >= 10):
            return str(top)
        if above < CLEAR_SHARE * total:
            unclear = (str(top), str(next_top))
            break
    else:
        if max(values) > 50:
            return "100"
        if all(value % 5 == 0 for value in values) and any(value % 20 for value in values):
            return "50"  # tenths of a star
        unclear = ("20", "100") if max(values) <= 20 else ("50", "100")
    raise Question(
        f'{where}: the ratings in "{name}" run from {min(values):g} to {max(values):g}, '
        f"and could be out of {unclear[0]} or out of {unclear[1]}.",
        f"Pass --scale {unclear[0]} or --scale {unclear[1]}.",
        "scale",
        unclear,
    )
