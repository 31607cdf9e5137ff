"""An outside parser's or a checkpoint's trees as a dataset's silver, which training never reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.interchange.entries import Prediction, SpooledEntries
from vlparse_core.interchange.matching import match_captions
from vlparse_core.interchange.parser_trees import TreeParser, parser_trees, tree_alone
from vlparse_core.interchange.projection import as_tree, project
from vlparse_core.interchange.reading import read_predictions
from vlparse_core.progress import track
from vlparse_core.store.dataset import Dataset
from vlparse_core.structure import Failure, JointParse, Pair
from vlparse_core.syntax.spacy_trees import spacy_trees

Captions = Mapping[str, Sequence[Pair]]  # By split.


@dataclass(frozen=True)
class SilverTrees:
    """An outside parser's trees by split, with their captions' ids and photos."""

    found: dict[str, list[JointParse]]
    problems: list[str] = field(default_factory=list)
    cycles: list[str] = field(default_factory=list)  # They are cut.


def trees_from_spacy(model: str, captions: Captions) -> SilverTrees:
    """The trees that a spaCy model gives the captions."""
    pairs = [pair for split in captions.values() for pair in split]
    trees = list(track(spacy_trees(model, pairs), "Parsing", len(pairs)))
    return SilverTrees(_by_split(captions, trees))


def trees_from_parser(parser: TreeParser, name: str, captions: Captions) -> SilverTrees:
    """The trees that the checkpoint of this name gives the captions. One that gives no relations is refused."""
    result = SilverTrees({split: [] for split in captions})
    for split, pairs in captions.items():
        for tree, pair in zip(track(parser_trees(parser, pairs), f"Parsing {split}", len(pairs)), pairs, strict=True):
            if isinstance(tree, Failure):
                result.problems.append(f"{pair.id}: {tree.error}")
            elif tree.relations:
                result.found[split].append(replace(tree, image=pair.image))
            else:
                raise VlparseError(
                    f"The checkpoint {name} gives its arcs no relations, and silver needs them to be rewritten. "
                    "Use --checkpoint supervised, or --spacy MODEL."
                )
    return result


def trees_from_file(path: Path, captions: Captions) -> SilverTrees:
    """The trees that a file has for the captions.

    A caption without a tree is a problem only in a split that the file is for: one that it mostly covers.
    """
    file = read_predictions(path)
    problems, trees = file.problems, SpooledEntries()
    for prediction in file.predictions:
        if None in prediction.parse.heads:
            problems.append(f"{prediction.place}: a token has no head, so this is no tree.")
        else:
            trees.append(Prediction(prediction.place, as_tree(tree_alone(prediction.parse))))
    matched = match_captions([pair for split in captions.values() for pair in split], trees)
    problems += matched.unmatched
    if not matched.is_found.any():
        raise VlparseError(f"{path} has no tree for any caption of {', '.join(captions)}. {problems[0]}")
    found = _by_split(captions, [match.parse if match else None for match in matched.matches()])
    for split, pairs in captions.items():
        if len(captions) == 1 or 2 * len(found[split]) >= len(pairs):
            ids = {tree.id for tree in found[split]}
            problems += [f"{pair.id}: {path.name} has no tree for it." for pair in pairs if pair.id not in ids]
    return SilverTrees(found, problems, file.cycles)


def attach_silver(dataset: Dataset, split: str, trees: Sequence[JointParse]) -> None:
    """Write the trees as their captions' silver. The split's other captions keep theirs."""
    every = {str(parse.id): parse for parse in (*dataset.silver(split), *trees)}
    ids = (str(pair.id) for pair in dataset.pairs(split))
    dataset.write_parses("silver", split, [every[name] for name in ids if name in every])


def _by_split(captions: Captions, trees: Sequence[JointParse | None]) -> dict[str, list[JointParse]]:
    remaining = iter(trees)
    return {
        split: [
            replace(project(tree, pair.tokens or (), pair.sentences), id=pair.id, image=pair.image)
            for pair in pairs
            if (tree := next(remaining))
        ]
        for split, pairs in captions.items()
    }
