"""Sentences with {slots} and {this|or that}, filled in for many rows at once."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.simulation.vocabulary import Vocabulary

_FREE, _NOUN, _BRAND = range(3)


@dataclass(frozen=True, eq=False)
class Grammar:
    """A sentence is a run of slots, and a slot is a run of pieces, which may depend on the category."""

    purposes: list[str]
    first_sentence: np.ndarray  # by purpose and category
    sentence_count: np.ndarray
    first_slot: np.ndarray  # by sentence, and one more
    first_piece: np.ndarray  # by slot and category
    piece_count: np.ndarray
    filler: np.ndarray  # by slot
    pieces: pa.Array  # the nouns come first

    def choose(self, purpose: np.ndarray, category: np.ndarray, draw: np.ndarray) -> np.ndarray:
        offset = (draw * self.sentence_count[purpose, category]).astype(np.int64)
        return self.first_sentence[purpose, category] + offset

    def slots_of(self, sentence: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each slot of these sentences: which sentence it is in, its place there, and the slot."""
        owner, place = spread(np.diff(self.first_slot)[sentence])
        return owner, place, self.first_slot[sentence][owner] + place

    def fill(
        self,
        row: np.ndarray,
        slot: np.ndarray,
        draw: np.ndarray,
        category: np.ndarray,
        noun: np.ndarray,
        brand: pa.Array,
    ) -> pa.Array:
        """Each row's text. The first three arguments have an entry a slot, and the others one a row."""
        cell = slot * self.first_piece.shape[1] + category[row]
        piece = self.first_piece.take(cell) + (draw * self.piece_count.take(cell)).astype(np.int64)
        filler = self.filler[slot]
        for kind, own in ((_NOUN, noun), (_BRAND, len(self.pieces) + np.arange(len(brand)))):
            piece[filler == kind] = own[row[filler == kind]]
        ends = np.searchsorted(row, np.arange(len(category) + 1)).astype(np.int32)
        parts = pa.ListArray.from_arrays(ends, pa.concat_arrays([self.pieces, brand]).take(piece))
        return pc.ascii_rtrim_whitespace(pc.binary_join(parts, ""))


def spread(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For counts (2, 3): the owners (0, 0, 1, 1, 1) and the places (0, 1, 0, 1, 2)."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


@cache
def grammar(words: Vocabulary) -> Grammar:
    pieces = list(words.nouns)
    runs: dict[tuple[str, ...], tuple[int, int]] = {}

    def run_of(options: list[str]) -> tuple[int, int]:
        if tuple(options) not in runs:
            runs[tuple(options)] = len(pieces), len(options)
            pieces.extend(options)
        return runs[tuple(options)]

    @cache
    def slot_of(name: str, before: str, turn: int, turns: int) -> list[tuple[int, int]]:
        """The fixed words ahead of a slot go into its pieces, which halves the slots to fill."""
        options = (_options(words, category, name) for category in words.categories)
        return [run_of([before + option for option in choices[turn::turns]]) for choices in options]

    purposes = sorted({purpose for sector in words.sentences.values() for purpose in sector})
    slots: list[list[tuple[int, int]]] = []
    fillers, first_slot, spans = [], [0], {}
    for sector in ("goods", "shops"):
        for purpose in purposes:
            sentences = [*words.sentences[sector].get(purpose, []), *words.sentences["both"].get(purpose, [])]
            spans[sector, purpose] = len(first_slot) - 1, len(sentences)
            for sentence in sentences:
                parts = re.findall(
                    r"\{(noun|brand)\}|([^{]*)\{(?!noun\}|brand\})(.*?)\}|([^{]+)", sentence + words.space
                )
                names = [name for _, _, name, _ in parts]
                for place, (own, before, name, fixed) in enumerate(parts):
                    # A list that is used twice is dealt out, so that no sentence says "the lid and the lid".
                    turns = (names[:place].count(name), names.count(name)) if name else (0, 1)
                    slots.append(slot_of(name or "|", before or fixed, *turns))
                    fillers.append({"noun": _NOUN, "brand": _BRAND}.get(own, _FREE))
                first_slot.append(len(slots))

    sectors = ["shops" if category.get("shop") else "goods" for category in words.categories]
    by_purpose = np.array([[spans[sector, purpose] for sector in sectors] for purpose in purposes])
    first_sentence, sentence_count = by_purpose.transpose(2, 0, 1).copy()
    first_piece, piece_count = np.array(slots).transpose(2, 0, 1).copy()
    return Grammar(
        purposes, first_sentence, sentence_count, np.array(first_slot),
        first_piece, piece_count, np.array(fillers, np.int8), pa.array(pieces),
    )  # fmt: skip


def _options(words: Vocabulary, category: dict, name: str) -> list[str]:
    """A slot is a list of its own, or names one of the category or the language. {Name} takes a capital."""
    if "|" in name:
        return name.split("|")
    options = category.get(name.lower()) or words.phrases[name.lower()]
    return [option[:1].upper() + option[1:] for option in options] if name[0].isupper() else options
