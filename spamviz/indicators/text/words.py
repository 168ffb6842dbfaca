"""Splits texts into words, once, and gives each distinct word an integer code.

A word is a run of letters, marks and digits, with any apostrophes inside it, in lower case.
Chinese is segmented first. Everything after this works on codes and on the vocabulary.
"""

import unicodedata
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import rjieba

from spamviz import progress
from spamviz.engine.kernels import kernel, together

HAN = r"[\x{3400}-\x{9fff}]"
_BLOCK_BYTES = 4_000_000
_BREAK, _LETTER, _APOSTROPHE = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Words:
    """The words of text t are `codes[starts[t]:starts[t + 1]]`, as places in `vocabulary`."""

    starts: np.ndarray
    codes: np.ndarray
    vocabulary: pa.Array

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)


def split_words(texts: pa.Array | pa.ChunkedArray) -> Words:
    texts = pa.chunked_array(texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts], texts.type)
    ends = np.cumsum(pc.fill_null(pc.binary_length(texts), 0).to_numpy(), dtype=np.int64)
    cuts = [0, *(np.flatnonzero(np.diff(ends // _BLOCK_BYTES)) + 1), len(texts)]
    kinds = _character_kinds()
    blocks = together(
        *(
            partial(_split_block, texts[start:end], kinds, start / max(len(texts), 1))
            for start, end in pairwise(cuts)
        )
    )
    spellings = pa.concat_arrays([block.vocabulary for block in blocks]).dictionary_encode()
    folded = fold(spellings.dictionary).dictionary_encode()
    code_of = folded.indices.to_numpy()[spellings.indices.to_numpy()]
    starts = np.cumsum(np.concatenate([[0], *(block.lengths for block in blocks)]))
    codes, seen = np.empty(starts[-1], np.int32), 0
    for block, (start, end) in zip(blocks, pairwise(cuts), strict=True):
        np.take(code_of[seen:], block.codes, out=codes[starts[start] : starts[end]], mode="clip")
        seen += len(block.vocabulary)
    return Words(starts, codes, folded.dictionary)


def fold(texts: pa.Array) -> pa.Array:
    """One spelling for upper and lower case, wide and narrow letters, and both apostrophes."""
    return pc.replace_substring(pc.utf8_lower(pc.utf8_normalize(texts, "NFKC")), "’", "'")


def _split_block(block: pa.ChunkedArray, kinds: np.ndarray, done: float) -> Words:
    progress.report("Splitting text into words", done)
    texts = _segment_chinese(pc.fill_null(block.cast(pa.large_string()), "").combine_chunks())
    _, offsets, content = texts.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(texts) + 1, texts.offset * 8).copy()
    utf8 = np.frombuffer(content or b"", np.uint8)[bounds[0] : bounds[-1]].copy()
    starts, codes, word_bounds, spelled = _scan(utf8, bounds - bounds[0], kinds)
    vocabulary = pa.LargeStringArray.from_buffers(
        len(word_bounds) - 1, pa.py_buffer(word_bounds), pa.py_buffer(spelled)
    )
    return Words(starts, codes, vocabulary)


def _segment_chinese(texts: pa.Array) -> pa.Array:
    """Put spaces between Chinese words."""
    wide = pc.invert(pc.string_is_ascii(texts))
    chinese = pc.replace_with_mask(wide, wide, pc.match_substring_regex(texts.filter(wide), HAN))
    if not chinese.true_count:
        return texts
    spaced = [" ".join(rjieba.cut(text)) for text in texts.filter(chinese).to_pylist()]
    # The segmenter also cuts an English word at its apostrophe.
    mended = pc.replace_substring_regex(pa.array(spaced, texts.type), "([A-Za-z]) ['’] ([A-Za-z])", r"\1'\2")
    return pc.replace_with_mask(texts, chinese, mended)


@cache
def _character_kinds() -> np.ndarray:
    """What each character of Unicode's basic plane is to a word. Beyond it lie mostly emoji."""
    kinds = np.array([unicodedata.category(chr(point))[0] in "LMN" for point in range(0x10000)], np.uint8)
    kinds[0xFE00:0xFE10] = kinds[0x20E3] = _BREAK  # marks that only restyle an emoji
    kinds[[ord("'"), ord("’")]] = _APOSTROPHE
    return kinds


@kernel
def _scan(
    utf8: np.ndarray, bounds: np.ndarray, kinds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each text's words as codes, and the distinct spellings end to end."""
    most = (len(utf8) + len(bounds)) // 2 + 1
    slots = 2
    while slots <= most:
        slots *= 2
    table = np.zeros(slots, np.int32)  # open addressing; a spelling's code + 1
    starts = np.zeros(len(bounds), np.int64)
    codes = np.empty(most, np.int32)
    word_bounds = np.zeros(most + 1, np.int64)
    spelled = np.empty(len(utf8), np.uint8)
    words = distinct = 0
    for text in range(len(bounds) - 1):
        at, end = bounds[text], bounds[text + 1]
        while at < end:
            first = last = -1
            running = hashed = 0
            while at < end:
                point, width = int(np.int64(utf8[at])), 1
                if point >= 0xF0:
                    point, width = 0, 4
                elif point >= 0xE0:
                    point, width = (point & 15) << 12 | (utf8[at + 1] & 63) << 6 | utf8[at + 2] & 63, 3
                elif point >= 0xC0:
                    point, width = (point & 31) << 6 | utf8[at + 1] & 63, 2
                kind = kinds[point]
                at += width
                if kind == _LETTER:
                    if first < 0:
                        first = at - width
                    hashed = running = (running ^ point) * 0x2545F4914F6CDD1D
                    last = at
                elif first >= 0 and (kind == _BREAK or last != at - width):
                    break
            if first < 0:
                break
            slot = (hashed >> 32) & (slots - 1)
            size = last - first
            while table[slot]:
                known = word_bounds[table[slot] - 1]
                if word_bounds[table[slot]] - known == size:
                    same = 0
                    while same < size and spelled[known + same] == utf8[first + same]:
                        same += 1
                    if same == size:
                        break
                slot = (slot + 1) & (slots - 1)
            if not table[slot]:
                for place in range(size):
                    spelled[word_bounds[distinct] + place] = utf8[first + place]
                word_bounds[distinct + 1] = word_bounds[distinct] + size
                distinct += 1
                table[slot] = distinct
            codes[words] = table[slot] - 1
            words += 1
        starts[text + 1] = words
    used = word_bounds[distinct]
    return starts, codes[:words].copy(), word_bounds[: distinct + 1].copy(), spelled[:used].copy()
