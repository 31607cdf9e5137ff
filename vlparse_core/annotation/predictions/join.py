"""Finding each caption's prediction, by photo and text. Every step is a look-up, so the time is linear."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, product
from operator import attrgetter

from vlparse_core.annotation.predictions.prediction import Prediction
from vlparse_core.annotation.predictions.projection import as_tree
from vlparse_core.annotation.predictions.spelling import caption_letters, letters, photo_keys, photo_of, plain
from vlparse_core.structure import JointParse, Pair

_MOST_SENTENCES = 5

# From the strictest to the loosest. An id decides only together with the text.
_PLACES = ("id", "path", "photo", "anywhere")
_TEXTS = ("tokens", "words", "letters")


@dataclass(frozen=True)
class Joined:
    """`matches` has an entry for each caption, and `unmatched` a message for each prediction that is left."""

    matches: list[Prediction | None]
    unmatched: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class _Label:
    """What a caption or a prediction is known by. None matches nothing."""

    id: str | None
    path: str | None
    photo: str | None
    anywhere: bool | None
    tokens: tuple[str, ...]
    words: tuple[str, ...]
    letters: str


def join(captions: Sequence[Pair], predictions: Sequence[Prediction]) -> Joined:
    """A prediction that names no photo may go to any caption with its text, and equal ones go in order."""
    wanted = [_label(caption) for caption in captions]
    predictions = list(_whole_captions(predictions, {label.letters for label in wanted}))
    offered = _offered(predictions, wanted, any(caption.image for caption in captions))
    taken: dict[int, tuple[int, str]] = {}  # A caption's prediction, and the place that they were joined by.
    free = dict(enumerate(offered))
    for place, text in product(_PLACES, _TEXTS):
        key = attrgetter(place, text)
        queues: dict[object, deque[int]] = defaultdict(deque)
        for index, label in free.items():
            if getattr(label, place) is not None:
                queues[key(label)].append(index)
        for row, label in enumerate(wanted):
            if row not in taken and (queue := queues.get(key(label))):
                taken[row] = queue[0], place
                del free[queue.popleft()]

    # A file may give a repeated caption once. Boxes hold for their own photo only.
    shared: dict[tuple[str | None, str], int] = {}
    for row, (index, place) in taken.items():
        if place == "anywhere" and not predictions[index].has_boxes:
            shared[None, wanted[row].letters] = index
        elif place != "id" and wanted[row].path:
            shared[wanted[row].path, wanted[row].letters] = index
    chosen = [
        taken[row][0] if row in taken else shared.get((label.path, label.letters), shared.get((None, label.letters)))
        for row, label in enumerate(wanted)
    ]
    photos = defaultdict(set)
    for label in wanted:
        photos[label.letters].add(label.photo)
    return Joined(
        [None if index is None else predictions[index] for index in chosen],
        [_why(predictions[index], label, photos.get(label.letters, ())) for index, label in free.items()],
        [
            f"{predictions[index].place}: several photos have this caption, so it went by order to "
            f"{captions[row].id or row + 1}. Name its photo."
            for row, (index, place) in taken.items()
            if place == "anywhere" and predictions[index].has_boxes and len(photos[wanted[row].letters]) > 1
        ],
    )


def _label(caption: Pair | JointParse) -> _Label:
    name, tokens = None if caption.id is None else str(caption.id), caption.tokens or ()
    image = photo_of(caption.image, caption.id)
    path, photo = photo_keys(image) if image else (None, None)
    words = tuple(filter(None, map(letters, tokens)))
    return _Label(name, path, photo, True, tuple(map(plain, tokens)), words, "".join(words))


def _offered(predictions: Sequence[Prediction], wanted: Sequence[_Label], have_images: bool) -> list[_Label]:
    """A prediction that names a photo is for that photo alone, whatever its id."""
    photos = {label.photo for label in wanted}
    photo_by_id = {label.id: label.photo for label in wanted}
    offered = []
    for prediction in predictions:
        label = _label(prediction.parse)
        is_known = label.photo is not None and label.photo in photos
        if is_known or (prediction.parse.image and have_images):
            disagrees = is_known and photo_by_id.get(label.id) != label.photo
            label = replace(label, id=None if disagrees else label.id, anywhere=None)
        offered.append(label)
    return offered


def _why(prediction: Prediction, label: _Label, photos: Collection[str | None]) -> str:
    start = f"{prediction.place}: {' '.join(prediction.parse.tokens)!r}"
    if not photos:
        return f"{start} is none of the captions."
    if label.anywhere or label.photo in photos:
        return f"{start} has been predicted already."
    return f"{start} is not a caption of the photo {prediction.parse.image or label.photo}."


def _whole_captions(predictions: Sequence[Prediction], captions: Collection[str]) -> Iterator[Prediction]:
    """Put together the trees of a parser that cut a caption into sentences."""
    texts = [caption_letters(prediction.parse.tokens) for prediction in predictions]
    start = 0
    while start < len(predictions):
        count = 1
        for length, whole in enumerate(accumulate(texts[start : start + _MOST_SENTENCES]), 1):
            last = predictions[start + length - 1]
            if last.has_boxes or last.parse.image != predictions[start].parse.image:
                break
            if whole in captions and not all(text in captions for text in texts[start : start + length]):
                count = length
        parts = predictions[start : start + count]
        yield parts[0] if count == 1 else replace(parts[0], parse=as_tree(_end_to_end([p.parse for p in parts])))
        start += count


def _end_to_end(trees: Sequence[JointParse]) -> JointParse:
    def column(name: str) -> tuple[str | None, ...] | None:
        values = tuple(value for tree in trees for value in getattr(tree, name) or [None] * len(tree.tokens))
        return values if any(values) else None

    offsets = accumulate((len(tree.tokens) for tree in trees), initial=0)
    return JointParse(
        id=trees[0].id,
        image=trees[0].image,
        tokens=tuple(token for tree in trees for token in tree.tokens),
        heads=tuple(
            head and head + offset for tree, offset in zip(trees, offsets, strict=False) for head in tree.heads
        ),
        tags=column("tags"),
        relations=column("relations"),
        lemmas=column("lemmas"),
    )
