"""Starting a refinement from a run, a file of parses or a dataset's split."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats.by_suffix import each_usable_parse, with_photo_anchored
from vlparse_core.store.dataset import DATASET, Dataset
from vlparse_core.store.refinement import Refinement, check_unused, write_refinement
from vlparse_core.store.run import RUN, Run
from vlparse_core.structure import Failure, JointParse
from vlparse_core.structure.sentence import check_caption


def start_refinement(
    source: Path, folder: Path, annotators: int, split: str = "dev", photos: int | None = None
) -> tuple[Refinement, list[str]]:
    """Returns it, with a message for each input that cannot be refined. `photos` keeps the first so many."""
    check_unused(folder)
    samples, left_out = [], []
    for number, parse in enumerate(_read(source, split), 1):
        try:
            samples.append(_usable(parse))
        except VlparseError as error:
            left_out.append(f"{f'Input {number}' if parse.id is None else parse.id}: {error}")
    if not samples:
        raise VlparseError(f"{source} holds no captions to refine. {' '.join(left_out[:1])}".strip())
    ids = Counter(str(sample.id) for sample in samples if sample.id is not None)
    if repeated := [name for name, times in ids.items() if times > 1]:
        raise VlparseError(f"The id {repeated[0]!r} stands more than once in {source}. Give each caption its own.")
    by_photo = _by_photo(samples)[:photos]
    write_refinement(folder, by_photo, annotators, source)
    return Refinement.open(folder), left_out


def unused_folder(parent: Path, name: str) -> Path:
    """A place in `parent` for a refinement, named after a run."""
    stem = re.sub(r"\W+", "-", name).strip("-") or "refinement"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(parent / name for name in names if not (parent / name).exists())


def _usable(parse: JointParse | Failure) -> JointParse:
    if isinstance(parse, Failure):
        raise VlparseError(parse.error)
    check_caption(parse.tokens)
    return replace(parse, head_posteriors=None)


def _by_photo(samples: Sequence[JointParse]) -> list[dict[int, JointParse]]:
    """Each photo's samples, by their position in the source. A sample without a photo stands alone."""
    photos: dict[str | int, dict[int, JointParse]] = {}
    for position, sample in enumerate(samples, 1):
        photos.setdefault(sample.image or position, {})[position] = sample
    return list(photos.values())


def _read(source: Path, split: str) -> list[JointParse | Failure]:
    if DATASET.holds(source):
        return list(_split(Dataset.open(source), split))
    if RUN.holds(source):
        return Run.open(source).parses()
    if source.is_dir():
        raise VlparseError(f"{source} is neither a run nor a dataset. Give one of those, or a file of parses.")
    parses = each_usable_parse(source, [], cycles=[])  # A cycle is for the annotators to mend.
    return [with_photo_anchored(parse, source) for parse in parses]


def _split(dataset: Dataset, split: str) -> Iterator[JointParse]:
    """Each caption's gold, filled out by its silver, or else its bare words. Its scene's boxes are on offer."""
    pairs = dataset.pairs(split)
    gold, silver = ({str(parse.id): parse for parse in layer(split)} for layer in (dataset.gold, dataset.silver))
    boxes = {scene.image: tuple(thing.box for thing in scene.objects) for scene in dataset.scenes(split)}
    for pair in pairs:
        tokens = pair.tokens or ()
        bare = JointParse(id=pair.id, tokens=tokens, heads=(None,) * len(tokens))
        parse = _filled(gold.get(str(pair.id), bare), silver.get(str(pair.id), bare))
        yield replace(parse, image=pair.image, proposals=parse.proposals or boxes.get(pair.image or ""))


def _filled(gold: JointParse, silver: JointParse) -> JointParse:
    """Silver gives the tree or the graph only where the gold has none, so that merging never undoes gold."""
    tree = gold if gold.has_tree else silver
    graph = gold if gold.scene_graph or any(gold.alignments or ()) else silver
    return replace(
        graph,
        tags=tree.tags,
        heads=tree.heads,
        relations=tree.relations,
        lemmas=tree.lemmas,
        rewriting=graph.rewriting if graph.heads == tree.heads else None,
        proposals=silver.proposals or gold.proposals,
        candidates=silver.candidates or gold.candidates,
    )
