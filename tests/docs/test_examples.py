import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from spamviz.workspace.sites import Workspace
from tests.docs.examples import PAGES, ROOT, examples_of


@pytest.fixture
def follow(tmp_path):
    """Run a page's examples in a folder with the samples, one of them also at the top, and a site."""
    shutil.copytree(ROOT / "data", tmp_path / "data")
    shutil.copytree(ROOT / "data/this-week", tmp_path, dirs_exist_ok=True)
    Workspace(tmp_path / "workspace").site("shop", create=True)
    environment = os.environ | {
        "SPAMVIZ_WORKSPACE": str(tmp_path / "workspace"),
        "PYTHONPATH": str(ROOT),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    return lambda page: subprocess.run(
        [sys.executable, "-m", "tests.docs.examples", page],
        cwd=tmp_path, env=environment, capture_output=True, text=True,
    )  # fmt: skip


@pytest.mark.parametrize(
    "page", list(filter(examples_of, PAGES)), ids=lambda page: str(page.relative_to(ROOT))
)
def test_a_pages_examples_run(follow, page):
    followed = follow(page)
    assert followed.returncode == 0, followed.stderr


def test_a_broken_example_fails_unless_it_is_marked(follow, tmp_path):
    page, broken = tmp_path / "page.md", "```sh\nspamviz inspect missing.csv\n```\n"
    page.write_text(f"<!-- not run: it is broken -->\n{broken}")
    assert not examples_of(page)
    page.write_text(broken)
    followed = follow(page)
    assert followed.returncode and "missing.csv" in followed.stderr
