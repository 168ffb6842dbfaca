"""A case as HTML. The page and the printable report are made of the same blocks, and both escape all text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from spamviz.cases import drawing
from spamviz.cases.case import Case
from spamviz.cases.shared_text import pieces
from spamviz.charts import palette
from spamviz.workspace.decisions import Entry, stamp

TEMPLATES = Path(__file__).with_name("templates")
CHECKS = {"ring": "rings", "burst": "bursts", "copies": "copied text"}
NOUNS = {"campaign": "Campaign", "reviewer": "Account", "review": "Review", "product": "Product"}


@dataclass(frozen=True)
class Showing:
    """How a case is shown, and what is known beyond its evidence."""

    account: Callable[[str], str] = str  # the name to show for an account
    private: bool = False  # leave out the columns that may hold names
    url: Callable[[str, str], str] | None = None  # of a case, from its kind and id; None for no links
    blind: bool = False
    history: Sequence[Entry] = ()
    verdicts: Mapping[str, str] = field(default_factory=dict)  # on partners and members
    choosing: bool = False  # members have a box to leave them out of a campaign's verdict


def block(name: str, case: Case, showing: Showing) -> Markup:
    """One macro of templates/blocks.html: such as heading, reasons, timeline or `whole`."""
    return getattr(templates().get_template("blocks.html").module, name)(case, showing)


def document(title: str, body: Markup, about: Sequence[str] = (), generated: bool = False) -> str:
    """A page that needs no other file, runs no script and prints well. `about` is plain text."""
    return (
        templates()
        .get_template("document.html")
        .render(title=title, body=body, about=about, generated=generated, style=style())
    )


def case_report(case: Case, site: str, showing: Showing | None = None, as_of: str | None = None) -> str:
    """`as_of` is the time of the decision whose snapshot the case is."""
    showing = showing or Showing()
    settings = ", ".join(f"{name} = {value}" for name, value in case.run["settings"].items())
    about = [
        f"Site: {site}. Written {moment(stamp())}.",
        f"The evidence is as it stood on {moment(as_of)}." if as_of else "",
        f"Method: {case.run['method']}{f' ({settings})' if settings else ''}.",
        f"Export: {case.run['fingerprint'][:16]}.",
        "A flag says that chance does not explain the pattern. It does not prove who was behind it, or why.",
        "This report may name other accounts. Give an account's holder the statement of reasons instead.",
    ]
    name = showing.account(case.id) if case.kind == "reviewer" else case.title
    return document(
        f"{NOUNS[case.kind]} {name}",
        block("whole", case, showing),
        [line for line in about if line],
        case.run["generated"],
    )


@cache
def style() -> Markup:
    colours = "".join(
        f"--sv-{name.lower()}:{getattr(palette, name)};"
        for name in ("SUSPECT", "ORDINARY", "GENUINE", "UNSURE", "ACCENT")
    )
    return Markup(f".sv{{{colours}}}\n" + (TEMPLATES / "case.css").read_text(encoding="utf-8"))


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=lambda name: not (name or "").endswith(".txt"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(drawing=drawing, pieces=pieces, NOUNS=NOUNS, CHECKS=CHECKS)
    environment.filters.update(figure=figure, score=score_text, moment=moment, words=_words)
    return environment


def moment(time: str) -> str:
    return f"{time[:10]} {time[11:16]} UTC"


def figure(value: Any) -> str:
    """A count as it is, and anything else to two figures."""
    if value is None:
        return ""
    if value == round(value, 0) or abs(value) >= 10:
        return f"{value:,.0f}"
    return "<0.001" if 0 < value < 0.001 else f"{value:.2g}"


def score_text(score: float | None) -> str:
    """Rounding must not turn a high score into a certainty."""
    if score is None:
        return "none"
    return ">0.99" if 0.995 <= score < 1 else "<0.01" if 0 < score < 0.005 else f"{score:.2f}"


def _words(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")
