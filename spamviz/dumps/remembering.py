"""A site's corrected mappings, each kept for exports with the same columns."""

import hashlib
from collections.abc import Mapping
from typing import Any

from spamviz.dumps.choices import Choices
from spamviz.dumps.containers.reading import Contents

VERSION = 1


def remember(mapping: Mapping[str, Any], contents: Contents, choices: Choices) -> dict[str, Any]:
    """The site's mapping, with these choices for each layout among these files."""
    layouts = dict(_layouts(mapping))
    for raw in contents.tables:
        own = {
            role: name for role, name in choices.columns.items() if not name or name in raw.table.column_names
        }
        layouts[_signature(raw.table.column_names)] = choices.keywords() | {"columns": own}
    return {"version": VERSION, "layouts": layouts}


def recalled(mapping: Mapping[str, Any], contents: Contents) -> Choices:
    choices = Choices()
    for raw in contents.tables if mapping else ():
        if earlier := _layouts(mapping).get(_signature(raw.table.column_names)):
            choices = choices.over(Choices.of(**earlier))
    return choices


def _layouts(mapping: Mapping[str, Any]) -> dict[str, Any]:
    return mapping["layouts"] if mapping.get("version") == VERSION else {}


def _signature(names: list[str]) -> str:
    return hashlib.sha256("\n".join(sorted(names)).encode()).hexdigest()[:16]
