"""What exports call their columns and write in their cells. The knowledge is in the TOML files."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

COLUMNS: dict[str, Any] = tomllib.loads((files(__name__) / "columns.toml").read_text("utf-8"))
VALUES: dict[str, Any] = tomllib.loads((files(__name__) / "values.toml").read_text("utf-8"))
CORE_ROLES = ("reviewer", "product", "rating", "date", "text")
STRONG = ("ids", "names")
LONGEST_NAME = 80  # anything longer is a sentence, not a name that we know


@cache
def pattern(source: str) -> re.Pattern[str]:
    words = COLUMNS["words"]
    return re.compile(re.sub(r"\{([a-z]+)\}", lambda word: f"(?:{words[word[1]]})", source).replace("\n", ""))


def squashed(name: str) -> str:
    """A column's name in lower case, without accents, spaces or punctuation."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.replace("ı", "i")))
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", plain).lower())


@lru_cache(maxsize=8192)
def _spellings(name: str) -> tuple[str, ...]:
    """The name, then the same without its bracketed remark and its empty steps."""
    steps = re.split(r"[./:]", re.sub(r"[(\[（].*?[)\]）]", "", name))
    found = [squashed(name), squashed("".join(steps))]
    while len(steps) > 1 and (is_a("wrappers", steps[0]) or steps[0].isdigit()):
        steps = steps[1:]
        found.append(squashed("".join(steps)))
    while len(steps) > 1 and is_a("leaves", steps[-1]):
        steps = steps[:-1]
        found.append(squashed("".join(steps)))
    return tuple(dict.fromkeys(found))


def is_a(kind: str, name: str) -> bool:
    """Whether a name is one of a kind listed under [names]."""
    return bool(pattern(COLUMNS["names"][kind]).fullmatch(squashed(name)))


@lru_cache(maxsize=65536)
def rank(name: str, role: str, kinds: tuple[str, ...] = STRONG) -> int | None:
    """How well a name says a role, 0 being best; None if it doesn't."""
    if len(name) > LONGEST_NAME:
        return None
    sources = [source for kind in kinds for source in COLUMNS["roles"][role].get(kind, [])]
    for place, source in enumerate(sources):
        if any(map(pattern(source).fullmatch, _spellings(name))):
            return place
    return None


def roles_named(names: list[str]) -> set[str]:
    """The core roles that these names suggest, whatever their values."""
    return {role for role in CORE_ROLES for name in names if rank(name, role) is not None}


def is_known(name: str) -> bool:
    return any(rank(name, role, (*STRONG, "weak")) is not None for role in COLUMNS["roles"])


def says(name: str, role: str, entry: str) -> bool:
    """Whether a name holds one of a role's other entries, such as its `hints`."""
    source = COLUMNS["roles"][role].get(entry)
    return bool(source and pattern(source).search(squashed(name)))


def may_be_guessed(name: str) -> bool:
    return not pattern(COLUMNS["names"]["never_guessed"]).search(squashed(name))
