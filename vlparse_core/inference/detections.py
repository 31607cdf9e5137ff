"""What an open-vocabulary detector sees of a caption's things in one photo: where each may be, and whether it is there.

Unlike a matcher's scores, its logits are not normalised within a photo, so they can say that a thing is absent.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from jaxtyping import Float
from scipy.special import expit

from vlparse_core.graphs.lexicon import COMMONLY_BOXED
from vlparse_core.graphs.things import Thing
from vlparse_core.inference.geometry import SAME, Geometry, Scores
from vlparse_core.structure.box import Box, iou
from vlparse_core.vision.colours import BASIC_COLOURS, ColourMap
from vlparse_core.vision.regions import REGION_FIELDS, Regions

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


class Detections:
    """The logits of texts for the `regions`, which are the boxes on offer."""

    def __init__(self, regions: Regions, embed: Embed) -> None:
        self.regions, self._embed = regions, embed
        self.geometry = Geometry(regions.boxes, regions.size)
        self._logits: dict[str, Scores] = {}

    @cached_property
    def everywhere(self) -> "Detections":
        """The same for all of the detector's patches, where they are at hand."""
        return Detections(self.regions.patches, self._embed) if self.regions.patches else self

    def widened(self, things: Sequence[Thing]) -> "Detections":
        """These boxes, followed by each thing's best patches that are not among them."""
        if not (things and (patches := self.regions.patches)):
            return self
        count, known = min(_PATCHES_A_THING, max(_MOST_PATCHES // len(things), 1)), set(map(bytes, self.regions.boxes))
        best = (np.argsort(-self.everywhere.scores(thing), kind="stable")[:count].tolist() for thing in things)
        new = [one for one in sorted({one for own in best for one in own}) if bytes(patches.boxes[one]) not in known]
        further = Regions(patches.size, *(getattr(patches, name)[new] for name in REGION_FIELDS))
        wider = Detections(self.regions.followed_by(further), self._embed)
        wider.everywhere = self.everywhere
        return wider

    def logits(self, text: str) -> Scores:
        if text not in self._logits:
            self._logits[text] = self._of_vectors(self._embed(text))
        return self._logits[text]

    def of_noun(self, thing: Thing) -> Scores:
        """The logits of the thing's bare noun. For "something", they are those of whichever noun fits each box."""
        if not thing.noun:
            return self.regions.confidence
        own, *others = map(self.logits, noun_queries(thing))
        return (own + others[0]) / 2 if others and thing.kind == "person" else np.max([own, *others], 0)

    def of_phrase(self, thing: Thing) -> Scores:
        return self.logits(thing.phrase) if thing.phrase and thing.noun not in _KINDS else self.of_noun(thing)

    def of_colours(self, colours: Sequence[str], allowed: Sequence[str] = ()) -> Scores:
        """The log score of each box for having the `colours`, by their share of its pixels and of the detector's vote.

        Colours that are `allowed` too do not count against them.
        """
        weights = dict(zip(BASIC_COLOURS, self._colour_weights, strict=True))
        own = sum(weights[colour] for colour in colours)
        others = sum(weights[colour] for colour in BASIC_COLOURS if colour not in (*colours, *allowed))
        pixels = sum(self._pixel_shares[BASIC_COLOURS.index(colour)] for colour in colours)
        return np.log(own / (own + others) + _LEAST_VOTE) + _BY_PIXELS * np.log(pixels + _LEAST_PIXELS)

    def scores(self, thing: Thing) -> Scores:
        """The log score of each box for a thing, from the detector alone."""
        scores = 1.5 * self.of_phrase(thing) + 0.5 * self.of_noun(thing)
        scores = scores + (0.1 if thing.is_plural else 0.5) * self.geometry.log_area
        return scores + self.of_colours(thing.colours) if thing.colours else scores

    def chances(self, thing: Thing) -> Scores:
        """The probability that the thing is in the photo, if each box were the best that the detector had for it."""
        return expit(_BY_CUE @ self.cues(thing) + _bias(thing))

    def cues(self, thing: Thing) -> Float[np.ndarray, "cue box"]:
        """What each box says of the thing's being there: its logit, its cosine and its log share of the photo."""
        logits = np.maximum(self.of_noun(thing), self.of_phrase(thing))
        return np.stack([logits, logits / self.regions.scale.clip(1e-6) - self.regions.shift, self.geometry.log_area])

    def presence(self, thing: Thing, taken: Sequence[Box] = ()) -> float:
        """The probability that the photo shows the thing's noun, other than in the boxes that are `taken`."""
        chances = self.everywhere.chances(thing)
        for box in taken:
            is_same = iou(box, self.everywhere.regions.boxes.T, np.maximum, np.minimum) >= SAME
            chances = np.where(is_same, chances.min(), chances)
        return float(chances.max())

    @cached_property
    def _colour_weights(self) -> Float[np.ndarray, "colour box"]:
        vectors = np.array(list(map(self._embed, COLOUR_QUERIES))).reshape(len(BASIC_COLOURS), len(_COLOURED), -1)
        logits = _COLOUR_SHARPNESS * self._of_vectors(vectors.mean(1)).astype(np.float64)
        return np.exp((logits - logits.max(0)).clip(-60))

    @cached_property
    def _pixel_shares(self) -> Float[np.ndarray, "colour box"]:
        if (colours := self.everywhere._colour_map) is None:
            return np.full((len(BASIC_COLOURS), len(self.regions.boxes)), _USUAL_PIXELS)
        return colours.shares(self.regions.boxes / np.tile(self.regions.size, 2))

    @cached_property
    def _colour_map(self) -> ColourMap | None:
        return None if self.regions.thumbnail is None else ColourMap(self.regions.thumbnail)

    def _of_vectors(self, vectors: Float[np.ndarray, "*text feature"]) -> Float[np.ndarray, "*text box"]:
        return (vectors @ self.regions.features.T + self.regions.shift) * self.regions.scale


def _bias(thing: Thing) -> float:
    if not COMMONLY_BOXED.isdisjoint((thing.noun, thing.noun.rpartition(" ")[2])):
        return _BIAS
    if thing.kind == "person":
        return _BIAS + _PERSON_BIAS
    return _BIAS + (_BODY_BIAS if thing.is_part or thing.is_garment else _UNCOMMON_BIAS)
