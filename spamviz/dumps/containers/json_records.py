"""JSON: arrays, lines, objects one after another, and lists of reviews inside other objects."""

import ast
import json
import re
from collections import ChainMap
from collections.abc import Iterator
from itertools import chain, islice, product, repeat
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from spamviz import progress
from spamviz.dumps import limits
from spamviz.dumps.cells import Column
from spamviz.dumps.containers.raw import MOST_FIELDS, RawTable, raw_table, rejected_rows, text_column
from spamviz.dumps.vocabulary import is_a, is_known, roles_named
from spamviz.errors import InputError

BATCH = 10_000
# Numbers stay the text that they were written as, so a long id loses no digit.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_BETWEEN = re.compile(r"(?:[\s,\x1e]+|```\w*|//.*)*+")  # with what people paste around JSON

Record = dict[str, Any]
Steps = tuple[str, ...]  # the keys that lead to something inside a record


def is_json(head: str) -> bool:
    return bool(re.match(_BETWEEN.pattern + r"""(?:\{\s*(?:["'}/]|$)|\[\s*(?:[\[{\]/]|$))""", head))


def read_json(path: Path, name: str, encoding: str) -> RawTable:
    broken: list[str] = []
    tables = []
    names: set[str] = set()
    try:
        with path.open(encoding=encoding, errors="replace") as file:
            values = _lines(file, broken) if _is_one_a_line(file) else _values(file.read(), name)
            while batch := list(islice(values, BATCH)):
                progress.report("Reading the files")
                columns = dict(_columns(_reviews_in(batch, name, 0), "", name, 0))
                tables.append(pa.table(columns))
                limits.check_shape(name, columns=len(names := names | set(columns)))
    except RecursionError:
        raise _too_deep(name) from None
    table = pa.concat_tables(tables or [pa.table({})], promote_options="default")
    columns = dict(zip(table.column_names, table.columns, strict=True))
    return raw_table(name, list(columns.items()), [rejected_rows(name, "not valid JSON", broken)])


def _too_deep(name: str) -> InputError:
    return InputError(
        f"{name} is nested deeper than the limit of {limits.JSON_DEPTH} levels. Export a flat list."
    )


def _is_one_a_line(file: IO[str]) -> bool:
    first = [line for line in (file.readline(limits.LINE_BYTES).strip() for _ in range(5)) if line]
    file.seek(0)
    if len(first) < 2 or not first[0].startswith("{") or first[0].endswith(("[", "{")):
        return False
    whole = [line.startswith("{") and _parsed(line) is not None for line in first]
    return whole[0] or sum(whole) > 2


def _parsed(line: str) -> Any:
    try:
        return _DECODER.decode(line)
    except ValueError:
        try:  # Amazon's older dumps are Python's own notation
            return ast.literal_eval(line) if line.startswith("{'") and len(line) < limits.CELL_BYTES else None
        except ValueError, SyntaxError, TypeError, MemoryError:
            return None


def _lines(file: IO[str], broken: list[str]) -> Iterator[Any]:
    while lines := file.readlines(limits.MB):
        # Many lines parse faster as one list. If any of them is broken, each gets its own try.
        values = _parsed(f"[{','.join(lines)}]")
        if values is not None and len(values) == len(lines) and all(type(one) is dict for one in values):
            yield from values
            continue
        for line in lines:
            if isinstance(value := _parsed(line), dict | list):
                yield value
            elif line.strip():
                broken.append(line.strip())


def _values(text: str, name: str) -> Iterator[Any]:
    """Values one after another. An outer array is read item by item, which takes far less memory."""
    at, inside = _BETWEEN.match(text).end(), False  # type: ignore[union-attr]
    try:
        while at < len(text):
            if text[at] == ("]" if inside else "["):
                at, inside = at + 1, not inside
            else:
                value, at = _DECODER.raw_decode(text, at)
                yield from _unfolded(value) if isinstance(value, dict) and not inside else [value]
            at = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        if inside:
            raise json.JSONDecodeError("the file ends inside a list", text, at)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name} is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}). "
            "Mend it there, or export it again."
        ) from None


def _unfolded(value: Record) -> list[Any]:
    """The records of an object that holds a table by columns, by rows or under ids."""
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [
            dict(zip(map(str, value["columns"]), row, strict=False))
            for row in value["data"]
            if isinstance(row, list)
        ]
    kinds = set(map(type, value.values()))
    if kinds not in ({dict}, {list}):
        return [value]
    first = next(iter(value.values()))
    cells = list(first.values() if isinstance(first, dict) else first)
    if len(roles_named(list(value)[:100])) >= 2 and not any(isinstance(cell, dict) for cell in cells):
        columns = {
            key: cells if isinstance(cells, dict) else dict(enumerate(cells)) for key, cells in value.items()
        }
        rows = next(iter(columns.values()))
        if all(column.keys() == rows.keys() for column in columns.values()):
            return [{key: column[row] for key, column in columns.items()} for row in rows]
    if kinds == {dict} and _likeness([first]) >= 2:
        return [{"id": key} | record for key, record in value.items()]
    if (
        kinds == {list}
        and len(value) > 1
        and all(_likeness(items) >= 2 for items in islice(value.values(), 20) if items)
    ):
        return [{"key": key, "reviews": items} for key, items in value.items()]
    return [value]


def _likeness(records: list[Any]) -> int:
    """How many of a review's parts these records name."""
    names = set()
    for record in records[:20]:
        for key, value in islice(record.items(), 200) if isinstance(record, dict) else ():
            names |= (
                {str(key), *(f"{key}.{step}" for step in islice(value, 30))}
                if isinstance(value, dict)
                else {str(key)}
            )
    return len(roles_named(list(names)))


def _objects(values: list[Any]) -> list[Record]:
    if all(type(value) is dict for value in values):
        return values
    return [
        found
        for value in values
        for found in (_objects(value) if isinstance(value, list) else [value])
        if isinstance(found, dict)
    ]


def _is_in_parts(value: Any) -> bool:
    """Whether a list is one object cut into its named parts."""
    if type(value) is not list or not value:
        return False
    return all(type(part) is dict and len(part) == 1 and is_a("parts", str(*part)) for part in value)


def _lists_in(record: Record, path: Steps = ()) -> Iterator[tuple[Steps, list[Record]]]:
    for key, value in record.items():
        if isinstance(value, list) and not _is_in_parts(value) and (inner := _objects(value[:20])):
            yield (*path, key), inner
        elif isinstance(value, dict) and len(path) < limits.JSON_DEPTH:
            yield from _lists_in(value, (*path, key))


def _best_lists(records: list[Record], depth: int) -> tuple[int, list[Steps]]:
    """How like reviews the best records at or below these are, and the lists that lead there, if any."""
    lists: dict[Steps, list[Record]] = {}
    for steps, inner in chain.from_iterable(map(_lists_in, records[:200])):
        lists.setdefault(steps, []).extend(inner)
    merits = {}
    for steps, inner in lists.items() if depth < limits.JSON_DEPTH else ():
        likeness = _best_lists(inner, depth + 1)[0]
        # A place has a rating and an id of its own, so a list called "reviews" wins over its looks.
        merits[steps] = likeness + 2 * (likeness >= 2 and bool(re.search("(?i)review|评论", str(steps[-1]))))
    own, best = _likeness(records), max(merits.values(), default=0)
    if best > own or (len(records) == 1 and own < 2):  # a lone object with a list is an envelope
        return max(own, best), [steps for steps, merit in merits.items() if merit == best]
    return own, []


def _reviews_in(values: list[Any], name: str, depth: int) -> list[Record]:
    """The reviews among or inside some values. Those inside a product get its fields under "outer"."""
    if depth > limits.JSON_DEPTH:
        raise _too_deep(name)
    records = _objects(values)
    if not (lists := _best_lists(records, depth)[1]):
        return records
    found = []
    for record, steps in product(records, lists):
        inner: Any = record
        for step in steps:
            holder, inner = inner, inner.get(step) if isinstance(inner, dict) else None
        if isinstance(inner, list):
            outer = {
                key: value
                for key, value in (record | holder).items()
                if key not in steps and _tells(key, value)
            }
            found += [item | {"outer": outer} for item in _objects(inner)]
    return _reviews_in(found, name, depth + 1)


def _tells(key: str, value: Any) -> bool:
    """Whether an outer field can have a role. Page numbers and the like would make equal reviews differ."""
    inner = [f"{key}.{step}" for step in value] if isinstance(value, dict) else [key]
    return not isinstance(value, list) and any(is_known(f"outer.{name}") for name in inner)


def _columns(records: list[Record], prefix: str, name: str, depth: int) -> Iterator[tuple[str, Column]]:
    """A column for each field, with an inner object's fields named like "author.id"."""
    if depth > limits.JSON_DEPTH:
        raise _too_deep(name)
    keys = dict.fromkeys(chain.from_iterable(records))
    limits.check_shape(name, columns=len(keys))
    for key in keys:
        values: list[Any] = list(map(dict.get, records, repeat(key)))
        title = f"{prefix}{key}".encode(errors="replace").decode()
        if _is_in_parts(next(filter(None, values), None)):
            values = [dict(ChainMap(*value)) if _is_in_parts(value) else value or None for value in values]
        if dict in set(map(type, values)):
            inner = [value if type(value) is dict else {} for value in values]
            if len(set(chain.from_iterable(inner))) <= MOST_FIELDS:
                yield from _columns(inner, f"{title}.", name, depth + 1)
                values = [None if type(value) is dict else value for value in values]
                if not any(values):
                    continue
        yield title, text_column(values)
