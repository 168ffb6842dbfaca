"""The manual names what the code declares, and nothing that is not there."""

import re
import tomllib
from dataclasses import fields
from functools import cache

import pytest

import spamviz
from docs.make_reference import TABLES, refreshed
from spamviz.dumps.roles import ROLES
from spamviz.results.result import COLUMNS, Run
from tests.docs.examples import FENCED, PAGES, ROOT

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose(page):
    return FENCED.sub("", read(page))


def quoted(page):
    return re.findall(r"`([^`\n]+)`", prose(page))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@cache
def sources():
    folders = ("spamviz", "pages", "tests", "benchmarks", "docs", "data")
    paths = [*ROOT.iterdir(), *(path for folder in folders for path in (ROOT / folder).rglob("*"))]
    return [f"/{path.relative_to(ROOT).as_posix()}{'/' * path.is_dir()}" for path in paths]


@every_page
def test_reference_tables_are_fresh(page):
    assert read(page) == refreshed(read(page)), "Run `python docs/make_reference.py`."


def test_each_reference_table_is_shown_once():
    shown = [name for page in PAGES for name in re.findall(r"<!-- reference: (\w+) -->", read(page))]
    assert sorted(shown) == sorted(TABLES)


@every_page
def test_relative_links_lead_to_a_file_and_its_heading(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@every_page
def test_named_source_files_exist(page):
    """A path may start anywhere in the tree, since pages leave out the folders that they have named."""
    named = {name for name in quoted(page) if re.fullmatch(r"\w[\w./-]*(\.py|\.sql|\.toml|/)", name)}
    added = re.findall(r"<!-- saved as: (\S+) -->", read(page))
    known = [*sources(), *added, "/stored/", "/dataset/amazon/"]  # of a result, and of a public dump's home
    assert not {name for name in named if not any(path.endswith(f"/{name}") for path in known)}


def test_the_readme_lists_every_page():
    assert not [
        page.name for page in ROOT.glob("docs/*.md") if f"](docs/{page.name})" not in read("README.md")
    ]


def test_every_role_is_explained():
    assert set(ROLES) <= set(quoted("docs/data.md"))


def test_every_public_name_and_stored_column_is_explained():
    shown = {name.removeprefix("spamviz.").partition("(")[0] for name in quoted("docs/commands.md")}
    columns = {column for names in COLUMNS.values() for column in names.split()}
    assert {*spamviz.__all__, *COLUMNS, *columns, *(field.name for field in fields(Run))} <= shown


def test_the_architecture_lists_the_packages_in_the_enforced_order():
    contract = tomllib.loads(read("pyproject.toml"))["tool"]["importlinter"]["contracts"][0]
    layers = [name for layer in contract["layers"] for name in layer.split(" | ") if name != "__main__"]
    section = prose("docs/architecture.md").split("## Packages")[1].split("\n## ")[0]
    first_cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    assert re.findall(r"`(\w+)", " ".join(first_cells)) == layers
