"""A folder in Flickr8k's or Flickr30k Entities' layout, or both at once, as the contents of a dataset."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from vlparse_core.annotation.datasets.entities import NOTE, with_boxed_phrases
from vlparse_core.errors import VlparseError, noted
from vlparse_core.formats import flickr
from vlparse_core.formats.conll import stated_sentences
from vlparse_core.progress import track
from vlparse_core.store.dataset import Contents
from vlparse_core.structure import JointParse, Pair
from vlparse_core.syntax.tokeniser import tokenise

_SPLIT_FILES = {
    "train": ("train.txt", "flickr_8k.trainimages.txt"),
    "dev": ("dev.txt", "val.txt", "flickr_8k.devimages.txt"),
    "test": ("test.txt", "flickr_8k.testimages.txt"),
}


@dataclass(frozen=True)
class _Caption:
    photo: str
    number: int
    tokens: tuple[str, ...]
    phrases: tuple[flickr.Phrase, ...] = ()

    @property
    def id(self) -> str:
        return f"{self.photo}#{self.number}"


def import_flickr(source: Path, images: Path | None = None) -> Contents:
    """Files are found by name, in any letter case, anywhere under `source`. Without split lists, all is `train`."""
    files = _files_under(source)
    photos = {
        flickr.photo_id(path.name): path
        for path in (_files_under(images) if images else files)
        if flickr.photo_id(path.name) != path.name
    }
    box_files = {path.stem: path for path in files if _lies_in(path, "annotations", ".xml")}
    stated = [one for path in files if path.suffix.lower() == ".conllu" for one in stated_sentences(path)]
    trees = {tree.id: tree for tree, fault in stated if isinstance(tree, JointParse) and not fault}
    left_out = [fault for _, fault in stated if fault]
    split_of = {
        photo: split
        for split, names in _SPLIT_FILES.items()
        for path in files
        if path.name.lower() in names
        for photo in flickr.read_split(path)
    }
    captions = {caption.id: caption for caption in _captions(files, left_out)}
    if not captions:
        lack = f"{source} has neither a *.token.txt file (Flickr8k) nor Sentences/ (Flickr30k Entities)."
        raise VlparseError(left_out[-1] if left_out else lack)
    if not any(caption.photo in photos for caption in captions.values()):
        raise VlparseError(
            f"None of the captions' photos is under {images or source}. Name their folder with --images."
        )

    pairs, gold = defaultdict(list), defaultdict(list)
    for caption in track(captions.values(), "Reading captions"):
        split = split_of.get(caption.photo) if split_of else "train"
        if split is None:
            continue
        if caption.photo not in photos or not caption.tokens:
            left_out.append(f"{caption.id}: {'its photo is missing' if caption.tokens else 'the caption is empty'}.")
            continue
        image = str(photos[caption.photo].absolute())
        pairs[split].append(Pair(caption.id, tokens=caption.tokens, image=image))
        if parse := _gold(caption, trees.get(caption.id), box_files.get(caption.photo), left_out):
            gold[split].append(replace(parse, image=image))
    if not pairs:
        raise VlparseError(f"The split lists under {source} name none of the photos that have captions.")
    is_derived = any(parse.rewriting for parses in gold.values() for parse in parses)
    in_order = {split: pairs[split] for split in _SPLIT_FILES if split in pairs}
    return Contents(in_order, dict(gold), note=NOTE if is_derived else "", left_out=list(dict.fromkeys(left_out)))


def _files_under(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise VlparseError(f"{folder} is not a folder.")
    # The second pattern enters folders that are links, as photo folders often are. Hidden files are macOS's litter.
    found = {path for pattern in ("**/*", "*/*") for path in folder.glob(pattern)}
    return sorted(path for path in found if not path.name.startswith("."))


def _lies_in(path: Path, folder: str, suffix: str) -> bool:
    return path.parent.name.lower() == folder and path.suffix.lower() == suffix


def _captions(files: list[Path], problems: list[str]) -> Iterator[_Caption]:
    """Entities' sentences come last, so that they replace a token file's: phrases and trees refer to their tokens."""
    for path in files:
        name = path.name.lower()
        if name.endswith((".token.txt", ".token")) and "lemma" not in name:
            for photo, number, text in flickr.read_token_file(path, problems):
                yield _Caption(photo, number, tokenise(text))
    for path in files:
        if _lies_in(path, "sentences", ".txt"):
            with noted(problems):
                for number, (tokens, phrases) in flickr.read_sentences(path, problems).items():
                    yield _Caption(path.stem, number, tokens, tuple(phrases))


def _gold(caption: _Caption, tree: JointParse | None, box_file: Path | None, problems: list[str]) -> JointParse | None:
    """A bad tree costs no box, and a bad file of boxes no tree."""
    if tree and tree.tokens != caption.tokens:
        problems.append(f"The tree of {caption.id} has other tokens than its caption, {' '.join(caption.tokens)!r}.")
        tree = None
    if box_file and caption.phrases:
        bare = JointParse(id=caption.id, tokens=caption.tokens, heads=(None,) * len(caption.tokens))
        with noted(problems):
            return with_boxed_phrases(tree or bare, caption.phrases, flickr.read_boxes(box_file))
    return tree
