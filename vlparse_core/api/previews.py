"""Previews of imports: the source is read just as the command reads it, and nothing is written."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from vlparse_core.analysis.preview import Doubt, Options, Preview
from vlparse_core.datasets.language import language_doubt, language_of
from vlparse_core.datasets.layouts import layout_named, likely_layout
from vlparse_core.errors import VlparseError
from vlparse_core.formats.glance import glancing
from vlparse_core.formats.photo import photo_path
from vlparse_core.progress import counted
from vlparse_core.store.dataset import Contents
from vlparse_core.store.photo_links import path_exists, split_name
from vlparse_core.structure import Failure, JointParse, Pair
from vlparse_core.structure.sentence import ENGLISH
from vlparse_core.syntax.language import language_name

AT_A_GLANCE = 500  # Records of each file.
_SMALL_BYTES = 2**20  # A file of predictions that is read whole at once.
_ROWS, _PROBLEMS = 5, 200
_DEFAULTS = {"prefix": "", "seed": 0}  # Any other option that is left out is None.


def dataset_previews(layout: str, source: Path, options: Options) -> Iterator[Preview]:
    """The preview of `vlparse data`, after one of the first records if there are many.

    With no `language` among the options, the captions are read as the language that they look like.
    """
    likely = ENGLISH
    with suppress(VlparseError):  # The first records alone may not fit one another.
        with glancing(AT_A_GLANCE) as glance:
            first = _dataset_preview(layout, source, options, likely)
        likely = first.options.get("language", likely)
        yield replace(first, is_whole=False, problems=[], problem_count=0) if glance.is_partial else first
        if not glance.is_partial:
            return
    try:
        yield _dataset_preview(layout, source, options, likely)
    except VlparseError as error:
        doubts = []
        if (other := likely_layout(source)) not in (None, layout):
            title = layout_named(str(other)).title
            doubts.append(Doubt(f"The files' names suggest the layout “{title}”.", "Read them so", {"layout": other}))
        yield Preview(doubts=doubts, error=str(error))


def _dataset_preview(name: str, source: Path, options: Options, likely: str) -> Preview:
    """The preview of one reading, or of two if no language is given and the `likely` one proves wrong."""
    layout = layout_named(name)
    given: Options = {key: options.get(key, _DEFAULTS.get(key)) for key in layout.options}
    language = given.pop("language") or likely
    contents = layout.read(source, language, **given)
    seeming = language_of(contents)
    if seeming not in (None, contents.language) and not options.get("language"):
        with suppress(VlparseError):  # A treebank with no universal tags can only be English.
            other = layout.read(source, str(seeming), **given)
            if len(other.left_out) <= len(contents.left_out):
                contents = other
    settled = {} if options.get("language") or contents.language == ENGLISH else {"language": contents.language}
    pairs = [pair for own in contents.pairs.values() for pair in own]
    photos = {pair.image for pair in pairs} | {scene.image for own in contents.scenes.values() for scene in own}
    how = ", by the look of the words" * bool(settled)
    facts = {
        "Language": f"{language_name(contents.language)}{how}.",
        "Tags": _tags(contents, pairs),
        "Photos": _photos(len(photos - {None}), contents.lost_photos),
    }
    doubts = [_drawn_splits(contents, len(pairs))] if contents.are_splits_drawn and not options.get("split") else []
    if doubt := language_doubt(contents.language, seeming):
        doubts.append(Doubt(doubt, *((f"Use {language_name(seeming)}", {"language": seeming}) if seeming else ())))
    each = -(-_ROWS // len(contents.pairs))
    rows = [{"Split": split, **_row(pair)} for split, own in contents.pairs.items() for pair in own[:each]]
    return Preview(
        _without_empty_columns([_split_counts(contents, split) for split in contents.pairs]),
        facts,
        _without_empty_columns(rows),
        doubts,
        [contents.note] if contents.note else [],
        list(contents.left_out[:_PROBLEMS]),
        len(contents.left_out),
        settled,
    )


def _drawn_splits(contents: Contents, captions: int) -> Doubt:
    sizes = ", ".join(f"{len(own):,} to {split}" for split, own in contents.pairs.items())
    text = f"The files name no splits, so the {counted(captions, 'caption')} are dealt out: {sizes}."
    return Doubt(f"{text} A run is predicted for one split.", "Keep them all in dev", {"split": "dev"})


def _split_counts(contents: Contents, split: str) -> dict[str, str]:
    pairs, scenes = contents.pairs[split], contents.scenes.get(split, ())
    photos = {pair.image for pair in pairs if pair.image} | {scene.image for scene in scenes}
    layers = Counter(layer for parse in contents.gold.get(split, ()) for layer in _layers(parse))
    counts = {"Captions": len(pairs), "Photos": len(photos), **{name: layers[name] for name in _LAYERS}}
    return {"Split": split} | {name: f"{count:,}" for name, count in (counts | {"Scenes": len(scenes)}).items()}


def _tags(contents: Contents, pairs: Sequence[Pair]) -> str:
    if any(pair.tags for pair in pairs):
        return "The files' own universal tags are kept."
    if contents.language != ENGLISH:
        return "None, so only a model that needs no tags can be trained on these captions."
    if any(parse.tags for own in contents.gold.values() for parse in own):
        return "The files' tags stay in the gold. To train and parse, the English tagger gives its own."
    return "None are given, and the English tagger will give them."


def _photos(found: int, lost: int) -> str:
    return f"{found:,} found, {lost:,} missing." if found or lost else "None."


def prediction_previews(file: Path, options: Options) -> Iterator[Preview]:
    """The preview of `vlparse import`. That of a large file's first records, joined to no caption, comes before it."""
    if file.is_file() and file.stat().st_size > _SMALL_BYTES:
        alone = {key: options[key] for key in options.keys() & {"boxes", "units"}}
        with suppress(VlparseError), glancing(AT_A_GLANCE):
            first = _prediction_preview(file, alone)
            waiting = {"Captions": "They are matched once the whole file is read."}
            yield Preview(first.counts, waiting, first.rows, is_whole=False)
    try:
        yield _prediction_preview(file, options)
    except VlparseError as error:
        yield Preview(error=str(error))


def _prediction_preview(file: Path, options: dict[str, Any]) -> Preview:
    from vlparse_core.api.importing import PredictionImport

    work = PredictionImport(file, **options)
    layers, photos, rows = Counter[str](), set[str](), list[dict[str, str]]()
    for parse in work.rows():
        if not isinstance(parse, Failure):
            layers.update(_layers(parse) + ["Tags"] * any(parse.tags or ()))
            photos |= {parse.image} if parse.image else set()
            rows += [_row(parse) | _structure(parse)] if len(rows) < _ROWS else []
    counts = {"Predictions": work.predicted, **{name: layers[name] for name in ("Tags", *_LAYERS)}}
    lost = sum(not _is_there(photo) for photo in photos)
    facts = {"Captions": "None are chosen, so the file's own stand.", "Gold": "None, so the run has no scores."}
    if work.has_captions:
        facts["Captions"] = f"{work.predicted:,} of {work.count:,} have a prediction."
    if work.gold:
        facts["Gold"] = f"For {counted(len(work.gold.parses), 'caption')}."
    facts["Photos"] = _photos(len(photos) - lost, lost)
    if layers["Boxes"]:
        facts["Boxes"] = f"Read as {work.imported.convention.order}, in {work.imported.convention.units}."
    doubts = []
    if shortfall := work.shortfall:
        first = shortfall.first_photos
        mend = f"Keep the first {counted(first, 'photo')}" if first else "Keep only what is predicted"
        doubts.append(Doubt(str(shortfall), mend, {"photos": first} if first else {"only_predicted": True}))
    return Preview(
        _without_empty_columns([{name: f"{count:,}" for name, count in counts.items()}]),
        facts,
        _without_empty_columns(rows),
        doubts,
        work.remarks[:_PROBLEMS],
        work.problems[:_PROBLEMS],
        len(work.problems),
    )


def _is_there(photo: str) -> bool:
    with suppress(VlparseError):
        return path_exists(str(photo_path(photo)))
    return False


_LAYERS = ("Trees", "Brackets", "Graphs", "Boxes")


def _layers(parse: JointParse) -> list[str]:
    has = (parse.has_tree, parse.brackets is not None, bool(parse.scene_graph), parse.has_boxes)
    return [name for name, is_there in zip(_LAYERS, has, strict=True) if is_there]


def _row(caption: Pair | JointParse) -> dict[str, str]:
    tags = " ".join(tag or "_" for tag in caption.tags or ())
    return {"Photo": split_name(caption.image or "")[1], "Caption": " ".join(caption.tokens or ()), "Tags": tags}


def _structure(parse: JointParse) -> dict[str, str]:
    """A parse's heads and its first box, by which to tell that they were read as they were meant."""
    heads = " ".join("_" if head is None else str(head) for head in parse.heads) if parse.has_tree else ""
    boxed = zip(parse.tokens, parse.alignments or (), strict=False)
    boxes = (f"{token}: {', '.join(f'{n:.0f}' for n in one.boxes[0])}" for token, one in boxed if one and one.boxes)
    return {"Heads": heads, "First box's corners": next(boxes, "")}


def _without_empty_columns(rows: Sequence[dict[str, str]]) -> list[dict[str, str]]:
    kept = {name for row in rows for name, cell in row.items() if cell not in ("", "0")}
    return [{name: cell for name, cell in row.items() if name in kept} for row in rows]
