"""The tagger's accuracy over every token of CoNLL files: `python benchmarks/tags.py FILE...`."""

from pathlib import Path

import numpy as np
import typer

from vlparse_core.formats.by_suffix import each_parse
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.structure import JointParse
from vlparse_core.syntax.tagger import Tagger


def main(files: list[Path], tagger: Path = CHECKPOINTS / "tagger") -> None:
    model = Tagger.load(tagger)
    for path in files:
        trees = (tree for tree in each_parse(path) if isinstance(tree, JointParse))
        right = np.concatenate([np.array(model.tag(tree.tokens)) == tree.tags for tree in trees])
        print(f"{path}: {100 * right.mean():.2f}% of {len(right):,} tokens")


if __name__ == "__main__":
    typer.run(main)
