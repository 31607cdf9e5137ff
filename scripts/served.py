"""`vlparse app` while it serves, and a Chromium to visit it."""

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
    address: str
    process: int


@contextmanager
def serving(
    command: Sequence[str] = APP, folder: Path | None = None, variables: Mapping[str, str] | None = None
) -> Iterator[Served]:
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
    """The headless shell comes first, since it needs the least processor time."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def launched(*flags: str) -> Iterator[Browser]:
    no_gpu = ("--disable-gpu", "--disable-software-rasterizer")  # Or it spends its time imitating one.
    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking", *no_gpu, *flags]
        with playwright.chromium.launch(executable_path=find_chromium(), args=arguments) as browser:
            yield browser
