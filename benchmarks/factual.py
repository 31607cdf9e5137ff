"""Text scene graphs against FACTUAL's: `python benchmarks/factual.py dev.csv [SPACY_MODEL]`."""

import csv
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from vlparse_core.graphs.rewriting.graph import facts, rewrite
from vlparse_core.syntax.spacy_trees import spacy_trees
from vlparse_core.syntax.tokeniser import tokenise

Tuples = set[tuple[str, ...]]


def tuples(stated: Iterable[Sequence[str]]) -> Tuples:
    """The tuples that facts are scored by.

    `(x, is, a)` gives `(x)` and `(x, a)`. Any other `(s, r, o)` gives `(s)`, `(o)` and itself.
    """
    found: Tuples = set()
    for fact in stated:
        parts = tuple(part.strip().lower() for part in fact)
        found.add(parts[:1])
        if len(parts) == 3:
            found |= {parts[::2]} if parts[1] == "is" else {parts[2:], parts}
    return found


def gold_tuples(graph: str) -> Tuples:
    return tuples(fact.split(",") for fact in re.findall(r"\(([^()]*)\)", graph))


def f1(predicted: Tuples, gold: Tuples) -> float:
    return 2 * len(predicted & gold) / (len(predicted) + len(gold))


def main(path: str, model: str = "en_core_web_sm") -> None:
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    trees = spacy_trees(model, (tokenise(row["caption"]) for row in rows))
    scores = [
        f1(tuples(facts(rewrite(tree))), gold_tuples(row["scene_graph"])) for row, tree in zip(rows, trees, strict=True)
    ]
    print(f"captions {len(scores)}  F1 {100 * fmean(scores):.1f}  exact {100 * scores.count(1) / len(scores):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
