"""From photos with their stated captions, scenes and gold to the contents of a dataset."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from vlparse_core.datasets.splits import SPLITS, Splitting, draw_splits, split_name
from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.glance import in_view
from vlparse_core.formats.photo import check_photo, size_as_stated
from vlparse_core.formats.photo_names import photo_ids
from vlparse_core.formats.raw import RawCaption, RawScene
from vlparse_core.formats.text import composed
from vlparse_core.progress import track
from vlparse_core.store.dataset import Contents
from vlparse_core.structure import JointParse, Pair, Scene
from vlparse_core.structure.sentence import check_caption
from vlparse_core.syntax.sentences import split_text
from vlparse_core.syntax.tokeniser import tokenise


@dataclass
class _Photo:
    splits: list[str] = field(default_factory=list)
    captions: list[RawCaption] = field(default_factory=list)
    gold: list[JointParse] = field(default_factory=list)
    scene: RawScene | None = None


def caption_tokens(caption: RawCaption) -> tuple[str, ...]:
    """The caption's tokens, after checking that they can be stored, and parsed as one sentence."""
    tokens = tokenise(caption.words) if isinstance(caption.words, str) else caption.words
    return _checked_pair(replace(caption, words=tokens)).tokens or ()


def _checked_pair(caption: RawCaption) -> Pair:
    """The caption's tokens and sentences, after checking that they can be stored and parsed. Only a text is split."""
    with located(caption.place):
        given = caption.gold.sentences if caption.gold else caption.sentences
        tokens, sentences = split_text(caption.words) if isinstance(caption.words, str) else (caption.words, given)
        check_caption(tokens, sentences)
        if any("\ud800" <= character <= "\udfff" for character in "".join((*tokens, caption.id or ""))):
            raise VlparseError("The caption holds half of an emoji or other character. Remove it.")
    return Pair(caption.id, tokens=tokens, sentences=sentences)


class DatasetBuilder:
    """Gathers the captions, scenes and gold of photos, and makes a dataset's contents of them.

    Photos are known by their paths or, in a dataset without photos, by the names that the files give them.
    `lost_photos` counts those that the files name, and that were not found.
    """

    def __init__(self, problems: list[str], has_photos: bool = True, lost_photos: int = 0) -> None:
        self.problems, self.has_photos, self.lost_photos = problems, has_photos, lost_photos
        self._photos = defaultdict[str, _Photo](_Photo)
        self._spellings: dict[str, str] = {}

    def add(
        self,
        photo: str,
        split: str | None,
        captions: Iterable[RawCaption] = (),
        scene: RawScene | None = None,
        gold: Iterable[JointParse] = (),
    ) -> None:
        """Add to what is known of a photo. `split` is the one that its file's name speaks of."""
        known = self._photos[photo if self.has_photos else self._spellings.setdefault(composed(photo), photo)]
        known.splits += [split] if split else []
        known.captions += captions
        known.gold += gold
        known.scene = known.scene or scene

    def contents(self, splitting: Splitting, note: str = "", shares: tuple[int, ...] = (80, 10, 10)) -> Contents:
        """The dataset, without the photos and captions that are bad.

        `shares` serve where neither the user nor the files give splits.
        """
        names = photo_ids(self._photos)
        ids = (caption.id for photo in self._photos.values() for caption in photo.captions)
        given = Counter(name and composed(name) for name in ids)
        keeps_ids = None not in given and max(given.values(), default=0) == 1
        rows, scenes = {}, {}
        for key, photo in track(in_view(self._photos.items()), "Reading photos"):
            with noted(self.problems):
                if self.has_photos:
                    check_photo(key)
                rows[key] = list(self._pairs_with_gold(key, names[key], keeps_ids))
                if photo.scene and self.has_photos:
                    scenes[key] = self._scene(key, photo.scene)
        kept = {key: names[key] for key in rows if rows[key] or key in scenes}
        if not kept:
            raise VlparseError(f"There is nothing to import. {' '.join(self.problems[:1])}".strip())
        split_of, how = self._splits(kept, splitting, shares)
        pairs, gold = defaultdict[str, list[Pair]](list), defaultdict[str, list[JointParse]](list)
        scenes_of = defaultdict[str, list[Scene]](list)
        for key in kept:
            pairs[split_of[key]] += [pair for pair, _ in rows[key]]
            gold[split_of[key]] += [replace(parse, id=pair.id, image=pair.image) for pair, parse in rows[key] if parse]
            scenes_of[split_of[key]] += [scenes[key]] if key in scenes else []
        order = [split for split in dict.fromkeys([*SPLITS, *pairs]) if split in pairs]
        return Contents(
            {split: pairs[split] for split in order},
            gold={split: gold[split] for split in order if gold[split]},
            scenes={split: scenes_of[split] for split in order if scenes_of[split]},
            note=" ".join(filter(None, (note, how))),
            left_out=self.problems,
            lost_photos=self.lost_photos,
            are_splits_drawn=bool(how),
        )

    def _pairs_with_gold(self, key: str, name: str, keeps_ids: bool) -> Iterator[tuple[Pair, JointParse | None]]:
        """Each good caption of a photo, with its gold if it has any."""
        image = key if self.has_photos else None
        for number, caption in enumerate(self._photos[key].captions):
            with noted(self.problems):
                own = caption.id if keeps_ids else f"{name}#{number}"
                yield replace(_checked_pair(caption), id=own, image=image), caption.gold
        yield from ((replace(parse.as_pair(), image=image), parse) for parse in self._photos[key].gold)

    def _scene(self, image: str, stated: RawScene) -> Scene:
        self.problems += stated.problems
        return stated.on_photo(image, size_as_stated(image, stated.size))

    def _splits(
        self, names: dict[str, str], splitting: Splitting, shares: tuple[int, ...]
    ) -> tuple[dict[str, str], str]:
        """Each photo's split, and a sentence on how it was drawn."""
        if splitting.name:
            return dict.fromkeys(names, splitting.name), ""
        stated = {} if splitting.shares else {key: self._stated_splits(key) for key in names}
        if not any(stated.values()):
            shares = splitting.shares or shares
            split_of = draw_splits(names.values(), shares, splitting.seed)
            how = f"The splits are drawn by photo, {'/'.join(map(str, shares))}, with seed {splitting.seed}."
            return {key: split_of[name] for key, name in names.items()}, how
        split_of = {key: [*splits, "train"][0] for key, splits in stated.items()}
        for key, splits in stated.items():
            if len(splits) != 1:
                fault = f"is in {' and '.join(splits)}" if splits else "has no split"
                self.problems.append(f"The photo {names[key]} {fault}, and went to {split_of[key]}. Give it one.")
        return split_of, ""

    def _stated_splits(self, key: str) -> list[str]:
        """The splits that a photo's rows give it or, failing that, its files' names."""
        photo, splits = self._photos[key], []
        for caption in photo.captions:
            if caption.split:
                with noted(self.problems), located(caption.place):
                    splits.append(split_name(caption.split))
        return list(dict.fromkeys(splits or photo.splits))
