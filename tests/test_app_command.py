import io
import socket
import subprocess
import sys

import pytest

from spamviz.cli import main


def refused(tmp_path, *arguments):
    command = [sys.executable, "-m", "spamviz", "app", "--no-browser", "--workspace", "w", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "w").exists()
    return done.stderr


def test_another_address_is_refused_before_anything_is_bound(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    # The port can't exist, so nothing would listen even if the check were gone.
    assert "unless sign-in is set up" in refused(tmp_path, "--host", "0.0.0.0", "--port", "70000")


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in refused(tmp_path, "--port", str(taken.getsockname()[1]))


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["missing.csv"], "missing.csv"), (["--demo", "real.csv"], "only generated")]
)
def test_bad_files_are_refused_on_the_terminal(tmp_path, arguments, cause):
    assert cause in refused(tmp_path, *arguments)


def test_names_that_the_terminal_cannot_show_are_escaped(tmp_path, monkeypatch):
    (tmp_path / "reviews.csv").write_text("用户,商品,评分\nann,kettle,5\n", encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main(["inspect", str(tmp_path / "reviews.csv")]) == 0
    assert rb"\u7528\u6237" in sys.stdout.buffer.getvalue()
