"""A run, a dataset or a file of parses, written in one of the formats that other tools read."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from vlparse_core.errors import VlparseError
from vlparse_core.formats import jsonl
from vlparse_core.formats.by_suffix import each_usable_parse, write_parses
from vlparse_core.formats.photo import anchored
from vlparse_core.render.implied_graph import with_implied_graph
from vlparse_core.store.dataset import DATASET, Dataset
from vlparse_core.store.drafts import writing_file
from vlparse_core.store.parquet import StoredParses
from vlparse_core.store.predictions import synthetic_runs
from vlparse_core.store.run import RUN, Run
from vlparse_core.structure import Failure, JointParse, Pair, Scene

Layer = Literal["gold", "silver", "captions"]
_Parses = Sequence[JointParse | Failure]


def export(
    source: Path,
    output: Path,
    layer: Layer | None = None,
    splits: Sequence[str] = (),
    rows: Sequence[int] | None = None,
) -> tuple[int, list[str]]:
    """Returns how many sentences were taken, and a message for whatever the format cannot hold.

    Of `rows`, those that the source has are taken.
    """
    source = synthetic_runs().get(str(source), source)
    _check_output(source, output)
    problems: list[str] = []
    found, scenes = _read(source, layer, splits, problems)
    wanted = range(len(found)) if rows is None else [row for row in rows if 0 <= row < len(found)]
    parses = found.read(wanted) if isinstance(found, StoredParses) else [found[row] for row in wanted]
    if not any(isinstance(parse, JointParse) for parse in parses):
        raise VlparseError(f"{source} holds no parse.")
    suffix = output.suffix.lower()
    if suffix == ".json":  # It holds boxes as shares of the photo, and alignments as nodes.
        parses = [_with_photo_and_graph(one, source.parent) if isinstance(one, JointParse) else one for one in parses]
    with writing_file(output) as draft:
        if layer == "captions" and suffix == ".jsonl":
            captions = (one for one in parses if isinstance(one, JointParse))
            jsonl.write_pairs(draft, (Pair(one.id, tokens=one.tokens, image=one.image) for one in captions))
            return len(parses), problems
        return len(parses), problems + write_parses(draft, parses, scenes, suffix=suffix)


def _check_output(source: Path, output: Path) -> None:
    own = [source, RUN.manifest(source), DATASET.manifest(source)]
    own += [path for layer in ("gold", "silver", "scenes") for path in (source / layer).glob("*")]
    if output.is_file() and any(path.exists() and output.samefile(path) for path in own):
        raise VlparseError(f"{output} is the source, or one of its own files. Choose another name.")


def _read(
    source: Path, layer: Layer | None, splits: Sequence[str], problems: list[str]
) -> tuple[_Parses | StoredParses, list[Scene]]:
    if DATASET.holds(source):
        return _read_dataset(Dataset.open(source), layer or "gold", splits)
    if source.is_dir() and not RUN.holds(source):
        raise VlparseError(f"{source} is neither a run nor a dataset. Give one of those, or a file of parses.")
    if splits:
        raise VlparseError(f"{source} is not a dataset, so it has no splits. Leave out --split.")
    if not layer:
        return Run.open(source).parse_table if source.is_dir() else list(each_usable_parse(source, problems, [])), []
    if layer == "gold" and source.is_dir() and (run := Run.open(source)).has_gold:
        return run.gold_table, []
    raise VlparseError(f"{source} has no {layer} to choose. Leave out --layer.")


def _read_dataset(dataset: Dataset, layer: Layer, splits: Sequence[str]) -> tuple[_Parses, list[Scene]]:
    parses: list[JointParse] = []
    scenes: list[Scene] = []
    for split in dict.fromkeys(splits or dataset.splits):
        pairs = dataset.pairs(split)
        if layer == "captions":
            found = list(map(_unparsed, pairs))
        else:
            found = dataset.gold(split) if layer == "gold" else dataset.silver(split)
        if splits and not found:
            raise VlparseError(f"The split {split} of {dataset.folder} has no {layer}. Choose another --layer.")
        parses += found
        scenes += dataset.scenes(split)
    if not parses:
        raise VlparseError(f"{dataset.folder} has no {layer}. Choose another --layer: gold, silver or captions.")
    return parses, scenes


def _unparsed(pair: Pair) -> JointParse:
    tokens = pair.tokens or ()
    return JointParse(id=pair.id, image=pair.image, tokens=tokens, heads=(None,) * len(tokens))


def _with_photo_and_graph(parse: JointParse, folder: Path) -> JointParse:
    return replace(with_implied_graph(parse), image=anchored(parse.image, folder) if parse.image else None)
