"""Text scene graphs against people's: `python -m benchmarks.factual FILE [--checkpoint NAME | --spacy MODEL]`.

FILE is a table of FACTUAL's, or JSON Lines with a `text` and a `scene_graph` in FACTUAL's notation.
"""

import argparse
import csv
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from vlparse_core.evaluation.overlaps import f1_of
from vlparse_core.evaluation.tuples import Tuples, tuples
from vlparse_core.graphs.facts import facts
from vlparse_core.graphs.inflection import singular
from vlparse_core.graphs.reader import rewrite
from vlparse_core.inference.parser import Parser
from vlparse_core.prefetch import chunked
from vlparse_core.structure import Failure, JointParse, Pair
from vlparse_core.syntax.sentences import split_sentences
from vlparse_core.syntax.spacy_trees import spacy_trees
from vlparse_core.syntax.tokeniser import tokenise

Facts = Iterable[Sequence[str]]
_TEXTS_A_BATCH = 100


class Scores(NamedTuple):
    """Means over the texts, in percent: the tuples' F1, their exact matches, and the F1 of what is tied to what."""

    tuple_f1: float
    exact: float
    tied_f1: float


def read_texts(path: Path) -> list[tuple[str, str]]:
    """Each text of a file, with its scene graph in FACTUAL's notation."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(map(json.loads, file) if path.suffix == ".jsonl" else csv.DictReader(file))
    return [(row.get("caption") or row["text"], row["scene_graph"]) for row in rows]


def gold_facts(graph: str) -> list[list[str]]:
    return [fact.split(",") for fact in re.findall(r"\(([^()]*)\)", graph)]


def ties(stated: Facts) -> Tuples:
    """What is tied to what: objects, objects with attributes, and unordered pairs of related objects.

    Each is called by the stem of its last word, which is that word in the singular.
    """
    found: Tuples = set()
    for parts in tuples(stated):
        stems = [singular(part.rpartition(" ")[2]) for part in parts]
        found.add((min(stems[::2]), "", max(stems[::2])) if len(stems) == 3 else tuple(stems))
    return found


def f1(predicted: Tuples, gold: Tuples) -> float:
    return float(f1_of(*np.array([[len(predicted & gold)], [len(gold)], [len(predicted)]]))[0])


def score(parses: Sequence[JointParse | Failure], graphs: Sequence[str]) -> Scores:
    """The parses' facts against gold graphs in FACTUAL's notation. A failure states nothing."""
    stated = [facts(parse) if isinstance(parse, JointParse) else [] for parse in parses]
    pairs = list(zip(stated, map(gold_facts, graphs), strict=True))
    by_tuples = [f1(tuples(own), tuples(gold)) for own, gold in pairs]
    by_ties = [f1(ties(own), ties(gold)) for own, gold in pairs]
    return Scores(100 * fmean(by_tuples), 100 * by_tuples.count(1) / len(pairs), 100 * fmean(by_ties))


def checkpoint_parses(texts: Sequence[str], checkpoint: str = "default") -> list[JointParse | Failure]:
    """A checkpoint's own parses of the texts, from their words alone."""
    parser, pairs = Parser.load(checkpoint), [Pair(number, text) for number, text in enumerate(texts)]
    return [parse for batch in chunked(pairs, _TEXTS_A_BATCH) for parse in parser.parse_all(batch)]


def spacy_parses(texts: Sequence[str], model: str) -> list[JointParse]:
    """The rewritten trees of a spaCy model, which parses each sentence alone."""
    tokenised = [(tokens, split_sentences(tokens)) for tokens in map(tokenise, texts)]
    trees = spacy_trees(model, (tokens[first - 1 : last] for tokens, spans in tokenised for first, last in spans))
    parses = []
    for tokens, spans in tokenised:
        own = [(next(trees), first - 1) for first, _ in spans]
        heads = tuple(head and head + before for tree, before in own for head in tree.heads)
        tags = tuple(tag for tree, _ in own for tag in tree.tags or ())
        relations = tuple(relation for tree, _ in own for relation in tree.relations or ())
        parses.append(rewrite(JointParse(tokens=tokens, tags=tags, heads=heads, relations=relations, sentences=spans)))
    return parses


def main(argv: Sequence[str] | None = None) -> None:
    options = argparse.ArgumentParser(prog="python -m benchmarks.factual", description=__doc__)
    options.add_argument("file", type=Path)
    system = options.add_mutually_exclusive_group()
    system.add_argument("--checkpoint", default="default", help="a shipped checkpoint's name, or a folder")
    system.add_argument("--spacy", metavar="MODEL", help="score this spaCy model's trees instead")
    args = options.parse_args(argv)
    texts, graphs = zip(*read_texts(args.file), strict=True)
    parses = spacy_parses(texts, args.spacy) if args.spacy else checkpoint_parses(texts, args.checkpoint)
    half = len(texts) // 2
    parts = {"all": slice(None)} | ({"first half": slice(half), "second half": slice(half, None)} if half else {})
    for name, part in parts.items():
        own = score(parses[part], graphs[part])
        figures = f"tuple F1 {own.tuple_f1:.1f}  exact {own.exact:.1f}  tied F1 {own.tied_f1:.1f}"
        print(f"{name:<12} texts {len(texts[part])}  {figures}")
    print(f"failed {sum(isinstance(parse, Failure) for parse in parses)}")


if __name__ == "__main__":
    main()
