"""Keyed, one-to-one scrambling of running numbers, so that an id says nothing of how it was made."""

import numpy as np
import pyarrow as pa

_ODD = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0x9E3779B97F4A7C15)
_DIGITS = np.frombuffer(b"0123456789ABCDEFGHJKMNPQRSTVWXYZ", np.uint8)


def scramble(numbers: np.ndarray, key: int = 0, bits: int = 64) -> np.ndarray:
    """A permutation of the numbers below 2**bits, chosen by the key."""
    mask = (1 << bits) - 1
    mixed = numbers.astype(np.uint64)
    for odd in _ODD:
        mixed += np.uint64((key + 1) * odd >> 7 & mask)
        mixed *= np.uint64(odd)
        mixed &= np.uint64(mask)
        mixed ^= mixed >> np.uint64(bits // 2)
    return mixed


def chance(numbers: np.ndarray, key: int = 0) -> np.ndarray:
    """A draw from [0, 1) that is the same whenever the number and the key are."""
    return (scramble(numbers, key) >> np.uint64(11)).view(np.int64) * 2.0**-53


def codes(prefix: str, numbers: np.ndarray, key: int, digits: int) -> pa.Array:
    """Ids such as R7K2M9QX4. Different numbers below 32**digits get different ids."""
    mixed = scramble(numbers, key, 5 * digits).view(np.int64)
    letters = np.full((len(mixed), digits + 1), ord(prefix), np.uint8)
    for place in range(digits):
        letters[:, place + 1] = _DIGITS[mixed >> 5 * place & 31]
    fixed = pa.Array.from_buffers(pa.binary(digits + 1), len(mixed), [None, pa.py_buffer(letters)])
    return fixed.cast(pa.binary()).cast(pa.string())
