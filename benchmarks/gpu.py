"""All that needs a GPU, in one command: `python -m benchmarks.gpu WORK` runs its tests, and then its benchmarks."""

import subprocess
import sys
from pathlib import Path

import torch
import typer

from benchmarks import speed

_TESTS = (
    "tests/charts",
    "tests/training",
    "tests/inference",
    "tests/models",
    "tests/test_device.py",
    "-k",
    "cuda or triton or auto or tiles",
)


def main(work: Path) -> None:
    if not torch.cuda.is_available():
        sys.exit("This needs a GPU, and torch finds none.")
    tests = subprocess.run([sys.executable, "-m", "pytest", *_TESTS], check=False)
    speed.main(work, [speed.Part.GPU])
    sys.exit(tests.returncode)


if __name__ == "__main__":
    typer.run(main)
