"""The phrase matcher's scores for one caption and one photo, in NumPy.

This is a second form of `PhraseMatcher.word_scores` and `pair_scores`, and a test holds the two equal. For so few
numbers, torch spends most of its time between operations. Nor may the two take turns for each caption: NumPy's idle
threads spin for a while, and torch's then wait for a core. The words' scores leave out the term that normalises them.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce

import numpy as np
from jaxtyping import Float, Int
from torch import nn

from vlparse_core.models.batch import ATTRIBUTE, OBJECT
from vlparse_core.models.config import DETECTOR
from vlparse_core.models.layers import Biaffine
from vlparse_core.models.matchers.matcher import LEAST_POSTERIOR, NOBODY
from vlparse_core.models.matchers.phrases import PhraseMatcher
from vlparse_core.models.matchers.relationships import (
    ATTRIBUTE_NODE,
    GEOMETRY_FEATURES,
    IOU,
    OBJECT_HALF,
    OBJECT_INSIDE,
    OBJECT_NODE,
    ROLES,
    SUBJECT_HALF,
    SUBJECT_INSIDE,
)
from vlparse_core.vision.regions import Regions

Nodes = Float[np.ndarray, "box role hidden"]
_NORMAL_TAIL = (0.5307027145, -0.7265760135, 0.7107068705, -0.142248368, 0.127414796)


class PhraseLayers:
    """The layers of a matcher that decodes jointly, as functions of arrays."""

    def __init__(self, matcher: PhraseMatcher) -> None:
        self.config, self._region = matcher.config, _perceptron(matcher.region)
        self.first_order = _biaffine(matcher.first_order)
        if (triple := matcher.triple) is not None:
            self.subject, self.object, self.geometry = map(_linear, (triple.subject, triple.object, triple.geometry))
            self.second_order = _biaffine(triple.second_order)

    def nodes(self, features: Float[np.ndarray, "box feature"]) -> Nodes:
        """The vectors of each region, for each role."""
        return self._region(features).reshape(len(features), len(ROLES), -1)


class PhotoNodes:
    """The nodes of one photo's boxes. Each is computed when a caption first needs it."""

    def __init__(self, layers: PhraseLayers, features: Float[np.ndarray, "box feature"]) -> None:
        self._layers, self._features = layers, features
        self._nodes = np.empty((len(features), len(ROLES), layers.config.hidden), np.float32)
        self._is_known = np.zeros(len(features), bool)

    def of(self, rows: Int[np.ndarray, "box"]) -> Nodes:
        if len(new := rows[~self._is_known[rows]]):
            self._nodes[new], self._is_known[new] = self._layers.nodes(self._features[new]), True
        return self._nodes[rows]


class PhraseScorer:
    """Scores a photo's boxes for a caption's words. `states` are the matcher's own vectors of the words."""

    def __init__(
        self,
        layers: PhraseLayers,
        types: Int[np.ndarray, "word"],
        vectors: Float[np.ndarray, "word feature"],
        states: Float[np.ndarray, "word three_hidden"],
        marginals: Float[np.ndarray, "child head"],
        regions: Regions,
        nodes: Nodes,
    ) -> None:
        self._layers, self._config, self._regions, self._nodes = layers, layers.config, regions, nodes
        self._types, self._vectors, self._marginals = types, vectors, marginals
        self._alone, self._as_object, self._as_other = states.reshape(len(states), 3, -1).swapaxes(0, 1)
        self._boxes = (regions.boxes.reshape(-1, 2, 2) / regions.size).astype(np.float32).reshape(-1, 4).T.copy()

    def word_scores(self) -> Float[np.ndarray, "word box"]:
        """The log score of each box for each object word. It is linear in the parts, so they are summed first."""
        config, regions, (objects,) = self._config, self._regions, (self._types == OBJECT).nonzero()
        scores = np.zeros((len(self._types), len(regions.boxes)), np.float32)
        if not len(objects):
            return scores
        joined = self._marginals[objects] + self._marginals.T[objects]
        row, other = ((joined >= LEAST_POSTERIOR) & (self._types > OBJECT)).nonzero()
        word = objects[row]
        half = np.where(word < other, SUBJECT_HALF, OBJECT_HALF)
        weights = np.zeros((len(objects), len(ROLES), len(row)), np.float32)
        role = np.where(self._types[other] == ATTRIBUTE, ATTRIBUTE_NODE, half)
        weights[row, role, np.arange(len(row))] = joined[row, other] if config.posterior_weighting else 1
        parts = weights @ self._layers.first_order(self._as_object[word], self._as_other[other])
        parts[:, OBJECT_NODE] = self._alone[objects]
        own = parts.reshape(len(objects), -1) @ self._nodes.reshape(len(self._nodes), -1).T
        own *= config.learned_weight / config.hidden / (1 + weights.sum((1, 2)))[:, None]
        if config.box_prior:
            left, top, right, bottom = self._boxes
            log_area = np.log(np.minimum(np.maximum((right - left) * (bottom - top), 1e-4), 1))
            own += config.confidence_weight * regions.confidence + config.area_weight * log_area
        if config.vectors == DETECTOR:
            own += (self._vectors[objects] @ regions.features.T + regions.shift) * regions.scale
        scores[objects] = own
        return scores

    def pair_scores(self, triples: Sequence[Sequence[int]]) -> Float[np.ndarray, "triple subject object"]:
        """The log score of each pair of boxes for triples of words' positions, apart from the two nouns' own."""
        config, layers, geometry, count = self._config, self._layers, self._geometry, len(self._nodes)
        if config.second_order:
            ends = np.array(triples, int).reshape(-1, 3).T
            subject, target = self._as_object[ends[::2]] * (ends[::2] != NOBODY)[..., None]
            vector = layers.second_order(layers.subject(subject), self._as_other[ends[1]], layers.object(target))
            weights = config.pair_weight * layers.geometry(np.tanh(vector))
            scores = (weights @ geometry.reshape(GEOMETRY_FEATURES, -1)).reshape(-1, count, count)
            vector *= config.pair_weight / config.hidden
            scores += (vector @ self._nodes[:, SUBJECT_HALF].T)[:, :, None]
            scores += (vector @ self._nodes[:, OBJECT_HALF].T)[:, None]
        else:
            scores = np.zeros((len(triples), count, count), np.float32)
        if config.box_prior:
            overlap = np.maximum(geometry[OBJECT_INSIDE], geometry[SUBJECT_INSIDE])
            scores += config.overlap_weight * overlap - config.same_penalty * geometry[IOU]
        return scores

    @cached_property
    def _geometry(self) -> Float[np.ndarray, "feature subject object"]:
        """The features of `pair_geometry`, for every pair of boxes."""
        low, high = self._boxes[:2], self._boxes[2:]
        size, middle = np.maximum(high - low, 1e-3), low + high
        area = size[0] * size[1]
        table = np.empty((GEOMETRY_FEATURES, len(area), len(area)), np.float32)
        inside, covering, iou, gap, across, down, far_down, down_inside, larger, unlike = table
        shared = np.minimum(high[:, :, None], high[:, None]) - np.maximum(low[:, :, None], low[:, None])
        within = np.maximum(shared, 0)
        overlap = within[0] * within[1]
        np.divide(overlap, area, out=inside)
        covering[:] = inside.T
        total = area[:, None] + area
        np.divide(overlap, total - overlap, out=iou)
        (within - shared).sum(0, out=gap)
        np.tanh((middle[:, None] - middle[:, :, None]) / (size[:, :, None] + size[:, None]), out=table[4:6])
        np.abs(across, out=across)
        np.abs(down, out=far_down)
        np.multiply(down, inside, out=down_inside)
        np.divide(area - area[:, None], total, out=larger)  # tanh(log(a / b) / 2) = (a - b) / (a + b)
        np.abs(larger, out=unlike)
        return table


def _linear(layer: nn.Linear) -> Callable[[np.ndarray], np.ndarray]:
    weight, bias = layer.weight.numpy(force=True).T, 0 if layer.bias is None else layer.bias.numpy(force=True)
    return lambda inputs: inputs @ weight + bias


def _perceptron(layers: nn.Module) -> Callable[[np.ndarray], np.ndarray]:
    (norm,) = (layer for layer in layers.children() if isinstance(layer, nn.LayerNorm))
    first, second = (_linear(layer) for layer in layers.children() if isinstance(layer, nn.Linear))
    scale, shift = norm.weight.numpy(force=True), norm.bias.numpy(force=True)

    def outputs(inputs: np.ndarray) -> np.ndarray:
        centred = inputs - inputs.mean(-1, keepdims=True)
        return second(gelu(first(centred / np.sqrt(centred.var(-1, keepdims=True) + norm.eps) * scale + shift)))

    return outputs


def gelu(inputs: np.ndarray) -> np.ndarray:
    """GELU to float32's precision, by Abramowitz and Stegun's formula 7.1.26. SciPy's `erf` is slow to import."""
    size = np.abs(inputs)
    step = 1 / (1 + 0.2316419 * size)
    series = reduce(lambda total, weight: (total + weight) * step, _NORMAL_TAIL, np.zeros_like(step))
    return np.maximum(inputs, 0) - size * series * np.exp(-size * size / 2)


def _biaffine(layer: Biaffine) -> Callable[..., np.ndarray]:
    bilinear, linear = _linear(layer.bilinear), _linear(layer.linear)
    return lambda *vectors: bilinear(reduce(np.multiply, vectors)) + linear(reduce(np.add, vectors))
