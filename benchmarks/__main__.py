"""Run benchmarks by name, or all of them: `python -m benchmarks [NAME...]`."""

import os
import pkgutil
import platform
import sys
from importlib import import_module
from pathlib import Path

import psutil

from benchmarks.harness import SEED, Skipped


def main(names: list[str]) -> None:
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    memory = psutil.virtual_memory().total / 2**30
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GB, ", end="")
    print(f"Python {platform.python_version()}, seed {SEED}")
    for name in names or [name for name in found if not name.startswith("_")]:
        module = import_module(f"benchmarks.{name}")
        if not hasattr(module, "rows"):
            continue
        print(f"\n### {name}\n\n| Step | spamviz | Peer | Outcome | Target | Met |\n{'| --- ' * 6}|")
        try:
            for row in module.rows():
                met = {True: "yes", False: "no", None: ""}[row.met]
                print(
                    f"| {row.step} | {row.ours} | {row.peer} | {row.outcome} | {row.target} | {met} |",
                    flush=True,
                )
        except Skipped as reason:
            print(f"Skipped: {reason}")


if __name__ == "__main__":
    main(sys.argv[1:])
