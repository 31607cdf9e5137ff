"""What an open-vocabulary detector sees of a caption's things in one photo: where each may be, and whether it is there.

Unlike a matcher's scores, its logits are not normalised within a photo, so they can say that a thing is absent.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from jaxtyping import Float
from scipy.special import expit

from vlparse_core.graphs.lexicon import COMMONLY_BOXED
from vlparse_core.graphs.things import BASIC_COLOURS, Thing
from vlparse_core.inference.geometry import Geometry, Scores
from vlparse_core.vision.regions import REGION_FIELDS, Regions

Embed = Callable[[str], Float[np.ndarray, "feature"]]
_COLOURED = ("object", "shirt", "car", "animal")  # A colour's vector is its mean over these nouns.
COLOUR_QUERIES = tuple(f"a {colour} {noun}" for colour in BASIC_COLOURS for noun in _COLOURED)
_COLOUR_SHARPNESS = 4.0
_PATCHES_A_THING, _MOST_PATCHES = 12, 150
# The log odds that a thing is there, by its best box: the noun's logit, its cosine, and the log share of the photo.
_BY_LOGIT, _BY_COSINE, _BY_AREA, _BIAS = 0.9, 10.0, 0.27, -0.95
# The detector answers more faintly to nouns of which it was taught few boxes, whether or not they are there.
_PERSON_BIAS, _BODY_BIAS, _UNCOMMON_BIAS = 0.8, 2.4, 1.5


def query(thing: Thing, attribute: str = "") -> str:
    """The text that asks the detector for one member of a thing, with any attribute."""
    return " ".join(filter(None, ("a", attribute, thing.noun or "object")))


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
        return self.logits(query(thing)) if thing.noun else self.regions.confidence

    def of_phrase(self, thing: Thing) -> Scores:
        return self.logits(thing.phrase) if thing.phrase else self.of_noun(thing)

    def of_colours(self, colours: Sequence[str], allowed: Sequence[str] = ()) -> Scores:
        """The log probability that each box has one of the `colours`, and not another that is not `allowed` too."""
        weights = dict(zip(BASIC_COLOURS, self._colour_weights, strict=True))
        own = sum(weights[colour] for colour in colours)
        others = sum(weights[colour] for colour in BASIC_COLOURS if colour not in (*colours, *allowed))
        return np.log(own / (own + others))

    def scores(self, thing: Thing) -> Scores:
        """The log score of each box for a thing, from the detector alone."""
        scores = 1.5 * self.of_phrase(thing) + 0.5 * self.of_noun(thing)
        scores = scores + (0.1 if thing.is_plural else 0.5) * self.geometry.log_area
        return scores + self.of_colours(thing.colours) if thing.colours else scores

    def chances(self, thing: Thing) -> Scores:
        """The probability that the thing is in the photo, if each box were the best that the detector had for it."""
        logits = np.maximum(self.of_noun(thing), self.of_phrase(thing))
        cosines = logits / self.regions.scale.clip(1e-6) - self.regions.shift
        return expit(_BY_LOGIT * logits + _BY_COSINE * cosines + _BY_AREA * self.geometry.log_area + _bias(thing))

    def presence(self, thing: Thing) -> float:
        """The probability that the photo shows the thing's noun."""
        return float(self.everywhere.chances(thing).max())

    @cached_property
    def _colour_weights(self) -> Float[np.ndarray, "colour box"]:
        vectors = np.array(list(map(self._embed, COLOUR_QUERIES))).reshape(len(BASIC_COLOURS), len(_COLOURED), -1)
        logits = _COLOUR_SHARPNESS * self._of_vectors(vectors.mean(1)).astype(np.float64)
        return np.exp((logits - logits.max(0)).clip(-60))

    def _of_vectors(self, vectors: Float[np.ndarray, "*text feature"]) -> Float[np.ndarray, "*text box"]:
        return (vectors @ self.regions.features.T + self.regions.shift) * self.regions.scale


def _bias(thing: Thing) -> float:
    if not COMMONLY_BOXED.isdisjoint((thing.noun, thing.noun.rpartition(" ")[2])):
        return _BIAS
    if thing.kind == "person":
        return _BIAS + _PERSON_BIAS
    return _BIAS + (_BODY_BIAS if thing.is_garment or thing.is_part else _UNCOMMON_BIAS)
