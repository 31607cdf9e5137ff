"""A served app with its peak memory, and a visitor whose steps are timed by the browser's own clock."""

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread

import psutil
from playwright.sync_api import Browser, Locator

from scripts import served

_QUIET_MS = 300
# A step runs from the key or the pointer's press until the script has ended and the last picture or chart is drawn.
# A step to another sentence, or to a tab that was drawn ahead, ends when that is painted.
_CLOCK = """
window.clock = { pressed: 0, drawn: 0, painted: [] };
for (const name of ["pointerdown", "keydown"]) addEventListener(name, () => (clock.pressed = performance.now()), true);
const drawn = () => requestAnimationFrame(() => (clock.drawn = performance.now()));
const painted = () => requestAnimationFrame(() => setTimeout(() => clock.painted.push(performance.now())));
const attachShadow = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
  const root = attachShadow.call(this, options);
  new MutationObserver((changes) => {
    drawn();
    clock.onPicture?.(root);
    if (changes.some((one) => one.target.matches?.(".view"))) painted();
  }).observe(root, { childList: true, subtree: true });
  return root;
};
new MutationObserver((changes) => {
  const isShown = ({ target }) => target.parentElement?.closest(".cartesianlayer, [data-testid=stText]");
  if (changes.some((one) => one.attributeName || isShown(one))) drawn();
  if (changes.some((one) => one.attributeName === "data-chosen")) painted();
}).observe(document, {
  childList: true, characterData: true, subtree: true, attributeFilter: ["data-test-script-state", "data-chosen"],
});
"""
_HAS_TABS_TO_DRAW = "!!document.querySelector('[data-to-draw], [data-drawing]')"
_IS_QUIET = f"""() => document.querySelector('[data-test-script-state="notRunning"]')
  && !("ahead" in document.body.dataset)
  && clock.drawn > clock.pressed && performance.now() - clock.drawn > {_QUIET_MS}"""


@dataclass
class Server:
    address: str
    process: psutil.Process
    peak_bytes: int = 0

    @property
    def resident_bytes(self) -> int:
        return self.process.memory_info().rss

    @property
    def allocated_bytes(self) -> int:
        """The resident bytes without mapped files, whose pages the system may drop at any time."""
        memory = self.process.memory_info()
        return memory.rss - getattr(memory, "shared", 0)


@contextmanager
def serving(runs: Path, *options: str, variables: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Its memory is the resident set of the Streamlit process, mapped files included, read every 20 ms."""
    stopped = Event()

    def watch() -> None:
        while not stopped.wait(0.02):
            server.peak_bytes = max(server.peak_bytes, server.resident_bytes)

    port = _free_port()  # Another app may take the usual port while a demo warms up.
    with served.serving([*served.APP, f"--runs={runs}", f"--port={port}", *options], variables=variables) as app:
        server = Server(app.address, psutil.Process(app.process).children()[0])
        Thread(target=watch, daemon=True).start()
        try:
            yield server
        finally:
            stopped.set()


@contextmanager
def serving_bare_page() -> Iterator[str]:
    """Serve `bare_page.py` with the app's own settings for speed, and yield its address."""
    port = _free_port()
    command = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))]
    command += ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"]
    command += ["--server.fileWatcherType=none", "--browser.gatherUsageStats=false", "--runner.postScriptGC=false"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Visitor:
    def __init__(self, browser: Browser, address: str) -> None:
        self.address, self.page = address, browser.new_page(viewport={"width": 1440, "height": 900})
        self.page.set_default_timeout(120_000)
        self.page.add_init_script(_CLOCK)

    def visit(self, route: str, shown: str = ".view > *") -> float:
        """Returns the seconds until the page is drawn, with an element that `shown` selects."""
        self.page.goto(self.address + route)
        return self.settle(shown)

    def timed(self, act: Callable[[], None], shown: str) -> float:
        self.page.wait_for_timeout(_QUIET_MS)  # For whatever led up to it.
        act()
        seconds = self.settle(shown)
        if self.page.evaluate("window.vlparseChannel?.data.slides?.length === 0"):
            self.page.wait_for_timeout(2 * _QUIET_MS)  # It is about to ask for slides, which would slow another's step.
        return seconds

    def until_painted(self, act: Callable[[], None], shown: str = ".view > *") -> float:
        """Returns the seconds from the press until the next picture or tab is painted."""
        self.timed(act, shown)
        return self.page.evaluate("clock.painted.find((time) => time > clock.pressed) - clock.pressed") / 1000

    def settle(self, shown: str) -> float:
        self.page.wait_for_function(_IS_QUIET, polling=100)
        self.page.locator(shown).first.wait_for(state="attached")
        self.page.wait_for_function(_IS_QUIET, polling=100)
        seconds = self.page.evaluate("clock.drawn - clock.pressed") / 1000
        if self.page.evaluate(_HAS_TABS_TO_DRAW):  # That would slow another's step.
            self.page.wait_for_function(f"!{_HAS_TABS_TO_DRAW}", polling=100)
        return seconds

    def point_at(self, mark: Locator) -> None:
        """Plotly finds a mark by where the pointer has been."""
        box = mark.bounding_box()
        assert box
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.page.locator(".hoverlayer .hovertext").wait_for()

    def click(self) -> None:
        self.page.mouse.down()
        self.page.mouse.up()
