"""A new virtual environment, which sees neither the checkout nor this environment's packages."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from scripts.served import Served, serving

PIP, UV = (sys.executable, "-m", "pip"), (sys.executable, "-m", "uv")


def run(*command: str | Path, folder: Path, variables: dict[str, str] | None = None) -> str:
    """Returns its standard output. If it fails, so does the script, with all that it said."""
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, encoding="utf-8", timeout=3600)
    if done.returncode:
        raise SystemExit(f"{done.stdout}{done.stderr}`{' '.join(map(str, command))}` ended with {done.returncode}.")
    return done.stdout


@dataclass(frozen=True)
class Environment:
    folder: Path
    variables: dict[str, str]

    def run(self, program: str, *arguments: str, folder: Path) -> str:
        return run(self.folder / "bin" / program, *arguments, folder=folder, variables=self.variables)

    def serving(self, *arguments: str, folder: Path) -> AbstractContextManager[Served]:
        return serving([str(self.folder / "bin" / "vlparse"), *arguments], folder, self.variables)


@contextmanager
def installed(source: str, wheel: Path, pins: Path, scratch: Path, compiled: Path) -> Iterator[Environment]:
    """`pip install SOURCE`, once uv has linked what the wheel declares from its cache: pip would unpack 6 GB.

    Environments take turns in one place, and so share their compiled Python and kernels, which are kept by path.
    """
    folder = scratch / "environment"
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VLPARSE_"))}
    python = ("--python", folder / "bin" / "python")
    run(*UV, "venv", "--python", sys.executable, folder, folder=scratch)
    run(*UV, "pip", "install", *python, "--constraints", pins, wheel, folder=scratch)
    run(*UV, "pip", "uninstall", *python, "vlparse", folder=scratch)
    run(*PIP, *python, "install", source, folder=scratch, variables=variables | {"PIP_COMPILE": "false"})
    caches = {"PYTHONPYCACHEPREFIX": str(compiled / "bytecode"), "NUMBA_CACHE_DIR": str(compiled / "kernels")}
    yield Environment(folder, variables | caches | {"BROWSER": "true"})  # `true` is a browser that opens nothing.
    shutil.rmtree(folder)
