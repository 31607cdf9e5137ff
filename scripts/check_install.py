"""Installs the last commit as a user would, and uses it: `python -m scripts.check_install WORK`. Needs Chromium.

WORK is a folder outside the checkout. Only compiled Python and kernels stay there, for the next time.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from importlib.metadata import Distribution
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from filelock import FileLock
from playwright.sync_api import Browser, expect

from scripts.served import Served, launched, serving
from vlparse_core.structure import Box

PIP, UV = (sys.executable, "-m", "pip"), (sys.executable, "-m", "uv")


def run(*command: str | Path, folder: Path, variables: dict[str, str] | None = None) -> str:
    """Runs a command and returns its standard output. If it fails, the script ends with all that it printed."""
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, encoding="utf-8", timeout=3600)
    if done.returncode:
        raise SystemExit(f"{done.stdout}{done.stderr}`{' '.join(map(str, command))}` ended with {done.returncode}.")
    return done.stdout


@dataclass(frozen=True)
class Environment:
    """A new virtual environment, which sees neither the checkout nor this environment's packages."""

    folder: Path
    variables: dict[str, str]

    def run(self, program: str, *arguments: str, folder: Path) -> str:
        return run(self.folder / "bin" / program, *arguments, folder=folder, variables=self.variables)

    def serving(self, *arguments: str, folder: Path) -> AbstractContextManager[Served]:
        return serving([str(self.folder / "bin" / "vlparse"), *arguments], folder, self.variables)


@contextmanager
def installed(source: str, wheel: Path, pins: Path, scratch: Path, compiled: Path) -> Iterator[Environment]:
    """Yields a new environment in which `pip install SOURCE` has run.

    First uv links the wheel's dependencies from its cache, since pip would unpack 6 GB.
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


_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def commands_in(page: str) -> list[list[str]]:
    """The arguments of each distinct `vlparse` command in a Markdown page's blocks or sentences, in order."""
    lines = []
    for place, part in enumerate(_BLOCK.split(page)):
        if place % 3 == 0:
            lines += re.findall(r"`(vlparse [^`]+)`", part)
        elif place % 3 == 2:
            lines += re.findall(r"^vlparse .+", part.replace("\\\n", " "), re.MULTILINE)
    return [list(words[1:]) for words in dict.fromkeys(tuple(shlex.split(line, comments=True)) for line in lines)]


def python_in(page: str) -> list[str]:
    """The code of each Python block in a Markdown page."""
    return [code for language, code in _BLOCK.findall(page) if language == "python"]


CHECKOUT = Path(__file__).resolve().parents[1]
PLATFORMS = ("aarch64-apple-darwin", "x86_64-pc-windows-msvc")
DOCS = ("README.md", "docs/tutorial.md")
# A page's route, and something that it draws only with its assets and checkpoints.
FIRST_PAGE = {"": '.mark.word[aria-label^="helmet "]'}
PAGES = FIRST_PAGE | {
    "parse": '.mark.box[aria-label*="helmet"]',
    "errors?run=sample:synthetic-shipped": ".barlayer .point",
    "neighborhoods": ".aligned .phrase",
}
FAULTS = "[data-testid=stException], [data-testid=stAlertContentError], [data-testid=stAlertContentWarning]"
CUP = Box(170, 15, 412, 305)


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise SystemExit(complaint)


def check_platforms(clone: Path) -> None:
    """Checks that the dependencies resolve to wheels on other platforms, both unpinned and at the tested versions."""
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "15.0"}
    for platform in PLATFORMS:
        for pins in ((), ("--constraints", "requirements.txt")):
            options = ("--python-platform", platform, "--only-binary", ":all:", *pins)
            run(*UV, "pip", "compile", "pyproject.toml", *options, folder=clone, variables=variables)
        print(f"The dependencies resolve for {platform}.", flush=True)


def check_files(environment: Environment, clone: Path) -> None:
    """Checks that pip installed every tracked file of the packages' folders, and no other."""
    folders = tomllib.loads((clone / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["package-dir"]
    tracked = {
        str(package.replace(".", "/") / PurePosixPath(name).relative_to(folder))
        for package, folder in folders.items()
        for name in run("git", "ls-files", "-z", folder, folder=clone).split("\0")[:-1]
    }
    (record,) = environment.folder.glob("lib/*/site-packages/vlparse-*.dist-info")
    held = {str(file) for file in Distribution.at(record).files or () if file.parts[0] not in (record.name, "..")}
    require(held == tracked, f"The install lacks {sorted(tracked - held)}, and adds {sorted(held - tracked)}.")


def check_parse(environment: Environment, folder: Path, score: bool) -> None:
    """Checks the tree, the box, the picture and any `score` that `vlparse parse` gives for a sample."""
    arguments = ("parse", "sample:coffee", "A white cup on a table.", "--svg", "cup.svg", *["--no-score"] * (not score))
    parse = json.loads(environment.run("vlparse", *arguments, folder=folder))
    require(parse["heads"] == [3, 3, 0, 3, 6, 4, 3], f"The caption got the heads {parse['heads']}.")
    cup = Box(*parse["alignments"][2]["boxes"][0])
    require(cup.iou(CUP) > 0.5, f"The cup is at {CUP}, not at {cup}.")
    require((parse.get("score") is not None) == score, f"The pair got the score {parse.get('score')}.")
    picture = ElementTree.parse(folder / "cup.svg").getroot()
    require({"cup", "table"} <= set(picture.itertext()), "The SVG lacks the caption's words.")
    require(picture.find(".//{*}image") is not None, "The SVG lacks the photo.")


def check_app(app: AbstractContextManager[Served], browser: Browser, shown: dict[str, str]) -> None:
    """Checks that each route in `shown` draws the element of its selector, with no error or warning."""
    with app as served, browser.new_page(reduced_motion="reduce") as page:
        require(served.address.startswith("http://127.0.0.1:"), f"The app is at {served.address}.")
        faults = page.locator(FAULTS)
        for route, selector in shown.items():
            page.goto(f"{served.address}/{route}")
            expect(page.locator(selector).or_(faults).first).to_be_attached(timeout=300_000)
            require(not faults.count(), f"The page /{route} says: {faults.all_inner_texts()}")


def check_docs(environment: Environment, clone: Path, browser: Browser) -> None:
    """Runs the commands and the Python of the README and the tutorial."""
    text = "\n".join((clone / name).read_text("utf-8") for name in DOCS)
    commands, programs = commands_in(text), python_in(text)
    require(commands and programs, "The docs have lost their examples.")
    for arguments in commands:
        print("  vlparse", *arguments, flush=True)
        if arguments[0] == "app":
            check_app(environment.serving(*arguments, folder=clone), browser, FIRST_PAGE)
        else:
            environment.run("vlparse", *arguments, folder=clone)
    for program in programs:
        environment.run("python", "-P", "-c", program, folder=clone)  # -P: the installed package, not the clone's.


def check_installs(scratch: Path, compiled: Path, browser: Browser) -> None:
    """Checks an install from a wheel and one from git. Both start from clones, so the checkout is left as it is."""
    run("git", "clone", CHECKOUT, source := scratch / "source", folder=scratch)
    run("git", "clone", source, fresh := scratch / "fresh", folder=scratch)
    check_platforms(source)
    run(*UV, "build", "--wheel", "--out-dir", scratch, source, folder=scratch)
    (wheel,) = scratch.glob("*.whl")

    for way, target in (("wheel", str(wheel)), ("git", f"git+{source.as_uri()}")):
        (empty := scratch / way).mkdir()
        with installed(target, wheel, source / "requirements.txt", scratch, compiled) as environment:
            check_files(environment, source)
            check_parse(environment, empty, score=way == "wheel")
            check_app(environment.serving("app", folder=empty), browser, PAGES if way == "wheel" else FIRST_PAGE)
            print(f"After `pip install {target}`, parse and app work.", flush=True)
            if way == "git":
                check_docs(environment, fresh, browser)
                print(f"The examples of {' and '.join(DOCS)} run in a fresh clone.", flush=True)


def main(work: Path) -> None:
    require(not work.is_relative_to(CHECKOUT), "Give a folder outside the checkout.")
    work.mkdir(parents=True, exist_ok=True)
    scratch = work / "install-check"
    with FileLock(work / "install-check.lock"), launched() as browser:
        shutil.rmtree(scratch, ignore_errors=True)  # What a killed check left.
        scratch.mkdir()
        try:
            check_installs(scratch, work / "compiled", browser)
        finally:
            shutil.rmtree(scratch)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
