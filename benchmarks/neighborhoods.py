"""The speed of semantic neighborhoods, and the automata's agreement: `python -m benchmarks.neighborhoods DATA`."""

from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import numpy as np
import typer

from benchmarks.cost import seconds
from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.neighborhoods.descriptions import Groundings, parse_descriptions, read_groundings, words_of
from vlparse_core.neighborhoods.induction import induce
from vlparse_core.neighborhoods.methods import decide_by_default, decide_by_grammars, sentence_scorer
from vlparse_core.neighborhoods.recogniser import Recogniser, shipped_background
from vlparse_core.neighborhoods.sweep import draw_task, run_sweep
from vlparse_core.neighborhoods.train_background import TEST_VIDEOS, videos
from vlparse_core.neighborhoods.yields import best_yields
from vlparse_core.structure.grammar import Induction, Words

PAPER = Induction(rounds=2, k=32)


def rebuilding(groundings: Groundings) -> None:
    """Time what the page does for new descriptions. Each call takes another video, so that nothing is remembered."""
    given = [sources[:20] for sources in groundings.values() if len(sources) >= 20]

    def rebuild(call: int) -> None:
        neighborhood = induce(given[call], Induction(rounds=2))
        parser = ChartParser(neighborhood.grammar)
        for words in neighborhood.descriptions:
            parser.derivation(words, parser.leaves(words))
        best_yields(parser, 15)

    whole, parsing = seconds(rebuild, 30), seconds(lambda call: parse_descriptions(given[call]), 30)
    print(f"20 descriptions, S = 2, with 15 yields: {whole:.2f} s, {whole / parsing:.1f} times their parsing")


def sweeping(groundings: Groundings) -> None:
    """Time a whole sweep against one of its rows."""
    task, start = draw_task(groundings, 0), perf_counter()
    decide_by_grammars(task.training, task.queries, [PAPER])
    middle = perf_counter()
    sweep = run_sweep(groundings, 11, 0, False, "")
    whole = perf_counter() - middle
    print(f"A sweep of {len(sweep.rows)} rows: {whole:.0f} s, {whole / (middle - start):.1f} times one row")


def scoring(score: Callable[[Words], object], words: Words) -> float:
    return seconds(lambda _: score(words), 9)


def automata(groundings: Groundings) -> None:
    """Compare the automata with the charts, in decisions and in time."""
    task, given = draw_task(groundings, 0), next(iter(groundings.values()))[:20]
    decisions = {
        "paper's grammars": [decide_by_grammars(task.training, task.queries, [PAPER], one)[0] for one in (False, True)],
        "default recogniser": [decide_by_default(task.training, task.queries, one) for one in (False, True)],
    }
    grammar, descriptions = induce(given, PAPER).grammar, list(map(words_of, given))
    scorers: dict[str, list[Callable[[Words], object]]] = {
        "paper's grammars": [sentence_scorer(grammar, one) for one in (False, True)],
        "default recogniser": [Recogniser(shipped_background(), descriptions, one).score for one in (False, True)],
    }
    for name, (exact, approximate) in decisions.items():
        print(f"Automata agree with the {name} on {np.mean(exact.accepted == approximate.accepted):.1%} of verdicts")
        for length in (7, 20, 40, 80):
            chart, automaton = (scoring(score, (descriptions[0] * length)[:length]) for score in scorers[name])
            print(f"  {length} words: the chart takes {chart / automaton:.1f} times as long")


def main(data: Path) -> None:
    groundings = videos(read_groundings(data / "msvd", []), TEST_VIDEOS)
    for measure in (rebuilding, sweeping, automata):
        measure(groundings)


if __name__ == "__main__":
    typer.run(main)
