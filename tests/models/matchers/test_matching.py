"""The factorised matchers against plain forms that build every relationship node."""

from itertools import permutations, product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.dense import DenseMatcher
from vlparse_core.models.batch import ATTRIBUTE, OBJECT, RELATIONSHIP, Captions, Photos, batch_photos
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.matchers.matcher import MatchInputs, Triples, likely_triples
from vlparse_core.models.matchers.paper import best_node
from vlparse_core.models.matchers.phrases import PhraseMatcher
from vlparse_core.models.matchers.relationships import (
    ATTRIBUTE_NODE,
    IOU,
    OBJECT_HALF,
    OBJECT_INSIDE,
    OBJECT_NODE,
    SUBJECT_HALF,
    SUBJECT_INSIDE,
    pair_geometry,
)
from vlparse_core.vision.regions import Regions

TYPES = torch.tensor([[ATTRIBUTE, OBJECT, RELATIONSHIP, OBJECT]])  # red dog on grass
MARGINALS = torch.tensor([[[0, 0, 0.99, 0, 0.01], [0.7, 0, 0, 0.3, 0], [0.3, 0, 0.6, 0, 0.1], [0, 0, 0.2, 0.8, 0]]])


def regions(count, chance):
    corners = chance.uniform(0, 50, (count, 2))
    boxes = np.float32(np.hstack([corners, corners + chance.uniform(5, 50, (count, 2))]))
    features, confidence = np.float32(chance.normal(size=(count, 16))), np.float32(chance.normal(size=count))
    return Regions.without_text(np.float32([100, 100]), boxes, features, confidence)


@pytest.fixture
def matcher():
    torch.manual_seed(0)
    matcher = PhraseMatcher(ModelConfig(vectors="owner/model", learned_weight=1, pair_weight=1), 16, 16).eval()
    torch.nn.init.normal_(matcher.triple.geometry.weight, std=0.3)
    return matcher


@pytest.fixture
def inputs(matcher, cpu):
    photos = batch_photos([regions(count, np.random.default_rng(count)) for count in (7, 4)], cpu)
    return MatchInputs(
        Captions(None, None, TYPES, *[None] * 4, TYPES > 0, None),
        torch.randn(1, 4, 16),
        MARGINALS,
        photos,
        matcher.nodes(photos),
    )


@given(st.integers(0, 1000), st.lists(st.integers(1, 6), min_size=1, max_size=3))
def test_the_papers_best_node_is_the_dense_maximum(seed, counts):
    torch.manual_seed(seed)
    nodes, vectors = torch.randn(len(counts), 7, 4, 8), torch.randn(6, 8)
    types, mask = torch.tensor([OBJECT, ATTRIBUTE, RELATIONSHIP] * 2), torch.arange(7) <= torch.tensor(counts)[:, None]
    dense = torch.zeros(6, len(counts))
    for part, (photo, count) in product(range(6), enumerate(counts)):
        own = nodes[photo, 1 : count + 1]
        typed = {
            OBJECT: list(own[:, OBJECT_NODE]),
            ATTRIBUTE: list(own[:, ATTRIBUTE_NODE]),
            RELATIONSHIP: [one[SUBJECT_HALF] + other[OBJECT_HALF] for one, other in permutations(own, 2)],
        }[types[part].item()]
        dense[part, photo] = max(node @ vectors[part] / 8 for node in [*typed, nodes[photo, 0, OBJECT_NODE]])
    torch.testing.assert_close(best_node(vectors, types, nodes, mask), dense)


@torch.no_grad()
def test_a_triple_unpruned_meets_every_pair_of_regions_and_pruned_a_part_of_them(matcher, inputs):
    _, as_object, as_other = matcher.word(inputs.vectors)[0].chunk(3, -1)
    vector, weights = matcher.triple(as_object[1], as_other[2], as_object[3])
    dog, grass = matcher._region_scores(inputs, matcher.parts(inputs, matcher.word(inputs.vectors)), learned_weight=1)[
        :2
    ]
    dense = torch.zeros(2)
    for photo, (nodes, boxes, mask) in enumerate(
        zip(inputs.nodes, inputs.photos.boxes, inputs.photos.mask, strict=True)
    ):
        dense[photo] = torch.tensor(
            [
                (nodes[i, SUBJECT_HALF] + nodes[j, OBJECT_HALF]) @ vector / len(vector)
                + pair_geometry(boxes[i], boxes[j]) @ weights
                + dog[photo, i]
                + grass[photo, j]
                for i, j in product(range(mask.sum()), repeat=2)
            ]
        ).logsumexp(0)
    torch.testing.assert_close(matcher(inputs, kept=8).score[-1], dense)
    assert ((dense - 1.5 < (pruned := matcher(inputs).score[-1])) & (pruned < dense)).all()


def test_the_benchmarks_dense_matcher_gives_the_unpruned_scores(matcher, inputs):
    dense = DenseMatcher(matcher.config, 16, 16).eval()
    dense.load_state_dict(matcher.state_dict())
    torch.testing.assert_close(dense(inputs), matcher(inputs, kept=8))


def test_a_relationship_has_a_direction(matcher, inputs):
    first = inputs._replace(photos=Photos(*(column[:1] for column in inputs.photos)), nodes=inputs.nodes[:1])
    (scores,) = matcher.pair_scores(first, Triples(*torch.tensor([[0], [1], [2], [3]])))
    assert not torch.allclose(scores, scores.T, atol=0.01)


def test_parts_are_objects_and_their_likely_arcs(matcher, inputs):
    parts = matcher.parts(inputs, matcher.word(inputs.vectors))
    assert list(zip(parts.word.tolist(), parts.role.tolist(), parts.posterior.tolist(), strict=True)) == [
        (1, OBJECT_NODE, 1),
        (3, OBJECT_NODE, 1),
        (1, ATTRIBUTE_NODE, pytest.approx(0.99)),
        (1, SUBJECT_HALF, pytest.approx(0.9)),
        (3, OBJECT_HALF, pytest.approx(0.9)),
    ]


def test_a_triple_reaches_its_subject_through_a_verb():
    types = torch.tensor([[OBJECT, RELATIONSHIP, RELATIONSHIP, OBJECT]])  # dog sits on grass
    marginals = torch.tensor([[[0, 0, 1, 0, 0], [1, 0, 0, 0, 0], [0.2, 0, 0.8, 0, 0], [0.5, 0, 0, 0.5, 0]]])
    triples, posterior = likely_triples(types, marginals)
    assert (torch.stack(triples).T.tolist(), posterior.tolist()) == ([[0, 0, 2, 3]], [pytest.approx(0.8 * 0.5)])


def test_geometry_of_a_box_inside_another():
    lie = pair_geometry(torch.tensor([0, 0, 1, 1.0]), torch.tensor([0, 0, 0.5, 0.5]))
    assert lie[[OBJECT_INSIDE, SUBJECT_INSIDE, IOU]].tolist() == [1, 0.25, 0.25]
