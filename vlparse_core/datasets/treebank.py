"""Files of parses, such as CoNLL in any language, bracketed trees or FACTUAL's tables, as the contents of a dataset."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from vlparse_core.datasets.builder import DatasetBuilder
from vlparse_core.datasets.layouts import language_code
from vlparse_core.datasets.sources import find_photos, named_or_found, no_photo_found, photo_folders_of
from vlparse_core.datasets.splits import Splitting, split_in
from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.by_suffix import format_of
from vlparse_core.formats.conll import raw_sentences
from vlparse_core.formats.glance import in_view
from vlparse_core.formats.raw import RawParse
from vlparse_core.formats.text import composed
from vlparse_core.store.dataset import Contents
from vlparse_core.structure import JointParse
from vlparse_core.structure.sentence import ENGLISH, check_caption
from vlparse_core.syntax.node_types import AS_PENN


def import_treebank(source: Path, prefix: str, language: str, images: Path | None, splitting: Splitting) -> Contents:
    """The dataset in CoNLL files, with their trees as gold.

    English is left to the tagger. Other languages keep their UPOS tags, for training and parsing alike.
    """
    language = language_code(language)
    files = {path: raw_sentences(path, universal=language != ENGLISH) for path in _files(source, prefix)}
    return _contents(source, files, language, images, splitting)


def import_parses(source: Path, patterns: tuple[str, ...], images: Path | None, splitting: Splitting) -> Contents:
    """The dataset in a file of brackets or triples, or in those files of a folder that fit a pattern."""
    formats = {path: format_of(path) for path in named_or_found(source, f"{' or '.join(patterns)} file", *patterns)}
    files = {path: (found.read_gold or found.read)(path) for path, found in formats.items()}
    return _contents(source, files, ENGLISH, images, splitting)


def _contents(
    source: Path, files: Mapping[Path, Iterable[RawParse]], language: str, images: Path | None, splitting: Splitting
) -> Contents:
    problems: list[str] = []
    rows = []
    stems = Counter(path.stem for path in files)
    stated = ((path, *numbered) for path, sentences in files.items() for numbered in enumerate(sentences, 1))
    for path, number, (parse, fault) in in_view(stated):
        if fault:
            problems.append(fault)
        elif isinstance(parse, JointParse):
            with noted(problems), located(f"{path.name}, sentence {parse.id or number}"):
                rows.append((path, number, _checked(parse, language)))
    names = [parse.image for _, _, parse in rows if parse.image]
    photos, lost = find_photos(names, photo_folders_of(source, images)) if names else ({}, {})
    if names and not photos:
        raise no_photo_found(lost.values())
    builder = DatasetBuilder([*problems, *lost.values()], has_photos=bool(names), lost_photos=len(lost))
    ids = Counter(composed(str(parse.id)) for _, _, parse in rows if parse.id is not None)
    tags = {}
    for path, number, parse in rows:
        is_unique = parse.id is not None and ids[composed(str(parse.id))] == 1
        stem = path.stem if stems[path.stem] == 1 else path.relative_to(source).as_posix()
        name = str(parse.id) if is_unique else f"{stem}-{number}"
        if photo := photos.get(parse.image or "") if names else name:
            builder.add(photo, split_in(path.name), gold=[replace(parse, id=name)])
            tags[name] = None if language == ENGLISH else tuple(str(tag).upper() for tag in parse.tags or ())
        elif not parse.image:
            builder.problems.append(f"{path.name}, sentence {name}: it lacks the `# image =` that others have.")
    contents = builder.contents(splitting)
    return replace(
        contents,
        pairs={split: [replace(one, tags=tags[str(one.id)]) for one in own] for split, own in contents.pairs.items()},
        gold={split: kept for split, own in contents.gold.items() if (kept := list(filter(_is_labelled, own)))},
        language=language,
    )


def _files(source: Path, prefix: str) -> list[Path]:
    found = named_or_found(source, f"{prefix}*.conllu file", f"{prefix.lower()}*.conll*")
    splits = [split_in(path.name) for path in found]
    if len(found) > 1 and (None in splits or len(set(splits)) < len(splits)):
        shown = ", ".join(path.name for path in found[:5])
        raise VlparseError(f"{source} needs one file for each split, named after it, and has {shown}. Use --prefix.")
    return found


def _checked(parse: JointParse, language: str) -> JointParse:
    check_caption(parse.tokens, parse.sentences)
    if language != ENGLISH:
        if not parse.tags or None in parse.tags:
            raise VlparseError("A token has no UPOS tag. Only English can go without them.")
        if stranger := next((tag for tag in parse.tags if str(tag).upper() not in AS_PENN), None):
            raise VlparseError(f"{stranger.upper()!r} is not a universal tag. Give tags such as NOUN and VERB.")
    return parse


def _is_labelled(parse: JointParse) -> bool:
    return parse.has_tree or bool(parse.alignments or parse.scene_graph) or parse.brackets is not None
