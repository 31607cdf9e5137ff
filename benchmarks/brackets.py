"""The constituency parser's labelled bracket F1, from gold tokens: `python benchmarks/brackets.py FILE...`."""

from pathlib import Path

import typer

from vlparse_core.evaluation.brackets import bracket_f1
from vlparse_core.formats.brackets import read_trees
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.syntax.constituency import ConstituencyParser


def main(files: list[Path], parser: Path = CHECKPOINTS / "constituency") -> None:
    model = ConstituencyParser.load(parser)
    for path in files:
        gold = read_trees(path, [])
        print(f"{path}: {bracket_f1(gold, model.parse([tree.tokens() for tree in gold])):.2f} on {len(gold):,} trees")


if __name__ == "__main__":
    typer.run(main)
