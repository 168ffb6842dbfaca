"""Find a page's examples, and run them as a reader would: `python -m tests.docs.examples PAGE`."""

import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from spamviz.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]

FENCED = re.compile(r"^(?:<!-- ([a-z ]+): ([^\n]+) -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Example:
    language: str
    code: str
    saved_as: str | None  # a file that the reader adds to the package


def examples_of(page):
    return [
        Example(language, code, value if marker == "saved as" else None)
        for marker, value, language, code in FENCED.findall(page.read_text(encoding="utf-8"))
        if language in ("sh", "bash", "python") and marker != "not run"
    ]


def add_to_package(example):
    """The package looks in one more folder, so the checkout stays as it is."""
    path = Path("added", example.saved_as).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(example.code, encoding="utf-8")
    import_module(".".join(Path(example.saved_as).parent.parts)).__path__.append(str(path.parent))


def run_shell(code):
    if code.startswith("#!"):
        subprocess.run(["sh", "-c", code], check=True)
        return
    # Plain commands share this process, since most of a small run's time goes on imports.
    for line in code.replace("\\\n", " ").splitlines():
        if words := shlex.split(line, comments=True):
            assert words[0] == "spamviz" and words[1:2] not in ([], ["app"]), f"Mark as not run: {line}"
            assert main(words[1:]) == 0, line


def run(page):
    examples, names = examples_of(page), {}
    for example in examples:
        if example.saved_as:
            add_to_package(example)
    for example in examples:
        if example.language != "python":
            run_shell(example.code)
        elif not example.saved_as:
            exec(example.code, names)


if __name__ == "__main__":
    run(Path(sys.argv[1]))
