"""An outside parser's trees as a dataset's silver."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.interchange.matching import join
from vlparse_core.interchange.prediction import Entries, Prediction
from vlparse_core.interchange.projection import as_tree, project
from vlparse_core.interchange.reading import read_predictions
from vlparse_core.progress import track
from vlparse_core.store.dataset import Dataset
from vlparse_core.structure import JointParse, Pair
from vlparse_core.syntax.spacy_trees import spacy_trees

Captions = Mapping[str, Sequence[Pair]]  # By split.


@dataclass(frozen=True)
class Trees:
    """An outside parser's trees by split, with their captions' ids and photos."""

    found: dict[str, list[JointParse]]
    problems: list[str] = field(default_factory=list)
    cycles: list[str] = field(default_factory=list)  # They are cut.


def trees_from_spacy(model: str, captions: Captions) -> Trees:
    """The trees that a spaCy model gives the captions."""
    pairs = [pair for split in captions.values() for pair in split]
    trees = list(track(spacy_trees(model, (pair.tokens or () for pair in pairs)), "Parsing", len(pairs)))
    return Trees(_by_split(captions, trees))


def trees_from_file(path: Path, captions: Captions) -> Trees:
    """The trees that a file has for the captions.

    A caption without a tree is a problem only in a split that the file is for: one that it mostly covers.
    """
    reading = read_predictions(path)
    problems, trees = reading.problems, Entries()
    for prediction in reading.predictions:
        if None in prediction.parse.heads:
            problems.append(f"{prediction.place}: a token has no head, so this is no tree.")
        else:
            trees.append(Prediction(prediction.place, _tree_alone(prediction.parse)))
    joined = join([pair for split in captions.values() for pair in split], trees)
    problems += joined.unmatched
    if not joined.is_found.any():
        raise VlparseError(f"{path} has no tree for any caption of {', '.join(captions)}. {problems[0]}")
    found = _by_split(captions, [match.parse if match else None for match in joined.matches()])
    for split, pairs in captions.items():
        if len(captions) == 1 or 2 * len(found[split]) >= len(pairs):
            ids = {tree.id for tree in found[split]}
            problems += [f"{pair.id}: {path.name} has no tree for it." for pair in pairs if pair.id not in ids]
    return Trees(found, problems, reading.cycles)


def attach(dataset: Dataset, split: str, trees: Sequence[JointParse]) -> None:
    """Write the trees as their captions' silver. The split's other captions keep theirs."""
    every = {str(parse.id): parse for parse in (*dataset.silver(split), *trees)}
    ids = (str(pair.id) for pair in dataset.pairs(split))
    dataset.write_parses("silver", split, [every[name] for name in ids if name in every])


def _tree_alone(parse: JointParse) -> JointParse:
    kept = ("id", "image", "tokens", "tags", "heads", "relations", "lemmas")
    return as_tree(JointParse(**{name: getattr(parse, name) for name in kept}))


def _by_split(captions: Captions, trees: Sequence[JointParse | None]) -> dict[str, list[JointParse]]:
    remaining = iter(trees)
    return {
        split: [
            replace(project(tree, pair.tokens or ()), id=pair.id, image=pair.image)
            for pair in pairs
            if (tree := next(remaining))
        ]
        for split, pairs in captions.items()
    }
