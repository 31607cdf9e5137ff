"""What an open-vocabulary detector sees of a caption's things in one photo: where each may be, and whether it is there.

Unlike a matcher's scores, its logits are not normalised within a photo, so they can say that a thing is absent.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, reduce, wraps
from operator import attrgetter
from typing import Any, TypeVar, cast

import numpy as np
from jaxtyping import Float, Int

from vlparse_core.graphs.lexicon import COMMONLY_BOXED
from vlparse_core.graphs.things import Thing
from vlparse_core.inference.geometry import SAME, Geometry, Scores
from vlparse_core.inference.logistic import expit
from vlparse_core.structure.box import Box, iou
from vlparse_core.vision.colours import BASIC_COLOURS, ColourMap
from vlparse_core.vision.regions import Regions, rounded_boxes

Embed = Callable[[str], Float[np.ndarray, "feature"]]
_COLOURED = ("object", "shirt", "car", "animal")  # A colour's vector is its mean over these nouns.
COLOUR_QUERIES = tuple(f"a {colour} {noun}" for colour in BASIC_COLOURS for noun in _COLOURED)
_COLOUR_SHARPNESS, _LEAST_VOTE = 4.0, 0.07  # In a close-up, the detector may vote against a colour that fills it.
_BY_PIXELS, _LEAST_PIXELS, _USUAL_PIXELS = 0.55, 0.005, 0.15  # The weight of a colour's log share of a box's pixels.
# The detector hardly knows these nouns, and finds them by their commonest kinds.
_ANIMALS = ("dog", "cat", "horse", "cow", "sheep", "bird", "elephant", "giraffe", "zebra", "bear")
_KINDS = dict.fromkeys(("animal", "creature", "pet"), _ANIMALS) | {
    "vehicle": ("car", "truck", "bus", "motorcycle", "train"),
    "fruit": ("apple", "banana", "orange"),
    "vegetable": ("broccoli", "carrot"),
    "furniture": ("chair", "table", "couch", "bed"),
    "utensil": ("fork", "spoon", "knife"),
    "appliance": ("oven", "refrigerator", "microwave"),
    "outfit": ("shirt", "dress", "jacket"),
}
_PLAIN_PEOPLE = frozenset({"person", "man", "woman", "boy", "girl", "child", "baby", "lady", "kid"})
_PATCHES_A_THING, _MOST_PATCHES = 12, 150
# The log odds that a thing is there, by the cues of its best box.
_BY_CUE, _BIAS = np.array([0.9, 10.0, 0.27], np.float32), -0.95
# The detector answers more faintly to nouns of which it was taught few boxes, whether or not they are there.
_PERSON_BIAS, _BODY_BIAS, _UNCOMMON_BIAS = 0.8, 2.1, 1.5


def query(thing: Thing, attribute: str = "") -> str:
    """The text that asks the detector for one member of a thing, with any attribute."""
    return " ".join(filter(None, ("a", attribute, thing.noun or "object")))


def noun_queries(thing: Thing) -> list[str]:
    """The texts that ask for the thing's noun: itself, its commonest kinds and, for a skier or a nurse, a person."""
    is_role = thing.kind == "person" and thing.noun.rpartition(" ")[2] not in _PLAIN_PEOPLE
    return [query(thing), *(f"a {kind}" for kind in (("person",) if is_role else _KINDS.get(thing.noun, ())))]


_Scoring = TypeVar("_Scoring", bound=Callable[..., Scores])


def _remembered(key: Callable[..., Hashable]) -> Callable[[_Scoring], _Scoring]:
    """Make a method of the table compute its scores once for each `key` of its arguments."""

    def decorate(method: _Scoring) -> _Scoring:
        @wraps(method)
        def remembering(table: "DetectionTable", *arguments: Any) -> Scores:
            if (scores := table.known.get(name := (method, key(*arguments)))) is None:
                scores = table.known[name] = method(table, *arguments)
            return scores

        return cast(_Scoring, remembering)

    return decorate


class DetectionTable:
    """The detector's scores of every box of a photo: its regions, and then its patches. Its captions share them."""

    def __init__(self, regions: Regions, embed: Embed) -> None:
        self.regions = regions.followed_by(regions.patches) if regions.patches else regions
        self.known: dict[Hashable, Scores] = {}
        self._embed, self._thumbnail = embed, (regions.patches or regions).thumbnail
        self._log_area = Geometry(self.regions.boxes, regions.size).log_area

    @_remembered(str)
    def logits(self, text: str) -> Scores:
        return self._of_vectors(self._embed(text))

    @_remembered(attrgetter("noun"))
    def of_noun(self, thing: Thing) -> Scores:
        """The logits of the thing's bare noun. For "something", they are those of whichever noun fits each box."""
        if not thing.noun:
            return self.regions.confidence
        own, *others = map(self.logits, noun_queries(thing))
        return (own + others[0]) / 2 if others and thing.kind == "person" else reduce(np.maximum, others, own)

    def of_phrase(self, thing: Thing) -> Scores:
        return self.logits(thing.phrase) if thing.phrase and thing.noun not in _KINDS else self.of_noun(thing)

    @_remembered(lambda colours, allowed: (tuple(colours), frozenset((*colours, *allowed))))
    def of_colours(self, colours: Sequence[str], allowed: Sequence[str]) -> Scores:
        """The log score of each box for having the `colours`, by their share of its pixels and of the detector's vote.

        Colours that are `allowed` too do not count against them.
        """
        named = [BASIC_COLOURS.index(colour) for colour in colours]
        against = [place for place, colour in enumerate(BASIC_COLOURS) if colour not in (*colours, *allowed)]
        own, others = self._colour_weights[named].sum(0), self._colour_weights[against].sum(0)
        pixels = self._pixel_shares[named].sum(0)
        return np.log(own / (own + others) + _LEAST_VOTE) + _BY_PIXELS * np.log(pixels + _LEAST_PIXELS)

    @_remembered(attrgetter("noun", "phrase", "is_plural", "colours"))
    def scores(self, thing: Thing) -> Scores:
        """The log score of each box for a thing, from the detector alone."""
        scores = 1.5 * self.of_phrase(thing) + 0.5 * self.of_noun(thing)
        scores = scores + (0.1 if thing.is_plural else 0.5) * self._log_area
        return scores + self.of_colours(thing.colours, ()) if thing.colours else scores

    @_remembered(attrgetter("noun", "phrase"))
    def chances(self, thing: Thing) -> Scores:
        """The probability that the thing is in the photo, if each box were the best that the detector had for it."""
        return expit(_BY_CUE @ self.cues(thing) + _bias(thing))

    def cues(self, thing: Thing) -> Float[np.ndarray, "cue box"]:
        """What each box says of the thing's being there: its logit, its cosine and its log share of the photo."""
        logits = np.maximum(self.of_noun(thing), self.of_phrase(thing))
        return np.array([logits, logits / np.maximum(self.regions.scale, 1e-6) - self.regions.shift, self._log_area])

    @cached_property
    def _colour_weights(self) -> Float[np.ndarray, "colour box"]:
        vectors = np.array(list(map(self._embed, COLOUR_QUERIES))).reshape(len(BASIC_COLOURS), len(_COLOURED), -1)
        logits = _COLOUR_SHARPNESS * self._of_vectors(vectors.mean(1))
        return np.exp(np.maximum(logits - logits.max(0), -60))

    @cached_property
    def _pixel_shares(self) -> Float[np.ndarray, "colour box"]:
        if self._thumbnail is None:
            return np.full((len(BASIC_COLOURS), len(self.regions.boxes)), _USUAL_PIXELS)
        return ColourMap(self._thumbnail).shares(self.regions.boxes / np.tile(self.regions.size, 2))

    def _of_vectors(self, vectors: Float[np.ndarray, "*text feature"]) -> Float[np.ndarray, "*text box"]:
        return ((self.regions.features @ vectors.T).T + self.regions.shift) * self.regions.scale


class Detections:
    """The detector's scores of the `regions`, which are the boxes on offer and some `rows` of the photo's table."""

    def __init__(
        self, regions: Regions, embed: Embed | DetectionTable, rows: Int[np.ndarray, "box"] | None = None
    ) -> None:
        self.regions = regions
        self.table = embed if isinstance(embed, DetectionTable) else DetectionTable(regions, embed)
        self.rows = np.arange(len(regions.boxes)) if rows is None else rows
        self._everywhere: Detections | None = None
        if regions.patches:
            self._everywhere = Detections(
                regions.patches, self.table, np.arange(len(self.rows), len(self.table.regions.boxes))
            )

    @property
    def everywhere(self) -> "Detections":
        """The same for all of the detector's patches, where they are at hand."""
        return self._everywhere or self

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(self.regions.boxes, self.regions.size)

    @cached_property
    def proposals(self) -> tuple[Box, ...]:
        return self.regions.proposals

    def widened(self, things: Sequence[Thing]) -> "Detections":
        """These boxes, followed by each thing's best patches that are not among them."""
        if not (things and self.regions.patches):
            return self
        count = min(_PATCHES_A_THING, max(_MOST_PATCHES // len(things), 1))
        is_best = np.zeros(len(self.everywhere.rows), bool)
        for thing in things:
            is_best[_highest(self.everywhere.scores(thing), count)] = True
        new = self.everywhere.rows[is_best & self._is_further]
        wider = Detections(self.table.regions.chosen(rows := np.concatenate([self.rows, new])), self.table, rows)
        wider._everywhere = self.everywhere
        wider.proposals = self.proposals + rounded_boxes(wider.regions.boxes[len(self.rows) :])
        return wider

    def logits(self, text: str) -> Scores:
        return self.table.logits(text)[self.rows]

    def of_noun(self, thing: Thing) -> Scores:
        return self.table.of_noun(thing)[self.rows]

    def of_phrase(self, thing: Thing) -> Scores:
        return self.table.of_phrase(thing)[self.rows]

    def of_colours(self, colours: Sequence[str], allowed: Sequence[str] = ()) -> Scores:
        return self.table.of_colours(colours, allowed)[self.rows]

    def scores(self, thing: Thing) -> Scores:
        return self.table.scores(thing)[self.rows]

    def chances(self, thing: Thing) -> Scores:
        return self.table.chances(thing)[self.rows]

    def cues(self, thing: Thing) -> Float[np.ndarray, "cue box"]:
        return self.table.cues(thing)[:, self.rows]

    def presence(self, thing: Thing, taken: Sequence[Box] = ()) -> float:
        """The probability that the photo shows the thing's noun, other than in the boxes that are `taken`."""
        chances = self.everywhere.chances(thing)
        for box in taken:
            is_same = iou(box, self.everywhere.regions.boxes.T, np.maximum, np.minimum) >= SAME
            chances = np.where(is_same, chances.min(), chances)
        return float(chances.max())

    @cached_property
    def _is_further(self) -> np.ndarray:
        """Which patches have a box that is not among these."""
        own, patches = (
            np.ascontiguousarray(one.regions.boxes, np.float32).view("V16")[:, 0].tolist()
            for one in (self, self.everywhere)
        )
        known = set(own)
        return np.array([box not in known for box in patches])


def _highest(scores: Scores, count: int) -> Int[np.ndarray, "count"]:
    """The places of the `count` highest scores, in linear time. Of equal ones, the first count."""
    (places,) = (scores >= np.partition(scores, rest := max(len(scores) - count, 0))[rest]).nonzero()
    return places if len(places) <= count else places[np.argsort(-scores[places], kind="stable")[:count]]


def _bias(thing: Thing) -> float:
    if not COMMONLY_BOXED.isdisjoint((thing.noun, thing.noun.rpartition(" ")[2])):
        return _BIAS
    if thing.kind == "person":
        return _BIAS + _PERSON_BIAS
    return _BIAS + (_BODY_BIAS if thing.is_part or thing.is_garment else _UNCOMMON_BIAS)
