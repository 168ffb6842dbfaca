"""A site's corrected mappings, each kept for exports with the same columns.

They are stored in the site's record, so a change to their shape or to the signature needs a new format.
"""

import hashlib
from collections.abc import Mapping
from typing import Any

from spamviz.dumps.choices import Choices
from spamviz.dumps.containers.reading import Contents


def remember(mapping: Mapping[str, Any], contents: Contents, choices: Choices) -> dict[str, Any]:
    """The site's mapping, with these choices for each layout among these files."""
    layouts = dict(mapping)
    for raw in contents.tables:
        own = {
            role: name for role, name in choices.columns.items() if not name or name in raw.table.column_names
        }
        layouts[_signature(raw.table.column_names)] = choices.keywords() | {"columns": own}
    return layouts


def recalled(mapping: Mapping[str, Any], contents: Contents) -> Choices:
    choices = Choices()
    for raw in contents.tables:
        if earlier := mapping.get(_signature(raw.table.column_names)):
            choices = choices.over(Choices.of(**earlier))
    return choices


def _signature(names: list[str]) -> str:
    return hashlib.sha256("\n".join(sorted(names)).encode()).hexdigest()[:16]
