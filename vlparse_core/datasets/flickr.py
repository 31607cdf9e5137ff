"""Flickr8k or Flickr30k, as its authors, Entities, Karpathy or Kaggle ship it, as the contents of a dataset.

In the gold from Flickr30k Entities, objects are its boxed phrases, and attributes and relationships are rule-derived.
That gold is frozen: tests/test_real_data.py holds its digest, so that no rule moves it unnoticed.
"""

import filecmp
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vlparse_core.datasets.builder import caption_tokens
from vlparse_core.datasets.folder import read_table, with_photos
from vlparse_core.datasets.sources import karpathy_files, note_passed_over, one_for_each_split, photo_folders_of
from vlparse_core.datasets.splits import Splitting
from vlparse_core.errors import VlparseError, noted
from vlparse_core.formats import flickr
from vlparse_core.formats.caption_table import ColumnNames
from vlparse_core.formats.conll import raw_sentences
from vlparse_core.formats.flickr import Phrase
from vlparse_core.formats.glance import in_view
from vlparse_core.formats.photo import check_photo
from vlparse_core.formats.photo_names import plain_file_name
from vlparse_core.formats.raw import RawCaption
from vlparse_core.formats.text import composed
from vlparse_core.graphs.conventions import is_typed
from vlparse_core.graphs.pinned import rewrite_pinned
from vlparse_core.progress import console, counted, track
from vlparse_core.store.dataset import Contents
from vlparse_core.structure import Box, BoxedPhrase, JointParse, Node, NodeType, Pair
from vlparse_core.structure.alignment import head_alignments
from vlparse_core.structure.box import union
from vlparse_core.structure.sentence import NOUN_TAGS
from vlparse_core.syntax.tokeniser import tokenise

_NOTE = "Objects are Flickr30k Entities' boxed phrases. Attribute and relationship gold is rule-derived from the trees."
_ADJECTIVAL = ("amod", "conj")


def with_boxed_phrases(tree: JointParse, phrases: Sequence[Phrase], boxes: Mapping[str, Sequence[Box]]) -> JointParse:
    """The tree with the nodes and alignments that its boxed phrases give.

    Without a typed tree, those are objects alone.
    """
    by_head = {head_noun(tree, phrase.tokens): phrase for phrase in phrases}
    boxed = {head: phrase for head, phrase in by_head.items() if boxes.get(phrase.entity)}
    nodes = [
        Node(head, NodeType.OBJECT, tree.tokens[head - 1].lower(), (head,), head, union(boxes[phrase.entity]))
        for head, phrase in boxed.items()
    ]
    if is_typed(tree):
        # A pronoun counts as an object without a box, so that no gold rests on a guess at what it stands for.
        pronouns = [token for token in range(1, len(tree.tokens) + 1) if tree.tag(token) == "PRP"]
        rewritten = rewrite_pinned(tree, {*boxed, *pronouns})
        tree, nodes = rewritten, sorted([*nodes, *_derived(rewritten, boxed)], key=lambda node: node.head)
    return replace(
        tree,
        scene_graph=tuple(nodes),
        alignments=head_alignments(nodes, len(tree.tokens)),
        boxed_phrases=tuple(
            BoxedPhrase(tuple(phrase.tokens), head, tuple(boxes[phrase.entity]), phrase.categories)
            for head, phrase in boxed.items()
        ),
    )


def head_noun(tree: JointParse, phrase: range) -> int:
    """The token that attaches outside the phrase. Among several, or with no tree, the last noun or else word."""
    tops = [token for token in phrase if tree.heads[token - 1] not in phrase] or phrase
    return max(tops, key=lambda token: (tree.tag(token) in NOUN_TAGS, not tree.is_punctuation(token), token))


def _derived(rewritten: JointParse, boxed: Mapping[int, Phrase]) -> Iterator[Node]:
    """The attribute and relationship nodes, at most one a word.

    They are a phrase's adjectival modifiers, and the prepositions and verbs between two entities.
    """
    phrase_of: dict[object, int] = {token: head for head, phrase in boxed.items() for token in phrase.tokens}
    taken = set()
    for node in rewritten.scene_graph:
        ends = [phrase_of[end] for end in node.arguments if end in phrase_of]
        if node.head in taken or not ends:
            continue
        if node.type == NodeType.ATTRIBUTE:
            is_modifier = (rewritten.relations or ())[node.head - 1] in _ADJECTIVAL
            if is_modifier and node.of in boxed and phrase_of.get(node.head) == node.of:
                taken.add(node.head)
                yield node
        elif len({boxed[end].entity for end in ends}) == 2 and rewritten.tag(node.head) != "POS":
            taken.add(node.head)
            yield replace(node, subject=ends[0], object=ends[1])


_SPLIT_FILES = {
    "train": ("train.txt", "flickr_8k.trainimages.txt"),
    "dev": ("dev.txt", "val.txt", "flickr_8k.devimages.txt"),
    "test": ("test.txt", "flickr_8k.testimages.txt"),
}
_KAGGLE_TABLES = ("results.csv", "captions.txt", "captions.csv")


@dataclass(frozen=True)
class _Caption:
    photo: str
    number: int
    tokens: tuple[str, ...]
    phrases: tuple[Phrase, ...] = ()

    @property
    def id(self) -> str:
        return f"{self.photo}#{self.number}"


def import_flickr(source: Path, images: Path | None = None) -> Contents:
    """The dataset in a Flickr8k or Flickr30k folder.

    Files are found by name, in any letter case, anywhere under `source`, or beside a source that is a file.

    Without split lists, or splits in the file of captions, all is `train`.
    """
    folder = source.parent if source.is_file() else source
    files = _files_under(folder)
    problems: list[str] = []
    if source.is_file() and _is_token_file(source):
        captions = list(_captions([source], problems))
    elif source.is_dir() and any(_is_token_file(path) or _lies_in(path, "sentences", ".txt") for path in files):
        captions = list(_captions(files, problems))
        note_passed_over(source, [])
    else:
        tables = {path: read_table(path, ColumnNames(), problems) for path in _tables(source, files)}
        stated = [caption for own in tables.values() for caption in own]
        if any(caption.split for caption in stated):
            return with_photos(tables, folder, photo_folders_of(source, images), Splitting(), problems)
        captions = list(_numbered(stated, problems))
    if not captions:
        raise VlparseError(problems[-1] if problems else f"The files of captions under {folder} are empty.")
    photos = defaultdict(list)
    for path in _files_under(images) if images else files:
        if flickr.photo_id(path.name) != path.name:
            photos[composed(flickr.photo_id(path.name))].append(path)
    if not any(composed(caption.photo) in photos for caption in captions):
        raise VlparseError(
            f"None of the captions' photos is under {images or folder}. Name their folder with --images."
        )
    return _contents(folder, files, captions, photos, problems)


def _contents(
    folder: Path, files: list[Path], captions: list[_Caption], photos: Mapping[str, list[Path]], left_out: list[str]
) -> Contents:
    """The dataset of these captions. Photos, boxes, trees and splits are joined by their ids in composed form."""
    box_files = {composed(path.stem): path for path in files if _lies_in(path, "annotations", ".xml")}
    stated = [one for path in files if path.suffix.lower() == ".conllu" for one in raw_sentences(path)]
    trees = {composed(str(tree.id)): tree for tree, fault in stated if isinstance(tree, JointParse) and not fault}
    left_out += [fault for _, fault in stated if fault]
    split_of = {
        composed(photo): split
        for split, names in _SPLIT_FILES.items()
        for path in files
        if path.name.lower() in names
        for photo in flickr.read_split(path)
    }
    by_id = {composed(caption.id): caption for caption in captions}
    by_photo = dict.fromkeys(composed(caption.photo) for caption in by_id.values())
    if not (wanted := [photo for photo in by_photo if photo in split_of or not split_of]):
        raise VlparseError(f"The split lists under {folder} name none of the photos that have captions.")
    if not split_of:
        console.print("There are no lists of splits, such as dev.txt, so every photo goes to train.")
    elif unlisted := len(by_photo) - len(wanted):
        console.print(f"Passed over the captions of {counted(unlisted, 'photo')} that no list of splits names.")
    images = {}
    for photo in track([photo for photo in wanted if photo in photos], "Reading photos"):
        with noted(left_out):
            images[photo] = _image(photos[photo])

    pairs, gold = defaultdict(list), defaultdict(list)
    for key, caption in track(in_view(by_id.items()), "Reading captions"):
        photo = composed(caption.photo)
        if not (split := split_of.get(photo) if split_of else "train"):
            continue
        if photo not in photos or not caption.tokens:
            left_out.append(f"{caption.id}: {'its photo is missing' if caption.tokens else 'the caption is empty'}.")
        elif image := images.get(photo):
            pairs[split].append(Pair(caption.id, tokens=caption.tokens, image=image))
            if parse := _gold(caption, trees.get(key), box_files.get(photo), left_out):
                gold[split].append(replace(parse, id=caption.id, image=image))
    if not pairs:
        raise VlparseError(f"There is nothing to import. {left_out[-1]}")
    is_derived = any(parse.rewriting for parses in gold.values() for parse in parses)
    in_order = {split: pairs[split] for split in _SPLIT_FILES if split in pairs}
    note, lost = _NOTE if is_derived else "", sum(photo not in photos for photo in wanted)
    return Contents(in_order, dict(gold), note=note, left_out=list(dict.fromkeys(left_out)), lost_photos=lost)


def _image(paths: Sequence[Path]) -> str:
    """The path of the one photo with an id. Kaggle's archive holds every file twice, and such copies are one photo."""
    *others, path = paths
    check_photo(image := str(path.absolute()))
    if other := next((other for other in others if other.is_file() and not filecmp.cmp(other, path)), None):
        raise VlparseError(f"The photo {path.stem!r} could be {other} or {path}. Name the right folder with --images.")
    return image


def _tables(source: Path, files: list[Path]) -> list[Path]:
    """The source if it is a file, or else Karpathy's file, or else Kaggle's table."""
    if source.is_file():
        return [source]
    found = karpathy_files(source, "flickr") or [path for path in files if path.name.lower() in _KAGGLE_TABLES]
    if not found:
        raise VlparseError(
            f"{source} has neither a *.token.txt file (Flickr8k), Sentences/ (Flickr30k Entities), Karpathy's "
            "dataset_*.json nor Kaggle's results.csv. Give your file of captions as the source."
        )
    distinct = [found[0], *(path for path in found[1:] if not filecmp.cmp(path, found[0]))]
    return one_for_each_split(distinct, source, "Give one of them as the source.")


def _numbered(stated: Iterable[RawCaption], problems: list[str]) -> Iterator[_Caption]:
    """A table's captions, numbered from 0 for each photo."""
    counts = Counter[str]()
    for caption in stated:
        photo = flickr.photo_id(plain_file_name(caption.photo))
        counts[composed(photo)] += 1
        with noted(problems):
            yield _Caption(photo, counts[composed(photo)] - 1, caption_tokens(caption))


def _files_under(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise VlparseError(f"{folder} is not a folder.")
    # The second pattern enters folders that are links, as photo folders often are. Hidden files are macOS's litter.
    found = {path for pattern in ("**/*", "*/*") for path in folder.glob(pattern)}
    return sorted(path for path in found if not path.name.startswith("."))


def _lies_in(path: Path, folder: str, suffix: str) -> bool:
    return path.parent.name.lower() == folder and path.suffix.lower() == suffix


def _is_token_file(path: Path) -> bool:
    return path.name.lower().endswith((".token.txt", ".token")) and "lemma" not in path.name.lower()


def _captions(files: list[Path], problems: list[str]) -> Iterator[_Caption]:
    """The captions of the token files and of Entities' `Sentences/`.

    Entities' sentences come last, so that they replace a token file's: phrases and trees refer to their tokens.
    """
    for path in files:
        if _is_token_file(path):
            for photo, number, text in flickr.read_token_file(path, problems):
                yield _Caption(photo, number, tokenise(text))
    for path in in_view(path for path in files if _lies_in(path, "sentences", ".txt")):
        with noted(problems):
            for number, (tokens, phrases) in flickr.read_sentences(path, problems).items():
                yield _Caption(path.stem, number, tokens, tuple(phrases))


def _gold(caption: _Caption, tree: JointParse | None, box_file: Path | None, problems: list[str]) -> JointParse | None:
    """The caption's tree with its boxed phrases, or whichever it has.

    A bad tree costs no box, and a bad file of boxes no tree.
    """
    if tree and list(map(composed, tree.tokens)) == list(map(composed, caption.tokens)):
        tree = replace(tree, tokens=caption.tokens)
    elif tree:
        problems.append(f"The tree of {caption.id} has other tokens than its caption, {' '.join(caption.tokens)!r}.")
        tree = None
    if box_file and caption.phrases:
        bare = JointParse(id=caption.id, tokens=caption.tokens, heads=(None,) * len(caption.tokens))
        with noted(problems):
            return with_boxed_phrases(tree or bare, caption.phrases, flickr.read_boxes(box_file))
    return tree
