"""How long the first parse takes: of a new process at the command line, and of an app that has just started."""

import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

from benchmarks.browser import Visitor, serving
from benchmarks.demo_memory import phone_photos, timed_edit, upload
from scripts.served import launched

_ROUNDS, _WAIT = 3, 30
_PASS = """
import torch
from benchmarks.cost import seconds
from vlparse_core.formats.photo import read_photo
from vlparse_core.vision.owlvit import OwlVit
detector, pixels = OwlVit(torch.device("cpu")), read_photo("sample:coffee")
print(seconds(lambda _: detector.regions(pixels), 3))
"""


def detector_pass() -> float:
    """The seconds of a warm pass, in a new process, which has as many threads as the commands do."""
    return float(subprocess.check_output([sys.executable, "-c", _PASS]))


def python_seconds(*arguments: object, folder: Path | None = None) -> float:
    """The seconds from the start of `python ARGUMENTS` to its end."""
    start = perf_counter()
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], cwd=folder, capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(done.stderr)
    return perf_counter() - start


def cold_parse() -> tuple[float, float]:
    """The median seconds of `vlparse parse --no-score` and of `import torch`, which take turns."""
    parse = "-m", "vlparse_core", "parse", "sample:coffee", "A silver spoon lies beside a red cup on a wooden table."
    rounds = [
        (python_seconds(*parse, "--no-score", "--device=cpu"), python_seconds("-c", "import torch"))
        for _ in range(_ROUNDS + 1)
    ]
    ours, torch = map(median, zip(*rounds[1:], strict=True))
    return ours, torch


def first_visit(*options: str) -> tuple[float, float]:
    """The seconds of a new app's first page and, half a minute after its start, of the first parse of an upload.

    That runs from the caption's Enter until the parse is drawn. The photo has 12 megapixels.
    """
    with TemporaryDirectory() as work, launched() as browser:
        (photo := Path(work, "IMG.jpg")).write_bytes(next(phone_photos()))
        start = perf_counter()
        with serving(Path(work), "--device=cpu", *options) as server:
            page = (visitor := Visitor(browser, server.address)).visit("/")
            sleep(max(start + _WAIT - perf_counter(), 0))
            visitor.visit("/parse", ".mark.word")
            upload(visitor, photo)
            return page, timed_edit(visitor, "red", "kettle")


def main() -> None:
    one_pass, (ours, torch) = detector_pass(), cold_parse()
    print(
        f"A cold `vlparse parse --no-score`: `import torch` and {(ours - torch) / one_pass:.1f} detector passes "
        f"({ours:.2f} s, against {torch:.2f} and {one_pass:.2f} a pass)",
        flush=True,
    )
    (plain_page, _), (page, parse) = first_visit("--no-warm-up"), first_visit()
    print(
        f"The first parse of an upload, {_WAIT} s after the app starts: {parse / one_pass:.2f} detector passes "
        f"({parse:.2f} s). The first page takes {page / plain_page:.2f} times as long as with --no-warm-up "
        f"({page:.1f} s against {plain_page:.1f})"
    )
