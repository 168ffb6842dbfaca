"""Write the manual's reference tables from the declarations: `python docs/make_reference.py`."""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spamviz.cli import build_parser
from spamviz.collusion.graph import graph
from spamviz.collusion.groups import groups
from spamviz.commands.files import add_files
from spamviz.dumps.labels import BENIGN_BELOW, FAKE_ABOVE
from spamviz.dumps.roles import ROLES
from spamviz.evaluation.compare import SPLIT, parameters_of
from spamviz.indicators.catalogue import INDICATORS
from spamviz.indicators.table import indicator_table
from spamviz.methods.catalogue import METHODS
from spamviz.parameters import Parameter

Rows = Iterator[tuple[str, ...]]  # the headings come first

_MARKED = re.compile(r"(<!-- reference: (\w+) -->\n).*?(<!-- end of reference -->)", re.DOTALL)


def methods() -> Rows:
    yield "Method", "What it does", "Needs"
    for method in METHODS.values():
        needs = [_code(method.needs), "labels" * method.needs_labels]
        yield _code([method.name]), method.help, ", ".join(filter(None, needs))


def indicators() -> Rows:
    yield "Indicator", "Set", "On the pages", "Definition"
    for found in INDICATORS.values():
        yield _code([found.name]), found.family, found.title, found.definition


def roles() -> Rows:
    yield "Role", "Indicators that need it"
    for role in ROLES:
        if needing := [found.name for found in INDICATORS.values() if role in found.needs]:
            yield _code([role]), _code(needing)


def parameters() -> Rows:
    commands = {
        "groups": groups.parameters,
        "graph": graph.parameters,
        "indicators": (*indicator_table.parameters, FAKE_ABOVE, BENIGN_BELOW),
        "evaluate": [parameter for split in SPLIT.choices for parameter in parameters_of([], split)],
    }
    readers: dict[Parameter[Any], dict[str, None]] = defaultdict(dict)
    for name, read in ({name: method.parameters for name, method in METHODS.items()} | commands).items():
        for parameter in read:
            readers[parameter][name] = None
    learners = {
        name for name, method in METHODS.items() if set(indicator_table.parameters) <= set(method.parameters)
    }

    yield "Parameter", "Default", "Values", "Meaning", "Taken by"
    for parameter, names in sorted(readers.items(), key=lambda pair: pair[0].name):
        kinds = (("every method", set(METHODS)), ("methods on indicators", learners))
        title, covered = next((kind for kind in kinds if kind[1] <= set(names)), ("", set()))
        takers = [title, _code(name for name in names if name not in covered)]
        values = re.sub("^(one of|a number from) ", "", parameter.allowed)
        values = re.sub("^a whole number from (.*)", r"\1, whole", values)
        yield (
            _code([parameter.name]),
            _default(parameter),
            values,
            parameter.help,
            ", ".join(filter(None, takers)),
        )


def commands() -> Rows:
    yield "Command", "What it does"
    for name, parser in _subcommands(build_parser()).items():
        yield _code([name]), parser.description or ""


def options() -> Rows:
    """An option that means the same on several commands has one row."""
    reading = argparse.ArgumentParser()
    add_files(reading)
    shared = set(_options(reading))
    takers = defaultdict(list)
    for name, parser in _runnable(build_parser()):
        for option in _options(parser):
            if option not in shared:
                takers[option].append(name)

    yield "Option", "Commands", "Meaning"
    for (spelling, meaning), names in sorted(takers.items(), key=lambda pair: pair[0][0]):
        yield _code([spelling]), _code(names), meaning[:1].upper() + meaning[1:]


TABLES = {table.__name__: table for table in (methods, indicators, roles, parameters, commands, options)}


def refreshed(page: str) -> str:
    return _MARKED.sub(lambda found: found[1] + _markdown(TABLES[found[2]]()) + found[3], page)


def _markdown(rows: Rows) -> str:
    headings, *body = rows
    lines = (headings, ["---"] * len(headings), *body)
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines)


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _default(parameter: Parameter[Any]) -> str:
    match parameter.default:
        case None:
            return "From the data"
        case bool(switch):
            return str(switch).lower()
        case float(number):
            return f"{number:.3g}"
        case other:
            return str(other)


# argparse has no public way to list a parser's arguments.
def _subcommands(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    actions = (action for action in parser._actions if action.nargs == argparse.PARSER)
    return next((action.choices for action in actions), {})


def _runnable(
    parser: argparse.ArgumentParser, name: str = ""
) -> Iterator[tuple[str, argparse.ArgumentParser]]:
    if not (inner := _subcommands(parser)):
        yield name.strip(), parser
    for word, subparser in inner.items():
        yield from _runnable(subparser, f"{name} {word}")


def _options(parser: argparse.ArgumentParser) -> Iterator[tuple[str, str]]:
    for action in parser._actions:
        if action.option_strings:
            value = "|".join(action.choices) if action.choices else action.metavar or action.dest.upper()
            yield action.option_strings[-1] + ("" if action.nargs == 0 else f" {value}"), action.help or ""


if __name__ == "__main__":
    for path in Path(__file__).parent.glob("*.md"):
        before = path.read_text(encoding="utf-8")
        if (after := refreshed(before)) != before:
            path.write_text(after, encoding="utf-8")
            print(f"Rewrote {path.name}.")
