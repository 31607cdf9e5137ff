"""The stages before refinement, over many captions: trees are rewritten, then aligned to their photos' scenes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from vlparse_core.annotation.aligner import Similarity, align
from vlparse_core.errors import VlparseError
from vlparse_core.formats import by_suffix
from vlparse_core.formats.text import numbered_lines
from vlparse_core.graphs.reader import rewrite
from vlparse_core.progress import track
from vlparse_core.store.dataset import Dataset
from vlparse_core.structure import Failure, JointParse, Pair
from vlparse_core.structure.sentence import check_caption
from vlparse_core.syntax.sentences import split_text
from vlparse_core.syntax.spacy_trees import spacy_trees


def rewritten(tree: JointParse | Failure) -> JointParse | Failure:
    """The rewritten tree, or a failure that says why it cannot be rewritten."""
    try:
        return tree if isinstance(tree, Failure) else rewrite(tree.without_estimates())
    except VlparseError as error:
        return Failure(tree.id, str(error))


def read_trees(path: Path, spacy_model: str | None) -> list[JointParse | Failure]:
    """A file's own trees or, with a spaCy model, that model's trees over its captions."""
    is_text = path.suffix.lower() == ".txt"
    if spacy_model:
        pairs = [Pair(number, text) for number, text in numbered_lines(path)] if is_text else by_suffix.each_pair(path)
        trees = list(_spacy_parses([_tokenised(pair) for pair in pairs], spacy_model))
    elif is_text:
        raise VlparseError(f"{path} is read as captions. Add --spacy en_core_web_sm, or end a CoNLL file in .conllu.")
    else:
        trees = list(by_suffix.each_usable_parse(path, []))  # Each failure holds its own cause.
    return [by_suffix.with_photo_anchored(tree, path) for tree in trees]


def aligned_silver(
    dataset: Dataset, split: str, similarity: Similarity, top_k: int
) -> tuple[list[JointParse], list[str]]:
    """The split's new silver, with a message for each caption that was not rewritten. Its old silver then stays.

    A caption's tree is its silver one. A gold tree stands in only where there is a scene to align it to.
    """
    scenes = {scene.image: scene for scene in dataset.scenes(split)}
    silver = {parse.id: parse for parse in dataset.silver(split)}
    gold = {parse.id: parse for parse in dataset.gold(split)}
    problems = []
    for pair in track(dataset.pairs(split), f"Aligning {split}"):
        scene = scenes.get(pair.image or "")
        tree = silver.get(pair.id) or (gold.get(pair.id) if scene else None)
        parse = rewritten(tree) if tree else Failure(pair.id, "It has no silver tree.")
        if isinstance(parse, Failure):
            problems.append(f"{pair.id}: {parse.error}")
        else:
            silver[pair.id] = replace(align(parse, scene, similarity, top_k) if scene else parse, image=pair.image)
    return list(silver.values()), problems


def _tokenised(pair: Pair | Failure) -> Pair | Failure:
    if isinstance(pair, Failure):
        return pair
    try:
        tokens, found = (pair.tokens, None) if pair.tokens else split_text(pair.text or "")
        check_caption(tokens, sentences := pair.sentences or found)
    except VlparseError as error:
        return Failure(pair.id, str(error))
    return replace(pair, tokens=tokens, sentences=sentences)


def _spacy_parses(pairs: Sequence[Pair | Failure], model: str) -> Iterator[JointParse | Failure]:
    trees = spacy_trees(model, (pair for pair in pairs if isinstance(pair, Pair)))
    for pair in pairs:
        yield replace(next(trees), id=pair.id, image=pair.image) if isinstance(pair, Pair) else pair
