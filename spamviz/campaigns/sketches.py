"""One pass over the texts: a MinHash signature of word pairs, a length, and any disclosed incentive."""

from functools import cache, partial
from importlib.resources import files

import numpy as np
import pyarrow as pa

from spamviz.engine.columns import frozen
from spamviz.engine.kernels import kernel, together

HASHES = 32
_BATCH = 50_000
_MULTIPLIERS = np.random.default_rng(0).integers(0, 2**32, HASHES, dtype=np.uint32) | np.uint32(1)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_SLOTS = 4096


def sketch(texts: pa.ChunkedArray | None, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Signatures (none without texts), lengths in words and disclosures. An ideograph is half a word."""
    words, disclosed = np.zeros(count, np.int32), np.zeros(count, bool)
    signatures = np.empty((0 if texts is None else count, HASHES), np.uint16)
    jobs, done = [], 0
    for chunk in [] if texts is None else texts.chunks:
        for start in range(0, len(chunk), _BATCH):
            batch = chunk.slice(start, _BATCH)
            part = slice(done, done := done + len(batch))
            outputs = signatures[part], words[part], disclosed[part]
            jobs.append(partial(_sketch, *_bytes_of(batch), _disclosures(), *outputs))
    together(*jobs)
    return signatures, words, disclosed


def _bytes_of(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    _, offsets, data = (texts := texts.cast(pa.large_string())).buffers()
    ends = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return frozen(np.frombuffer(data or b"", np.uint8)), frozen(ends)


@cache
def _disclosures() -> np.ndarray:
    """A hash table of the phrases, two to four words each, that mark an incentive or an automatic text."""
    phrases = files(__package__).joinpath("disclosures.txt").read_text(encoding="utf-8").splitlines()
    table = np.zeros(_SLOTS, np.uint64)
    for phrase in phrases:
        data = frozen(np.frombuffer(phrase.encode(), np.uint8))
        tokens = np.empty(len(data), np.uint64)
        count, _ = _tokenise(data, 0, len(data), tokens)
        key = sum(int(token) * (2 * back + 1) for back, token in enumerate(tokens[:count][::-1])) % 2**64
        table[key % _SLOTS] = key
    return table


@kernel
def _tokenise(data: np.ndarray, at: int, end: int, tokens: np.ndarray) -> tuple[int, int]:
    """Hash each word of some UTF-8 into `tokens`. Gives their number, and how many are ideographs."""
    count, ideographs, word = 0, 0, np.uint64(0)
    while at <= end:
        byte = data[at] if at < end else 32
        if 97 <= (byte | 32) <= 122 or 48 <= byte <= 57 or (128 <= byte < 0xE2 and byte != 0xC2):
            word = (word + np.uint64(byte | 32 if byte < 128 else byte)) * _MIX
            at += 1
            continue
        if word:
            tokens[count] = word ^ (word >> np.uint64(29))
            count, word = count + 1, np.uint64(0)
        width = 1 if byte < 128 else 2 if byte == 0xC2 else 3 if byte < 0xF0 else 4
        # Kana, Chinese characters and Hangul stand alone; the other long characters are marks.
        if 0xE3 <= byte <= 0xED and not (byte == 0xE3 and data[at + 1] == 0x80):
            character = np.uint64(byte * 65536 + data[at + 1] * 256 + data[at + 2]) * _MIX
            tokens[count] = character ^ (character >> np.uint64(29))
            count, ideographs = count + 1, ideographs + 1
        at = min(at + width, end) if at < end else end + 1
    return count, ideographs


@kernel
def _sketch(
    data: np.ndarray,
    ends: np.ndarray,
    phrases: np.ndarray,
    signatures: np.ndarray,
    words: np.ndarray,
    disclosed: np.ndarray,
) -> None:
    longest = 0
    for text in range(len(words)):
        longest = max(longest, ends[text + 1] - ends[text])
    tokens, least = np.empty(longest + 1, np.uint64), np.empty(HASHES, np.uint32)
    for text in range(len(words)):
        count, ideographs = _tokenise(data, ends[text], ends[text + 1], tokens)
        words[text] = count - ideographs // 2
        least[:] = 0xFFFFFFFF
        for last in range(1, count):
            key = tokens[last]
            for back in range(1, min(last, 3) + 1):
                key += tokens[last - back] * np.uint64(2 * back + 1)
                if phrases[key % np.uint64(_SLOTS)] == key:
                    disclosed[text] = True
            pair = np.uint32(((tokens[last] + np.uint64(3) * tokens[last - 1]) * _MIX) >> np.uint64(32))
            for k in range(HASHES):
                least[k] = min(least[k], np.uint32(pair * _MULTIPLIERS[k]))
        for k in range(HASHES):
            signatures[text, k] = least[k] & 0xFFFF
