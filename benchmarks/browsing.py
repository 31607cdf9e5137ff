"""The app in Chromium on a small and a large run: `python -m benchmarks.browsing WORK`.

Times are given as ratios to a bare Streamlit page's answer to a click. That page and the two sizes take turns at each
step, so that a busy moment slows all three. The runs are generated and indexed once, and kept in WORK, where they take
1.7 GB. Gold is shown throughout, and no filter is used twice. `--sizes` chooses other sizes, and `--brief` times one
kind of filter for all, and none of the first views of a slice, the table or a sample.

`--brackets N` instead sets a run of N sentences beside the same run with brackets. Where a step can, it asks the first
about arcs and the second about spans.
"""

import argparse
import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import parse_qs, urlsplit

from benchmarks.browser import Visitor, serving, serving_bare_page
from benchmarks.generated_runs import WORDS, generate_run
from scripts.served import launched
from vlparse_core.analysis.filters.filter import ERRORS, SORTS
from vlparse_core.analysis.indexing import index_run
from vlparse_core.store.notes import Notes
from vlparse_core.store.run import INDEXES, RUN

SIZES = (2_000, 400_000)
REPEATS, PRESSES, PRESSES_A_SECOND = 5, 100, 10
Step = Callable[[Visitor, int], float]  # From the number of the repeat, the seconds that it took.
_SHOWN = {"Sentence": ".mark.word", "Gallery": ".card"}
_NO_MODELS = os.environ | {"VLPARSE_NO_WARM_UP": "1"}  # Or two servers would load them during the first steps.
_BARE = "[data-testid=stText]"
_TABS = ("Alignments", "Confusions", "Confidence", "Arcs")
_ONCE = (
    ("a saved slice", "/errors?tab=Slices", ".st-key-tab-Slices .point"),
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


def main(work: Path, brackets: int | None = None, sizes: Sequence[int] = SIZES, brief: bool = False) -> None:
    runs = [(brackets, False), (brackets, True)] if brackets else [(size, False) for size in sizes]
    folders = [work / "runs" / f"{size}{'-brackets' * has_brackets}" for size, has_brackets in runs]
    for folder, (size, has_brackets) in zip(folders, runs, strict=True):
        if not RUN.holds(folder):
            generate_run(folder, size, brackets=has_brackets)
        is_indexed, start = (folder / INDEXES).exists(), time.perf_counter()
        index_run(folder)
        if not is_indexed:
            print(f"Indexing {folder.name}, once: {time.perf_counter() - start:.1f} s")
    titles = ("trees", "brackets") if brackets else [f"{size:,}" for size in sizes]
    heading = f"{brackets:,} sentences" if brackets else "Sentences"
    print(f"{heading:<36}{'bare page':>12}" + "".join(f"{title:>20}" for title in titles))
    with ExitStack() as stack:
        chromium = stack.enter_context(launched())
        bare = Visitor(chromium, stack.enter_context(serving_bare_page()))
        bare.visit("/", _BARE)
        servers = [stack.enter_context(serving(folder, variables=_NO_MODELS)) for folder in folders]
        visitors = [Visitor(chromium, server.address) for server in servers]
        if brackets:
            _browse_brackets(bare, visitors)
        else:
            _browse(bare, visitors, folders, brief)
        peaks = [server.peak_bytes / 1e6 for server in servers]
    print(f"{'Peak memory of the server':<48}" + "".join(f"{peak:>17,.0f} MB" for peak in peaks))


def _measure(
    bare: Visitor, visitors: list[Visitor], name: str, step: Step, start: str | None = None, repeats: int = REPEATS
) -> None:
    """Print the median time of a step for each visitor, and its ratio to the bare page's."""
    for visitor in visitors if start else ():
        visitor.visit(start or "")
    click = partial(bare.timed, bare.page.get_by_role("button", name="Click").click, _BARE)
    times = [[click(), *(step(visitor, repeat) for visitor in visitors)] for repeat in range(repeats)]
    unit, *own = map(median, zip(*times, strict=True))
    cells = "".join(f"{1000 * one:>9,.0f} ms {one / unit:>6.2f}×" for one in own)
    print(f"{name:<36}{1000 * unit:>9,.0f} ms{cells}", flush=True)


def _browse_brackets(bare: Visitor, visitors: list[Visitor]) -> None:
    measure = partial(_measure, bare, visitors)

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


def _browse(bare: Visitor, visitors: list[Visitor], folders: list[Path], brief: bool) -> None:
    measure = partial(_measure, bare, visitors)
    measure("First visit to Explore", partial(_visit, "/?gold=true", _SHOWN["Sentence"]), repeats=1)
    measure("Next sentence", _next)
    moved = "".join(f"{_presses(visitor):>10} sentences" for visitor in visitors)
    print(f"{f'{PRESSES} presses at {PRESSES_A_SECOND} a second move':<48}{moved}", flush=True)
    if brief:
        measure("New filter: words", partial(_type, *_TYPED["words"], _SHOWN["Sentence"]), "/?gold=true")
    else:
        _browse_filters(bare, visitors)
    measure("First visit to Errors", partial(_visit, "/errors", ".barlayer .point"), repeats=1)
    measure("Dashboard: another tab", _tab, repeats=2 * len(_TABS))
    measure("Dashboard: a bar to its sentences", _bar)
    for folder in folders:
        Notes.of(folder).save_slice("long arcs", "where=gold_length>=8")
    for name, route, shown in () if brief else _ONCE:
        measure(f"First view of {name}", partial(_visit, route, shown), repeats=1)


def _browse_filters(bare: Visitor, visitors: list[Visitor]) -> None:
    measure = partial(_measure, bare, visitors)
    measure("Next sentence, within a filter", _next, "/?gold=true&error=wrong+box&sort=lowest+DDA")
    start, shown = "/?gold=true", _SHOWN["Sentence"]
    for name, (label, texts) in _TYPED.items():
        measure(f"New filter: {name}", partial(_type, label, texts, shown), start)
    kinds = [kind for kind in ERRORS if kind not in ("no prediction", "wrong type")]  # The runs have neither.
    measure("New filter: error", partial(_error, kinds, shown), f"{start}&tags=NN*&tags=IN&tags=JJ")
    measure("New filter: range", partial(_range, shown), f"{start}&dda=0&dda=90")
    measure("New filter: sort", partial(_sort, shown), f"{start}&error=wrong+head")
    label, texts = _TYPED["words"]
    gallery = partial(_type, label, texts[REPEATS:], _SHOWN["Gallery"])
    measure("New filter, in the gallery", gallery, f"{start}&view=Gallery")


def _visit(route: str, shown: str, visitor: Visitor, _: int) -> float:
    return visitor.visit(route, shown)


def _next(visitor: Visitor, _: int) -> float:
    return visitor.until_painted(visitor.page.get_by_role("button", name="Next").click)


def _presses(visitor: Visitor) -> int:
    """The number of sentences by which a long row of presses moves the URL, once the server has caught up."""

    def sentence() -> int:
        return int(parse_qs(urlsplit(visitor.page.evaluate("location.href")).query)["sentence"][0])

    first, start = sentence(), time.perf_counter()
    for press in range(PRESSES):
        time.sleep(max(start + press / PRESSES_A_SECOND - time.perf_counter(), 0))
        visitor.page.keyboard.press("ArrowRight")
    visitor.settle(_SHOWN["Sentence"])
    return sentence() - first


def _open_more_filters(visitor: Visitor) -> None:
    visitor.timed(visitor.page.get_by_text("More filters", exact=True).click, ".st-key-tuple_f1")


def _type(label: str, texts: list[str], shown: str, visitor: Visitor, repeat: int) -> float:
    if not (box := visitor.page.get_by_role("textbox", name=label, exact=True)).is_visible():
        _open_more_filters(visitor)
    box.fill(texts[repeat])
    return visitor.timed(lambda: box.press("Enter"), shown)


def _error(kinds: list[str], shown: str, visitor: Visitor, repeat: int) -> float:
    """Time the choice of one more kind of error, which is added to those before it."""
    visitor.page.keyboard.press("Escape")
    visitor.page.locator(".st-key-error input").click()
    return visitor.timed(visitor.page.get_by_role("option", name=kinds[repeat], exact=True).click, shown)


def _range(shown: str, visitor: Visitor, _: int) -> float:
    if not (slider := visitor.page.locator(".st-key-dda")).is_visible():
        _open_more_filters(visitor)
    slider.get_by_role("slider").last.focus()
    return visitor.timed(lambda: visitor.page.keyboard.press("ArrowDown"), shown)


def _sort(shown: str, visitor: Visitor, repeat: int) -> float:
    visitor.page.locator(".st-key-sort input").click()
    return visitor.timed(visitor.page.get_by_role("option", name=list(SORTS)[1 + repeat], exact=True).click, shown)


def _tab(visitor: Visitor, repeat: int) -> float:
    tab = visitor.page.locator(".st-key-tab").get_by_text(_TABS[repeat % len(_TABS)], exact=True)
    return visitor.until_painted(tab.click, f".st-key-tab-{_TABS[repeat % len(_TABS)]} .point:visible")


def _bar(visitor: Visitor, repeat: int) -> float:
    """Time a click on a bar of recall by arc length, from the root's arcs on."""
    visitor.page.get_by_role("link", name="Errors").first.click()
    visitor.settle(".barlayer .point")
    visitor.point_at(visitor.page.locator(".barlayer .point").nth(repeat))
    return visitor.timed(visitor.click, _SHOWN["Gallery"])


if __name__ == "__main__":
    options = argparse.ArgumentParser(prog="python -m benchmarks.browsing", description=__doc__)
    options.add_argument("work", type=Path)
    options.add_argument("--brackets", type=int, metavar="N")
    options.add_argument("--sizes", type=int, nargs="+", default=SIZES, metavar="N")
    options.add_argument("--brief", action="store_true")
    main(**vars(options.parse_args()))
