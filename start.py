"""Set spamviz up in .venv and run it, on a machine that has only Python and a C++ compiler.

python3 start.py              open the dashboard
python3 start.py test         run the tests; further arguments go to pytest
python3 start.py lint         check style, types and imports
python3 start.py score ...    any other arguments go to the spamviz command
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / "python"
CHECKS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def set_up(extra: str = "") -> None:
    """Install what is needed, once for each version of pyproject.toml."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = VENV / ("installed-" + (extra or "app"))
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing into .venv. The first time takes a few minutes.", file=sys.stderr)
    if not any(BIN.glob("pip*")) and subprocess.call([sys.executable, "-m", "venv", VENV]):
        sys.exit("Python could not make .venv. On Debian and Ubuntu, install the package python3-venv.")
    install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable"]
    if subprocess.call([*install, f".[{extra}]" if extra else "."], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip says why above. If it names hmmlearn, install a C++ compiler.")
    stamp.write_text(wanted)


def main(arguments: list) -> int:
    if arguments[:1] == ["test"]:
        set_up("test")
        # A file's tests stay on one worker, since they may share a server.
        workers = ["--numprocesses=logical", "--maxprocesses=4", "--dist=loadfile"]
        return subprocess.call([PYTHON, "-m", "pytest", *workers, *arguments[1:]], cwd=ROOT)
    if arguments == ["lint"]:
        set_up("test,lint")
        return max([subprocess.call([BIN / tool, *options], cwd=ROOT) for tool, *options in CHECKS])
    set_up()
    command = [str(PYTHON), "-m", "spamviz", *arguments]
    if os.name == "posix":
        os.execv(PYTHON, command)  # so that a signal reaches the server itself
    return subprocess.call(command)


if __name__ == "__main__":
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("spamviz needs Python 3.15 or later.")
    sys.exit(main(sys.argv[1:]))
