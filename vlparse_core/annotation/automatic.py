"""The stages before refinement, over many captions: trees are rewritten, then aligned to their photos' scenes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from vlparse_core.annotation.aligner import Similarity, align
from vlparse_core.errors import VlparseError
from vlparse_core.formats import by_suffix
from vlparse_core.formats.parse_table import RANKED_COLUMNS, SCHEMA
from vlparse_core.formats.text import numbered_lines
from vlparse_core.graphs.reader import rewrite
from vlparse_core.progress import track
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.predictions import built_in_runs
from vlparse_core.store.run import Run
from vlparse_core.structure import Failure, JointParse, Pair
from vlparse_core.structure.scene_graph import given_triples
from vlparse_core.structure.sentence import ENGLISH, check_caption
from vlparse_core.syntax.analyser import with_tags
from vlparse_core.syntax.sentences import split_text
from vlparse_core.syntax.spacy_trees import spacy_trees


def rewritten(tree: JointParse | Failure) -> JointParse | Failure:
    """The rewritten tree, or a failure that says why it cannot be rewritten."""
    try:
        return tree if isinstance(tree, Failure) else rewrite(tree.without_estimates())
    except VlparseError as error:
        return Failure(tree.id, str(error))


def with_facts(tree: JointParse | Failure) -> JointParse | Failure:
    """The parse with a graph to state the facts of. Triples and a parser's output keep their own.

    Any other tree is rewritten. A parser's output that has no tags gets the tagger's.
    """
    if isinstance(tree, Failure) or given_triples(tree.scene_graph):
        return tree
    keeps_graph = (
        tree.scene_graph and not tree.relations and (tree.head_posteriors or not tree.tags or None in tree.heads)
    )
    if not any(tree.tags or ()) and (keeps_graph or tree.head_posteriors):
        (pair,) = with_tags([tree.as_pair()], ENGLISH)
        tree = replace(tree, tags=pair.tags)
    return tree if keeps_graph else rewritten(tree)


def read_trees(path: Path, spacy_model: str | None) -> list[JointParse | Failure]:
    """A file's or a run's own trees or, with a spaCy model, that model's trees over its captions."""
    if (path := built_in_runs().get(str(path), path)).is_dir():
        parses = Run.open(path).parse_table.each(columns=[name for name in SCHEMA.names if name not in RANKED_COLUMNS])
        if not spacy_model:
            return list(parses)
        return list(_spacy_parses([one if isinstance(one, Failure) else one.as_pair() for one in parses], spacy_model))
    is_text = path.suffix.lower() == ".txt"
    if spacy_model:
        pairs = [Pair(number, text) for number, text in numbered_lines(path)] if is_text else by_suffix.each_pair(path)
        trees = list(_spacy_parses([_tokenised(pair) for pair in pairs], spacy_model))
    elif is_text and by_suffix.format_of(path) is not by_suffix.GRAPH_TABLE:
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
