"""Starting a refinement from a run, a file of parses or a dataset's split."""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, count, starmap
from pathlib import Path
from typing import Any, NamedTuple

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.by_suffix import each_usable_parse, with_photo_anchored
from vlparse_core.formats.jsonl import to_line, to_parse
from vlparse_core.store.dataset import DATASET, Dataset, links_of
from vlparse_core.store.refinement import Refinement, check_unused, write_refinement
from vlparse_core.store.run import RUN, Run
from vlparse_core.structure import Box, Failure, JointParse
from vlparse_core.structure.sentence import check_caption


class StartResult(NamedTuple):
    """A new refinement, with what could not go into it whole.

    `left_out` has a message for each input that cannot be refined, and `treeless` counts samples with no tree.
    """

    refinement: Refinement
    left_out: list[str]
    treeless: int


def start_refinement(
    source: Path, folder: Path, annotators: int, split: str = "dev", photos: int | None = None
) -> StartResult:
    """Write a refinement of a source's captions, or of those of its first `photos` photos.

    The source is read a sentence at a time.
    """
    check_unused(folder)
    left_out: list[str] = []
    has_tree = Counter[bool]()

    def samples() -> Iterator[JointParse]:
        for sample in _of_first_photos(_usable(_read_source(source, split), left_out), photos):
            has_tree[sample.has_tree] += 1
            yield sample
        if not has_tree:
            raise VlparseError(f"{source} holds no captions to refine. {' '.join(left_out[:1])}".strip())

    write_refinement(folder, samples(), annotators, source)
    return StartResult(Refinement.open(folder), left_out, has_tree[False])


def unused_folder(parent: Path, name: str) -> Path:
    """A free path in `parent` for a refinement, named after a run."""
    stem = re.sub(r"\W+", "-", name).strip("-") or "refinement"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(parent / name for name in names if not (parent / name).exists())


def _usable(parses: Iterable[JointParse | Failure], left_out: list[str]) -> Iterator[JointParse]:
    """The parses that can be refined. `left_out` gets a message for each of the others."""
    for number, parse in enumerate(parses, 1):
        with noted(left_out), located(f"Input {number}" if parse.id is None else parse.id):
            if isinstance(parse, Failure):
                raise VlparseError(parse.error)
            check_caption(parse.tokens, parse.sentences)
            yield replace(_without_estimates(parse), head_posteriors=None)


def _without_estimates(parse: JointParse) -> JointParse:
    """The parse without what a model estimated and no annotator sees, which includes its instances."""
    if not (parse.has_estimates or parse.head_posteriors):
        return parse
    bare = parse.without_estimates()
    return replace(bare, scene_graph=tuple(replace(node, instances=None) for node in bare.scene_graph))


def _of_first_photos(samples: Iterable[JointParse], photos: int | None) -> Iterator[JointParse]:
    """The samples of the first `photos` photos, or all. A sample without a photo counts as a photo of its own."""
    kept: set[str | int] = set()
    for position, sample in enumerate(samples):
        if photos and len(kept) < photos:
            kept.add(sample.image or position)
        if not photos or (sample.image or position) in kept:
            yield sample


def _read_source(source: Path, split: str) -> Iterator[JointParse | Failure]:
    if DATASET.holds(source):
        return _read_split(Dataset.open(source), split)
    if RUN.holds(source):
        return Run.open(source).parse_table.each()
    if source.is_dir():
        raise VlparseError(f"{source} is neither a run nor a dataset. Give one of those, or a file of parses.")
    parses = each_usable_parse(source, [], cycles=[])  # A cycle is for the annotators to mend.
    return (with_photo_anchored(parse, source) for parse in map(links_of(source).found, parses))


def _read_split(dataset: Dataset, split: str) -> Iterator[JointParse]:
    """Each caption's gold, filled out by its silver, or else its bare words.

    Its scene's boxes become its proposals, unless it has some.
    """
    dataset.check_split(split)
    with closing(sqlite3.connect("")) as spilled:  # A temporary file, since the layers may be in any order.
        spilled.execute("CREATE TABLE layers (layer TEXT, key TEXT, value TEXT, UNIQUE (layer, key))")
        spilled.executemany("REPLACE INTO layers VALUES (?, ?, ?)", _layer_rows(dataset, split))

        def look_up(layer: str, key: str | None) -> Any:
            row = spilled.execute("SELECT value FROM layers WHERE layer = ? AND key = ?", (layer, key)).fetchone()
            return row and json.loads(row[0])

        for pair in dataset.each_pair(split):
            tokens = pair.tokens or ()
            bare = JointParse(id=pair.id, tokens=tokens, heads=(None,) * len(tokens), sentences=pair.sentences)
            records = (look_up(layer, str(pair.id)) for layer in ("gold", "silver"))
            parse = _gold_over_silver(*(to_parse(record) if record else bare for record in records))
            boxes = look_up("scenes", pair.image)
            proposals = None if boxes is None else tuple(starmap(Box, boxes))
            yield replace(parse, image=pair.image, proposals=parse.proposals or proposals)


def _layer_rows(dataset: Dataset, split: str) -> Iterator[tuple[str, str, str]]:
    """Each parse by its id, and each scene's boxes by its photo, as JSON."""
    yield from (("gold", str(parse.id), to_line(parse)) for parse in dataset.each_parse("gold", split))
    yield from (("silver", str(parse.id), to_line(parse)) for parse in dataset.each_parse("silver", split))
    for scene in dataset.each_scene(split):
        yield "scenes", scene.image, json.dumps([thing.box for thing in scene.objects])


def _gold_over_silver(gold: JointParse, silver: JointParse) -> JointParse:
    """The gold, with the silver's tree or graph only where it has none, so that merging never undoes gold."""
    tree = gold if gold.has_tree else silver
    graph = gold if gold.scene_graph or any(gold.alignments or ()) else silver
    return replace(
        graph,
        tags=tree.tags,
        heads=tree.heads,
        sentences=tree.sentences,
        relations=tree.relations,
        lemmas=tree.lemmas,
        brackets=gold.brackets,
        rewriting=graph.rewriting if graph.heads == tree.heads else None,
        proposals=silver.proposals or gold.proposals,
        candidates=silver.candidates or gold.candidates,
    )
