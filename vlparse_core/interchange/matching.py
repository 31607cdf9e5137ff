"""Finding each caption's prediction, by photo and text. Every step is a look-up, so the time is linear.

Both sides stay on disk. Memory holds a table of labels for each, with a hash for each name and text.
"""

from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice, pairwise, product

import numpy as np
import pandas as pd

from vlparse_core.evaluation.ragged import NONE, Indices, Mask, at
from vlparse_core.interchange.entries import Prediction, PredictionOutline, SpooledEntries
from vlparse_core.interchange.projection import as_tree
from vlparse_core.interchange.spelling import (
    caption_letters,
    id_key,
    letters,
    normalised,
    other_photo_keys,
    photo_keys,
    photo_of,
    uploaded_name,
)
from vlparse_core.interchange.unknown_words import restore_words
from vlparse_core.structure import Bracket, JointParse, Pair

_MOST_SENTENCES = 5  # That a parser may cut a caption into, or twice as many as any caption has.
_UNNAMED = 0  # In place of a hash. It matches nothing.

# From the strictest to the loosest. An id decides only together with the text.
_PLACES = ("id", "path", "photo", "anywhere")
_TEXTS = ("tokens", "words", "letters")


@dataclass(frozen=True)
class CaptionMatches:
    """Which prediction each caption has.

    It is the entries from the caption's `first` to its `last`, which are NONE if it has none.

    `unmatched` has a message for each prediction that is left.
    """

    entries: SpooledEntries
    first: Indices
    last: Indices
    is_paragraph: Mask
    unmatched: list[str]
    warnings: list[str]

    @property
    def is_found(self) -> Mask:
        return self.first != NONE

    def matches(self) -> Iterator[Prediction | None]:
        """Each caption's prediction. The trees of a parser that cut a caption into sentences are put together.

        They make one tree, unless the caption has several sentences too.
        """
        for first, last, is_paragraph in zip(self.first, self.last, self.is_paragraph, strict=True):
            entries = [] if first == NONE else [self.entries[number] for number in range(first, last + 1)]
            parts = [entry for entry in entries if isinstance(entry, Prediction)]
            if len(parts) > 1:
                whole = _end_to_end([part.parse for part in parts])
                yield replace(parts[0], parse=as_tree(whole if is_paragraph else replace(whole, sentences=None)))
            else:
                yield parts[0] if parts else None


def match_captions(captions: Iterable[Pair], entries: SpooledEntries) -> CaptionMatches:
    """Match each caption to its prediction.

    One that names no photo may go to any caption with its text, and equal ones go in order.

    `captions` is gone through more than once. An entry that wrote `<unk>` for some words gets its caption's.
    """
    matched, left = _matches(captions, entries)
    unserved = (one.tokens or () for one, is_found in zip(captions, matched.is_found, strict=True) if not is_found)
    return _matches(captions, entries)[0] if restore_words(unserved, entries, left) else matched


def _matches(captions: Iterable[Pair], entries: SpooledEntries) -> tuple[CaptionMatches, list[int]]:
    """The matches, and the first entry of each prediction that is left."""
    caption_labels, uploads = _caption_labels(captions)
    predicted = _prediction_labels(entries, caption_labels, uploads)
    matched = _matched_pairs(caption_labels, predicted)
    matched["has_boxes"] = predicted.has_boxes.to_numpy()[matched.prediction] > 0
    chosen = _shared_predictions(caption_labels, matched)
    chosen[matched.caption] = matched.prediction
    left = predicted.drop(matched.prediction)
    matches = CaptionMatches(
        entries,
        at(predicted["first"].to_numpy(), chosen, NONE),
        at(predicted["last"].to_numpy(), chosen, NONE),
        caption_labels.sentences.to_numpy() > 1,
        list(_unmatched(entries, caption_labels, left)),
        list(_order_warnings(captions, entries, caption_labels, predicted, matched)),
    )
    return matches, left["first"].tolist()


def _hash(value: object) -> int:
    """A hash of 61 bits, since pandas may add the difference of two hashes to one, and must not overflow."""
    return _UNNAMED if value is None else hash((value,)) >> 3  # An empty text alone would hash to 0.


def _label(caption: Pair | PredictionOutline, keys: tuple[str, str] | None) -> tuple[int, ...]:
    """The label by which a caption or a prediction is matched: a hash for each of `_PLACES` and of `_TEXTS`.

    `keys` are those of its photo.
    """
    tokens = caption.tokens or ()
    words = tuple(filter(None, map(letters, tokens)))
    names = (id_key(caption.id), *(keys or (None, None)), True, tuple(map(normalised, tokens)), words, "".join(words))
    return tuple(map(_hash, names))


def _table(rows: Iterable[Sequence[int]], *more: str) -> pd.DataFrame:
    """The table of rows that each have a label's fields, and then `more`."""
    cells, columns = array("q"), [*_PLACES, *_TEXTS, *more]
    for row in rows:
        cells.extend(row)
    return pd.DataFrame(np.frombuffer(cells, np.int64).reshape(-1, len(columns)), columns=columns, copy=False)


def _caption_labels(captions: Iterable[Pair]) -> tuple[pd.DataFrame, dict[str, str]]:
    """The captions' labels, and the name of each photo by the other name that an upload would give it."""
    uploads: dict[str, str] = {}

    def row(caption: Pair) -> tuple[int, ...]:
        keys = photo_keys(image) if (image := photo_of(caption.image, caption.id)) else None
        if keys and (uploaded := uploaded_name(image)) != keys[1]:
            uploads[uploaded] = keys[1]
        return *_label(caption, keys), bool(caption.image), len(caption.sentences or ())

    return _table(map(row, captions), "has_image", "sentences"), uploads


def _prediction_labels(entries: SpooledEntries, caption_labels: pd.DataFrame, uploads: dict[str, str]) -> pd.DataFrame:
    """The predictions' labels. One that names a photo is for that photo alone, whatever its id."""
    most = max(_MOST_SENTENCES, 2 * caption_labels.sentences.to_numpy().max(initial=0))
    photos = pd.Index(caption_labels.photo[caption_labels.photo != _UNNAMED].unique())

    def keys_of(image: str) -> tuple[str, str]:
        if _hash((literal := photo_keys(image))[1]) in photos:
            return literal
        others = other_photo_keys(image)
        others += [(path, uploads[name]) for path, name in others if name in uploads]
        return next((keys for keys in others if _hash(keys[1]) in photos), literal)

    def row(first: int, last: int, one: PredictionOutline) -> tuple[int, ...]:
        keys = keys_of(image) if (image := photo_of(one.image, one.id)) else None
        return *_label(one, keys), first, last, one.has_boxes, bool(one.image)

    whole = _whole_captions(entries, pd.Index(caption_labels.letters.unique()), most)
    predicted = _table((row(*one) for one in whole), "first", "last", "has_boxes", "has_image")
    by_id = caption_labels.drop_duplicates("id", keep="last").set_index("id").photo
    is_known = predicted.photo.isin(photos)
    photo_of_id = by_id.reindex(predicted.id, fill_value=_UNNAMED).array
    predicted.loc[is_known & (predicted.photo != photo_of_id), "id"] = _UNNAMED
    predicted.loc[is_known | ((predicted.has_image > 0) & caption_labels.has_image.any()), "anywhere"] = _UNNAMED
    return predicted


def _whole_captions(
    entries: SpooledEntries, captions: pd.Index, most: int
) -> Iterator[tuple[int, int, PredictionOutline]]:
    """Each prediction's first entry, its last and its outline. A parser may have cut a caption into sentences."""
    outlines = ((number, one) for number, one in enumerate(entries.outlines) if isinstance(one, PredictionOutline))
    ahead = deque(islice(outlines, most))
    while ahead:
        count, texts = 1, list[str]()
        for length, (_, last) in enumerate(ahead, 1):
            if last.has_boxes or last.image != ahead[0][1].image:
                break
            texts.append(caption_letters(last.tokens))
            if _hash("".join(texts)) in captions and not all(_hash(text) in captions for text in texts):
                count = length
        parts = [ahead.popleft() for _ in range(count)]
        yield parts[0][0], parts[-1][0], _as_one([part for _, part in parts])
        ahead.extend(islice(outlines, count))


def _as_one(parts: Sequence[PredictionOutline]) -> PredictionOutline:
    return parts[0]._replace(tokens=tuple(token for part in parts for token in part.tokens))


def _matched_pairs(caption_labels: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """A row for each `caption` that takes a `prediction`, with the `place` that joined them, in the order of taking."""
    is_open, is_free = np.ones(len(caption_labels), bool), np.ones(len(predicted), bool)
    found = [pd.DataFrame(np.empty((0, 2), np.int64), columns=["caption", "prediction"]).assign(place="")]
    for place, text in product(_PLACES, _TEXTS):
        is_offered = is_free & (predicted[place].to_numpy() != _UNNAMED)
        if not (is_open.any() and is_offered.any()):
            continue
        pairs = pd.merge(
            _with_turns(caption_labels.loc[is_open, [place, text]], "caption"),
            _with_turns(predicted.loc[is_offered, [place, text]], "prediction"),
        )
        is_open[pairs.caption], is_free[pairs.prediction] = False, False
        found.append(pairs[["caption", "prediction"]].sort_values("caption").assign(place=place))
    return pd.concat(found, ignore_index=True)


def _with_turns(keys: pd.DataFrame, side: str) -> pd.DataFrame:
    """The keys, with each row's number in the column `side`, and its `turn` among the rows with equal keys."""
    return keys.assign(turn=keys.groupby(list(keys), sort=False).cumcount()).reset_index(names=side)


def _shared_predictions(caption_labels: pd.DataFrame, matched: pd.DataFrame) -> Indices:
    """For each caption, a prediction that another with its text took and that serves it too, or NONE.

    A file may give a repeated caption once. Boxes hold for their own photo only.
    """
    keys = ["path", "letters"]
    sharers = matched.join(caption_labels[keys], on="caption")
    is_for_all = (sharers.place == "anywhere") & ~sharers.has_boxes
    sharers = sharers.assign(path=sharers.path.mask(is_for_all, _UNNAMED))
    sharers = sharers[is_for_all | ((sharers.place != "id") & (sharers.path != _UNNAMED))]
    sharers = sharers.drop_duplicates(keys, keep="last")[[*keys, "prediction"]]
    own, of_all = (
        asking.merge(sharers, "left").prediction
        for asking in (caption_labels[keys], caption_labels[keys].assign(path=_UNNAMED))
    )
    return own.fillna(of_all).fillna(NONE).to_numpy(np.int64, copy=True)


def _outline(entries: SpooledEntries, first: int, last: int) -> PredictionOutline:
    """The outline of the prediction that these entries make together."""
    outlines = (entries.outlines[number] for number in range(first, last + 1))
    return _as_one([one for one in outlines if isinstance(one, PredictionOutline)])


def _unmatched(entries: SpooledEntries, caption_labels: pd.DataFrame, left: pd.DataFrame) -> Iterator[str]:
    """Why each of the predictions that are left found no caption."""
    keys = ["letters", "photo"]
    has_text = left.letters.isin(caption_labels.letters)
    has_photo = left[keys].merge(caption_labels[keys].drop_duplicates(), "left", indicator=True)["_merge"] == "both"
    is_again = has_photo.to_numpy() | (left.anywhere != _UNNAMED)
    for first, last, is_caption, again in zip(left["first"], left["last"], has_text, is_again, strict=True):
        one = _outline(entries, first, last)
        start = f"{one.place}: {' '.join(one.tokens)!r}"
        if not is_caption:
            yield f"{start} is none of the captions."
        elif again:
            yield f"{start} has been predicted already."
        else:
            yield f"{start} is not a caption of the photo {one.image or photo_keys(photo_of(None, one.id))[1]}."


def _order_warnings(
    captions: Iterable[Pair],
    entries: SpooledEntries,
    caption_labels: pd.DataFrame,
    predicted: pd.DataFrame,
    matched: pd.DataFrame,
) -> Iterator[str]:
    """A warning for each prediction whose boxes went to one of several photos by nothing but their order."""
    guessed = matched[(matched.place == "anywhere") & matched.has_boxes]
    if len(guessed):
        guessed = guessed[caption_labels.groupby("letters").photo.transform("nunique").to_numpy()[guessed.caption] > 1]
        rows = set(guessed.caption)
        names = {row: caption.id or row + 1 for row, caption in enumerate(captions) if row in rows}
        for row, first in zip(guessed.caption, predicted["first"][guessed.prediction], strict=True):
            yield (
                f"{_outline(entries, first, first).place}: several photos have this caption, so it went by order to "
                f"{names[row]}. Name its photo."
            )


def _end_to_end(trees: Sequence[JointParse]) -> JointParse:
    """The trees of a caption's sentences as one parse, which has a root for each."""

    def column(name: str) -> tuple[str | None, ...] | None:
        values = tuple(value for tree in trees for value in getattr(tree, name) or [None] * len(tree.tokens))
        return values if any(values) else None

    offsets = list(accumulate((len(tree.tokens) for tree in trees), initial=0))
    brackets = tuple(
        Bracket(first + offset, last + offset, label)
        for tree, offset in zip(trees, offsets, strict=False)
        for first, last, label in tree.brackets or ()
    )
    return JointParse(
        brackets=None if all(tree.brackets is None for tree in trees) else brackets,
        id=trees[0].id,
        image=trees[0].image,
        tokens=tuple(token for tree in trees for token in tree.tokens),
        heads=tuple(
            head and head + offset for tree, offset in zip(trees, offsets, strict=False) for head in tree.heads
        ),
        tags=column("tags"),
        relations=column("relations"),
        lemmas=column("lemmas"),
        sentences=tuple((before + 1, last) for before, last in pairwise(offsets)),
    )
