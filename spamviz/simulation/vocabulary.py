"""The word lists of each language, kept as data in `words/`."""

import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import numpy as np

LANGUAGES = ("en", "zh")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    names: dict[str, list[str]]  # parts of handles, brands and product names
    cities: list[dict[str, Any]]
    categories: list[dict[str, Any]]  # those of goods first, then those of shops
    phrases: dict[str, list[str]]  # what a {slot} in a sentence may become
    sentences: dict[str, dict[str, list[str]]]  # by sector (goods, shops or both), then by purpose
    space: str  # between words and sentences

    @cached_property
    def goods(self) -> int:
        """How many of the categories are of goods."""
        return sum(not category.get("shop") for category in self.categories)

    @cached_property
    def nouns(self) -> list[str]:
        return [noun for category in self.categories for noun in category["nouns"]]

    @cached_property
    def first_noun(self) -> np.ndarray:
        """Where each category's nouns start, and where the last one's end."""
        return np.cumsum([0, *(len(category["nouns"]) for category in self.categories)])


@cache
def vocabulary(language: str) -> Vocabulary:
    text = files(__package__).joinpath("words", f"{language}.toml").read_text(encoding="utf-8")
    return Vocabulary(**tomllib.loads(text))
