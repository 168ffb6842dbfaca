"""Cells as text, ids, flags and coordinates."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps.hashing import spans_of
from spamviz.dumps.vocabulary import VALUES

type Column = pa.ChunkedArray
TEXT = pa.large_string()

# A spreadsheet runs a cell that starts like a formula. An apostrophe in front makes it text, and
# text that already looks guarded gets one more, so that taking one off always gives the original.
_FORMULA = r"(?:[\t\r\n]|\s*[-=+@＝＋－＠])"
# A spreadsheet shows a long number as 1.03457E+18 and saves it so, which makes different ids equal.
ROUNDED_ID = r"^\d(?:[.,]\d{1,9})?[eE]\+\d\d$"
_PLACEHOLDER = f"^(?i:{'|'.join(VALUES['placeholders'])})$"
_SPACES = " \t\r\n\u00a0\u3000\ufeff\u200b"
_FLAGS = dict.fromkeys(VALUES["yes"], True) | dict.fromkeys(VALUES["no"], False)


def nulls(rows: int, kind: pa.DataType = TEXT) -> Column:
    return pa.chunked_array([pa.nulls(rows, kind)])


def mask(flags: Column) -> np.ndarray:
    """Arrow's booleans as NumPy's, with null as false."""
    return pc.fill_null(flags, False).to_numpy(zero_copy_only=False)


def blanked(column: Column, where: Column) -> Column:
    return pc.if_else(where, pa.scalar(None, column.type), column) if pc.any(where).as_py() else column


def as_text(column: Column) -> Column:
    """Any flat column as text, with null for empty. A whole number has no point, whatever its type."""
    if pa.types.is_floating(column.type):
        column = blanked(column, pc.is_nan(column))
        exact = 2.0 ** (53 if column.type == pa.float64() else 24)
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less_equal(pc.abs(column), exact))
        digits = pc.if_else(whole, column, None).cast(pa.int64()).cast(TEXT)
        return pc.coalesce(digits, column.cast(TEXT))
    column = column.cast(TEXT)
    lengths = pc.binary_length(column)
    return blanked(column, pc.equal(lengths, 0)) if pc.min(lengths).as_py() == 0 else column


def as_ids(column: Column, guarded: bool = False) -> Column:
    """Ids as exact text, but for the spaces around them and the way an accent is encoded."""
    if pa.types.is_integer(column.type):
        return column.cast(TEXT)
    ids = unguard(as_text(column)) if guarded else as_text(column)
    if not _is_plain(ids):
        ids = as_text(pc.utf8_trim(ids, _SPACES))
        if pc.any(pc.match_substring_regex(ids, r"[\pM\x{1100}-\x{11ff}]")).as_py():
            ids = by_distinct(ids, lambda one: unicodedata.normalize("NFC", one), TEXT)
    return ids


def _is_plain(texts: Column) -> bool:
    """Whether all is printable ASCII without spaces, as most ids are. One pass over the bytes tells."""
    contents = (chunk.buffers()[2] for chunk in texts.chunks)
    return all(np.frombuffer(content, np.int8).min(initial=127) > 32 for content in contents if content)


def has_byte(texts: Column, byte: bytes) -> bool:
    """Whether any text may hold this byte: far quicker than a search of each."""
    contents = (chunk.buffers()[2] for chunk in texts.chunks)
    return any((np.frombuffer(content, np.uint8) == ord(byte)).any() for content in contents if content)


def is_missing(texts: Column) -> Column:
    return pc.is_in(texts, pa.array(VALUES["missing"], TEXT))


def is_placeholder(names: Column) -> Column:
    """Whether each name stands for nobody in particular, such as "Amazon Customer" or "j***5"."""
    missing = "|".join(map(re.escape, VALUES["missing"]))
    joined = names.cast(TEXT).combine_chunks()
    nobody = mask(pc.match_substring_regex(joined, f"{_PLACEHOLDER}|^(?:{missing})$"))
    # A search for masks reads each name to its end, so it is kept to those with an asterisk's first byte.
    letters, bounds = spans_of(joined)
    stars = np.flatnonzero((letters == ord("*")) | (letters == "＊".encode()[0])).astype(np.uint64)
    rows = np.unique(np.searchsorted(bounds, stars[(stars >= bounds[0]) & (stars < bounds[-1])], "right") - 1)
    if len(rows):
        nobody[rows] |= mask(pc.match_substring_regex(joined.take(rows), f"^(?:{VALUES['masked']})$"))
    return pa.chunked_array([nobody])


def by_distinct(column: Column, read: Callable[[str], Any], kind: pa.DataType) -> Column:
    """Apply a Python function to each different value, as text."""
    coded = column.dictionary_encode().combine_chunks()
    texts = as_text(pa.chunked_array([coded.dictionary])).to_pylist()
    values = pa.array([None if text is None else read(text) for text in texts], kind)
    return pa.chunked_array([values.take(coded.indices)])


def counted(column: Column) -> dict[str, int]:
    """How often each value occurs, as a word. Blanks are left out."""
    found = pc.value_counts(column)
    texts = as_text(pa.chunked_array([found.field("values")])).to_pylist()
    counts: dict[str, int] = {}
    for text, count in zip(texts, found.field("counts").to_pylist(), strict=True):
        if text and text.strip() not in VALUES["missing"] and (plain := word(text)):
            counts[plain] = counts.get(plain, 0) + count
    return counts


def word(text: str) -> str:
    """A short value as it is looked up: lower case, with no padding, quotes or needless ".0"."""
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").lower().strip(_SPACES + "\"'").rstrip(".")
    return re.sub(r"^\+?(-?\d+)(?:[.,]0+)?$", r"\1", plain)


def as_flags(column: Column) -> Column:
    return by_distinct(column, lambda text: _FLAGS.get(word(text)), pa.bool_())


def as_degrees(column: Column) -> Column:
    """Latitudes or longitudes as numbers. Whether they are on Earth is for the maps to judge."""
    try:
        degrees = column.cast(pa.float64())
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        degrees = by_distinct(column, _degrees, pa.float64())
    return blanked(degrees, pc.invert(pc.is_finite(degrees)))


def _degrees(text: str) -> float | None:
    found = re.fullmatch(r"(-?)(\(?)(\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)\)?\s*°?\s*([-nsew]?)", word(text))
    if not found:
        return None
    negative = found[1] or found[2] or found[4] in ("-", "s", "w")
    return float(found[3].replace(",", ".")) * (-1 if negative else 1)


def guard(texts: Column) -> Column:
    """Text that no spreadsheet will run."""
    risky = pc.match_substring_regex(texts, f"^'*{_FORMULA}")
    if not pc.any(risky).as_py():
        return texts
    mark, nothing = pa.scalar("'", texts.type), pa.scalar("", texts.type)
    return pc.if_else(risky, pc.binary_join_element_wise(mark, texts, nothing), texts)


def unguard(texts: Column) -> Column:
    guarded = pc.match_substring_regex(texts, f"^'+{_FORMULA}")
    return pc.if_else(guarded, pc.utf8_slice_codeunits(texts, 1), texts)


def is_guarded(column: Column) -> bool:
    """Whether `guard` wrote this column: it has guarded cells, and none that lacks the guard."""
    if column.type != TEXT or not has_byte(column, b"'"):
        return False
    guarded, bare = (pc.match_substring_regex(column, f"^{mark}{_FORMULA}") for mark in ("'+", ""))
    return pc.any(guarded).as_py() and not pc.any(bare).as_py()
