"""A run, a dataset or a file of parses, written in one of the formats that other tools read."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Literal, TypeVar

from vlparse_core.errors import VlparseError
from vlparse_core.formats import by_suffix, jsonl
from vlparse_core.formats.graph_table import write_graphs
from vlparse_core.formats.photo import anchored
from vlparse_core.formats.tree_files import write_trees
from vlparse_core.graphs.facts import facts
from vlparse_core.graphs.implied import with_implied_graph
from vlparse_core.store.dataset import DATASET, Dataset, links_of
from vlparse_core.store.outputs import OutputFile, unless_all_failed
from vlparse_core.store.photo_links import image_of
from vlparse_core.store.predictions import built_in_runs
from vlparse_core.store.run import RUN, Run, StoredParses
from vlparse_core.structure import Failure, JointParse, Pair, Scene

Layer = Literal["gold", "silver", "captions"]
_Parses = Iterator[JointParse | Failure]
_Parse = TypeVar("_Parse", bound=JointParse | Failure)
_BESIDE_TRIPLES = ("id", "error", "image", "tokens", "sentences")


def export(
    source: Path,
    output: Path,
    layer: Layer | None = None,
    splits: Sequence[str] = (),
    rows: Sequence[int] | None = None,
    notation: str | None = None,
) -> tuple[int, list[str]]:
    """Write the source's parses, and return how many were taken, with a message for whatever the format cannot hold.

    Of `rows`, those that the source has are taken. Memory holds a few sentences at a time. A `notation` goes before
    the output's suffix.
    """
    source = built_in_runs().get(str(source), source)
    file = _output(source, output)
    problems: list[str] = []
    found, scenes = _read(source, layer, splits, problems)
    parses = _at_rows(found, rows)
    if (first := next(parses, None)) is None:
        raise VlparseError(f"{source} holds no parse.")
    parses, written_as = chain([first], parses), _format(output.suffix.lower(), notation)
    if written_as and written_as.holds_scenes:  # It holds boxes as shares of the photo, and alignments as nodes.
        parses = (_with_photo_and_graph(one, source.parent) if isinstance(one, JointParse) else one for one in parses)
    elif source.is_file():
        parses = by_suffix.with_photos_named_from(output.parent, parses, source)
    counter = count()  # It moves on once for each parse that the writer takes.
    taken = (parse for parse, _ in zip(unless_all_failed(parses, output), counter, strict=False))
    with file.writing() as draft:
        if layer == "captions" and written_as is by_suffix.JSON_LINES:
            captions = (one for one in taken if isinstance(one, JointParse))
            jsonl.write_pairs(draft, (one.as_pair() for one in captions))
        else:
            problems.extend(by_suffix.write_parses(draft, taken, scenes, suffix=output.suffix, written_as=written_as))
    return next(counter), problems


def _format(suffix: str, notation: str | None) -> by_suffix.ParseFormat | None:
    """The format to write. A table, for which no other is registered, is in FACTUAL's notation."""
    named = by_suffix.format_named(suffix)
    if notation == "triples":
        return replace(by_suffix.JSON_LINES, write=_write_triples)
    if notation == "factual" or (not (notation or named) and suffix in (".csv", ".tsv")):
        separator = "\t" if suffix == ".tsv" else ","
        return replace(by_suffix.GRAPH_TABLE, write=partial(_write_graphs, separator=separator))
    return replace(by_suffix.TREES, write=partial(write_trees, is_labelled=notation == "penn")) if notation else named


def _write_graphs(path: Path, parses: Iterable[JointParse], separator: str) -> list[str]:
    return write_graphs(path, ((parse, facts(parse)) for parse in _with_some_graph(parses)), separator)


def _write_triples(path: Path, parses: Iterable[JointParse | Failure]) -> None:
    def record(parse: JointParse | Failure) -> jsonl.Record:
        own = {key: value for key, value in jsonl.to_record(parse).items() if key in _BESIDE_TRIPLES}
        return own if isinstance(parse, Failure) else own | {"triples": facts(parse)}

    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{json.dumps(record(parse))}\n" for parse in _with_some_graph(parses))


def _with_some_graph(parses: Iterable[_Parse]) -> Iterator[_Parse]:
    """The parses, of which one must have a scene graph."""
    has_graph = False
    for parse in parses:
        has_graph = has_graph or (isinstance(parse, JointParse) and bool(parse.scene_graph))
        yield parse
    if not has_graph:
        raise VlparseError("No sentence has a scene graph. `vlparse annotate rewrite` reads one off a tree.")


def _output(source: Path, path: Path) -> OutputFile:
    """The file to write, which may not replace the source.

    The user's own files among a dataset's layers count as the source too.
    """

    def photos() -> Iterable[str | None]:
        if source.is_file():
            return (image_of(by_suffix.with_photo_anchored(parse, source)) for parse in _file_parses(source, []))
        store = Dataset.open(source) if DATASET.holds(source) else Run.open(source)
        return map(store.links.path, store.stored_photos())

    layers = (file for layer in ("gold", "silver", "scenes") for file in (source / layer).glob("*"))
    return OutputFile(path, (source, *layers), photos)


def _read(
    source: Path, layer: Layer | None, splits: Sequence[str], problems: list[str]
) -> tuple[_Parses | StoredParses, Iterable[Scene]]:
    """The source's parses, and its scenes if it is a dataset."""
    if DATASET.holds(source):
        dataset = Dataset.open(source)
        scenes = chain.from_iterable(map(dataset.each_scene, dict.fromkeys(splits or dataset.splits)))
        return _dataset_parses(dataset, layer or "gold", splits), scenes
    if source.is_dir() and not RUN.holds(source):
        raise VlparseError(f"{source} is neither a run nor a dataset. Give one of those, or a file of parses.")
    if splits:
        raise VlparseError(f"{source} is not a dataset, so it has no splits. Leave out --split.")
    if not layer:
        return Run.open(source).parse_table if source.is_dir() else _file_parses(source, problems), []
    if layer == "gold" and source.is_dir() and (run := Run.open(source)).has_gold:
        return run.gold_table, []
    raise VlparseError(f"{source} has no {layer} to choose. Leave out --layer.")


def _file_parses(path: Path, problems: list[str]) -> _Parses:
    return map(links_of(path).found, by_suffix.each_usable_parse(path, problems, cycles=[]))


def _dataset_parses(dataset: Dataset, layer: Layer, splits: Sequence[str]) -> _Parses:
    for split in splits:
        dataset.check_split(split)
    is_empty = True
    for split in dict.fromkeys(splits or dataset.splits):
        found = map(_unparsed, dataset.each_pair(split)) if layer == "captions" else dataset.each_parse(layer, split)
        if (first := next(found, None)) is not None:
            is_empty = False
            yield from chain([first], found)
        elif splits:
            raise VlparseError(f"The split {split} of {dataset.folder} has no {layer}. Choose another --layer.")
    if is_empty:
        raise VlparseError(f"{dataset.folder} has no {layer}. Choose another --layer: gold, silver or captions.")


def _at_rows(found: _Parses | StoredParses, rows: Sequence[int] | None) -> _Parses:
    """The parses at those of the rows that exist, in the order given.

    What can only be read from its start has those rows held in memory.
    """
    if isinstance(found, StoredParses):
        size = len(found)
        return found.each(None if rows is None else (row for row in rows if 0 <= row < size))
    if rows is None:
        return found
    wanted = set(rows)
    held = {row: parse for row, parse in enumerate(found) if row in wanted}
    return (held[row] for row in rows if row in held)


def _unparsed(pair: Pair) -> JointParse:
    tokens = pair.tokens or ()
    return JointParse(
        id=pair.id, image=pair.image, tokens=tokens, heads=(None,) * len(tokens), sentences=pair.sentences
    )


def _with_photo_and_graph(parse: JointParse, folder: Path) -> JointParse:
    return replace(with_implied_graph(parse), image=anchored(parse.image, folder) if parse.image else None)
