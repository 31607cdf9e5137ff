"""Starts `vlparse app`, and a Chromium to visit it, for scripts, benchmarks and tests."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from playwright.sync_api import Browser, sync_playwright

APP = (str(Path(sys.executable).with_name("vlparse")), "app", "--no-browser")


class Served(NamedTuple):
    """The address of a running app, and the id of its process."""

    address: str
    process: int


@contextmanager
def serving(
    command: Sequence[str] = APP, folder: Path | None = None, variables: Mapping[str, str] | None = None
) -> Iterator[Served]:
    """Starts the app, yields once it has printed its address, and stops it afterwards."""
    with subprocess.Popen(command, cwd=folder, env=variables, stderr=subprocess.PIPE, text=True) as app:
        assert app.stderr
        rest = Thread(target=sys.stderr.writelines, args=(app.stderr,))  # Or a full pipe would stop the server.
        try:
            for line in app.stderr:
                if said := re.match(r"vlparse is at (\S+)\.", line):
                    break
                sys.stderr.write(line)
            else:
                raise SystemExit("The app ended before it served.")
            rest.start()
            yield Served(said[1], app.pid)
        finally:
            app.terminate()
            if rest.is_alive():
                rest.join()


def find_chromium() -> str | None:
    """The path of a Chromium, if there is one. The headless shell comes first, as it needs the least processor time."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def launched(*flags: str) -> Iterator[Browser]:
    """Yields a headless Chromium that was started with these further flags."""
    no_gpu = ("--disable-gpu", "--disable-software-rasterizer")  # Or it spends its time imitating one.
    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking", *no_gpu, *flags]
        with playwright.chromium.launch(executable_path=find_chromium(), args=arguments) as browser:
            yield browser
