"""The app in Chromium on a small and a large run: `python -m benchmarks.browsing WORK`.

The runs are generated once and kept in WORK, where they take 1.7 GB. Gold is shown throughout, and no filter is used
twice. The two sizes take turns at each step, so that a busy moment slows both.

`--brackets N` instead sets a run of N sentences beside the same run with brackets. Where a step can, it asks the first
about arcs and the second about spans.
"""

import argparse
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.browser import Visitor, serving
from benchmarks.generated_runs import WORDS, generate_run
from scripts.served import find_chromium
from vlparse_core.analysis.filters.filter import ERRORS, SORTS
from vlparse_core.analysis.indexing import index_run
from vlparse_core.store.notes import Notes
from vlparse_core.store.run import INDEXES, RUN

SIZES = (2_000, 400_000)
REPEATS = 7
Step = Callable[[Visitor, int], float]  # From the number of the repeat, the seconds that it took.
_SHOWN = {"Sentence": ".mark.word", "Gallery": ".card"}
_TABS = ("Alignments", "Confusions", "Confidence", "Arcs")
_ONCE = (
    ("a saved slice", "/errors?tab=Slices", ".barlayer .point"),
    ("the table", "/?view=Table", "canvas"),
    ("a sample", "/?view=Sample", ".mark.word"),
)
_TYPED = {  # Each is common, since a filter costs more the more it finds.
    "words": ("Words", [f"{WORDS['NN'][n]}, {WORDS['IN'][n % 5]}" for n in range(2 * REPEATS)]),
    "phrase": ("Words", [f"{one} {other} *" for other in ("a", "the") for one in WORDS["IN"][:REPEATS]]),
    "arc pattern": (
        "Arc pattern",
        [
            f"{whose}{pattern}"
            for whose in ("", "gold: ")
            for pattern in (
                *("VBG > IN > NN", "ROOT > VB* > NN*", "JJ < NN > JJ", "NN* > IN > NN* > DT"),
                *("DT < NN* < in|on", "NN < VB* > IN", "* > JJ"),
            )
        ],
    ),
    "where": ("Where", [f"gold_length>={1 + n % 4} head_tag!=DT posterior<0.{99 - n}" for n in range(2 * REPEATS)]),
}


def main(work: Path, brackets: int | None = None) -> None:
    runs = [(brackets, False), (brackets, True)] if brackets else [(size, False) for size in SIZES]
    folders = [work / "runs" / f"{size}{'-brackets' * has_brackets}" for size, has_brackets in runs]
    for folder, (size, has_brackets) in zip(folders, runs, strict=True):
        if not RUN.holds(folder):
            generate_run(folder, size, brackets=has_brackets)
    titles = ("trees", "brackets") if brackets else [f"{size:,}" for size in SIZES]
    heading = f"{brackets:,} sentences" if brackets else "Sentences"
    print(f"{heading:<36}" + "".join(f"{title:>12}" for title in titles) + f"{'ratio':>8}{'slowest':>12}")
    _report("Indexing, once", [[_indexing(folder)] for folder in folders])
    with ExitStack() as stack:
        chromium = stack.enter_context(sync_playwright()).chromium.launch(executable_path=find_chromium())
        servers = [stack.enter_context(serving(folder)) for folder in folders]
        visitors = [Visitor(chromium, server.address) for server in servers]
        if brackets:
            _browse_brackets(visitors)
        else:
            _browse(visitors, folders)
        peaks = [server.peak_bytes / 1e6 for server in servers]
    print(f"{'Peak memory of the server':<36}" + "".join(f"{peak:>9,.0f} MB" for peak in peaks))


def _measure(visitors: list[Visitor], name: str, step: Step, start: str | None = None, repeats: int = REPEATS) -> None:
    for visitor in visitors if start else ():
        visitor.visit(start or "")
    times = [[step(visitor, repeat) for visitor in visitors] for repeat in range(repeats)]
    _report(name, list(map(list, zip(*times, strict=True))))


def _browse_brackets(visitors: list[Visitor]) -> None:
    measure = partial(_measure, visitors, repeats=5)

    def visit(routes: tuple[str, str], shown: str, visitor: Visitor, _: int) -> float:
        return visitor.visit(routes[visitors.index(visitor)], shown)

    def narrow(visitor: Visitor, repeat: int) -> float:
        field = ("gold_length", "span_length")[visitors.index(visitor)]
        return _type("Where", [f"{field}>={repeat + 2}"], _SHOWN["Gallery"], visitor, 0)

    def click_bar(visitor: Visitor, repeat: int) -> float:
        visitor.visit(("/errors", "/errors?tab=Brackets")[visitors.index(visitor)], ".barlayer .point")
        visitor.point_at(visitor.page.locator(".barlayer .point").nth(repeat))
        return visitor.timed(visitor.click, _SHOWN["Gallery"])

    errors = ("/?gold=true&error=wrong+head&sort=lowest+DDA", "/?gold=true&error=missed+span&sort=lowest+sentence+F1")
    measure("First visit, with a filter", partial(visit, errors, _SHOWN["Sentence"]), repeats=1)
    measure("Next sentence, within it", _next)
    for visitor, route in zip(visitors, errors, strict=True):
        visitor.visit(f"{route}&view=Gallery", _SHOWN["Gallery"])
    measure("New filter, Gallery: where", narrow)
    measure("New filter, Gallery: words", partial(_type, *_TYPED["words"], _SHOWN["Gallery"]))
    measure("First visit to Errors", partial(visit, ("/errors", "/errors?tab=Brackets"), ".barlayer .point"), repeats=1)
    measure("Dashboard: a bar to its sentences", click_bar, repeats=3)


def _browse(visitors: list[Visitor], folders: list[Path]) -> None:
    measure = partial(_measure, visitors)
    measure("First visit to Explore", partial(_visit, "/?gold=true", _SHOWN["Sentence"]), repeats=1)
    measure("Next sentence", _next)
    measure("Next sentence, within a filter", _next, "/?gold=true&error=wrong+box&sort=lowest+DDA")
    for place, (view, shown) in enumerate(_SHOWN.items()):
        start = f"/?gold=true&view={view}"
        for name, (label, texts) in _TYPED.items():
            measure(f"New filter, {view}: {name}", partial(_type, label, texts[place * REPEATS :], shown), start)
        start += f"&length={1 + place}&length={59 - place}"  # Or the second view would meet the first's filters.
        kinds = [kind for kind in ERRORS if kind not in ("no prediction", "wrong type")]  # The runs have neither.
        measure(f"New filter, {view}: error", partial(_error, kinds, shown), f"{start}&tags=NN*&tags=IN&tags=JJ")
        measure(f"New filter, {view}: range", partial(_range, shown), start)
        measure(f"New filter, {view}: sort", partial(_sort, shown), f"{start}&error=wrong+head")
    measure("First visit to Errors", partial(_visit, "/errors", ".barlayer .point"), repeats=1)
    measure("Dashboard: another tab", _tab, repeats=2 * len(_TABS))
    measure("Dashboard: a bar to its sentences", _bar)
    for folder in folders:
        Notes.of(folder).save_slice("long arcs", "where=gold_length>=8")
    for name, route, shown in _ONCE:
        measure(f"First view of {name}", partial(_visit, route, shown), repeats=1)


def _visit(route: str, shown: str, visitor: Visitor, _: int) -> float:
    return visitor.visit(route, shown)


def _next(visitor: Visitor, _: int) -> float:
    return visitor.timed(visitor.page.get_by_role("button", name="Next").click, _SHOWN["Sentence"])


def _type(label: str, texts: list[str], shown: str, visitor: Visitor, repeat: int) -> float:
    if not (box := visitor.page.get_by_role("textbox", name=label, exact=True)).is_visible():
        visitor.page.get_by_text("More filters").click()
    box.fill(texts[repeat])
    return visitor.timed(lambda: box.press("Enter"), shown)


def _error(kinds: list[str], shown: str, visitor: Visitor, repeat: int) -> float:
    """Time the choice of one more kind of error, which is added to those before it."""
    visitor.page.keyboard.press("Escape")
    visitor.page.locator(".st-key-error input").click()
    return visitor.timed(visitor.page.get_by_role("option", name=kinds[repeat], exact=True).click, shown)


def _range(shown: str, visitor: Visitor, _: int) -> float:
    if not (slider := visitor.page.locator(".st-key-dda")).is_visible():
        visitor.page.get_by_text("More filters").click()
    slider.get_by_role("slider").last.focus()
    return visitor.timed(lambda: visitor.page.keyboard.press("ArrowDown"), shown)


def _sort(shown: str, visitor: Visitor, repeat: int) -> float:
    visitor.page.locator(".st-key-sort input").click()
    return visitor.timed(visitor.page.get_by_role("option", name=list(SORTS)[1 + repeat], exact=True).click, shown)


def _tab(visitor: Visitor, repeat: int) -> float:
    tab = visitor.page.locator(".st-key-tab").get_by_text(_TABS[repeat % len(_TABS)], exact=True)
    return visitor.timed(tab.click, ".barlayer .point")


def _bar(visitor: Visitor, repeat: int) -> float:
    """Time a click on a bar of recall by arc length, from the root's arcs on."""
    visitor.page.get_by_role("link", name="Errors").first.click()
    visitor.settle(".barlayer .point")
    visitor.point_at(visitor.page.locator(".barlayer .point").nth(repeat))
    return visitor.timed(visitor.click, _SHOWN["Gallery"])


def _indexing(folder: Path) -> float:
    shutil.rmtree(folder / INDEXES, ignore_errors=True)
    start = time.perf_counter()
    index_run(folder)
    return time.perf_counter() - start


def _report(name: str, times: list[list[float]]) -> None:
    """Print the median at each size, and the slowest repeat at the larger."""
    small, large = map(median, times)
    cells = "".join(f"{1000 * one:>9,.0f} ms" for one in (small, large))
    slowest = f"{1000 * max(times[-1]):>9,.0f} ms" if len(times[-1]) > 1 else ""
    print(f"{name:<36}{cells}{large / small:>8.2f}{slowest}", flush=True)


if __name__ == "__main__":
    options = argparse.ArgumentParser(prog="python -m benchmarks.browsing", description=__doc__)
    options.add_argument("work", type=Path)
    options.add_argument("--brackets", type=int, metavar="N")
    main(**vars(options.parse_args()))
