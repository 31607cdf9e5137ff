"""The tagger's accuracy over every token of CoNLL files: `python benchmarks/tags.py FILE... [--captions]`."""

from pathlib import Path

import numpy as np
import typer

from vlparse_core.formats.by_suffix import each_parse
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.structure import JointParse
from vlparse_core.structure.sentence import TaggerName
from vlparse_core.syntax.tagger import Tagger, shipped_tagger


def main(files: list[Path], tagger: Path = CHECKPOINTS / "tagger", captions: bool = False) -> None:
    model = shipped_tagger(TaggerName.CAPTIONS) if captions else Tagger.load(tagger)
    for path in files:
        trees = (tree for tree in each_parse(path) if isinstance(tree, JointParse))
        right = np.concatenate([np.array(model.tag(tree.tokens)) == tree.tags for tree in trees])
        print(f"{path}: {100 * right.mean():.2f}% of {len(right):,} tokens")


if __name__ == "__main__":
    typer.run(main)
