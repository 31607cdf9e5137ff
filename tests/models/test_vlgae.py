import numpy as np
import pytest
import torch

from vlparse_core.charts.dmv import arc_factored
from vlparse_core.models.batch import Captions, batch_captions, batch_photos
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.priors.tree_prior import TreePrior
from vlparse_core.models.symbols import SYMBOLS
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.syntax.node_types import type_caption

SHORT = type_caption(["dogs", "run", "fast"], ["NNS", "VBP", "RB"])
LONG = type_caption(["a", "dog", "on", "a", "mat"], ["DT", "NN", "IN", "DT", "NN"])


@pytest.fixture
def model(halves):
    torch.manual_seed(0)
    model = VLGAE(ModelConfig(), ["dog"], halves.record, 16).eval()
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    return model


def log_partition(model, captions, *photo):
    return model.trees(captions, None, *photo).log_partition


def test_the_decoder_gives_a_distribution_over_symbols_on_each_side(model):
    every = torch.arange(len(SYMBOLS))
    head = len(SYMBOLS)
    symbols = torch.cat([every, every[:1], every])[None]
    _, attach, decision = model.decoder(
        Captions(0 * symbols, symbols, *[None] * 5, symbols >= 0, None), torch.randn(1, 8)
    ).scores
    left, right = attach[0, head, :head].exp(), attach[0, head, head + 1 :].exp()
    torch.testing.assert_close(torch.stack([left.sum(0), right.sum(0)]), torch.ones(2, 2))
    assert not torch.allclose(left, right)
    torch.testing.assert_close(decision.exp().sum(-1), torch.ones(1, 2 * head + 1, 2, 2))


def test_a_caption_parses_alike_alone_and_in_a_batch(model, cpu):
    alone = log_partition(model, batch_captions([SHORT], model.vocabulary, ModelConfig(), cpu))
    batched = log_partition(model, batch_captions([SHORT, LONG], model.vocabulary, ModelConfig(), cpu))
    torch.testing.assert_close(batched[:1], alone)


def test_the_lexicalised_decoder_tells_two_heads_of_one_tag_apart(model, cpu):
    captions = batch_captions(
        [type_caption([noun, "runs"], ["NN", "VBZ"]) for noun in ("dog", "cat")], {"dog": 1}, ModelConfig(), cpu
    )
    dog, cat = model.decoder(captions, torch.zeros(2, 8)).scores.decision
    assert not torch.allclose(dog[0], cat[0])
    torch.testing.assert_close(dog[1], cat[1])


def test_the_photo_reaches_the_tree(model, halves, cpu):
    captions = batch_captions([LONG, LONG], model.vocabulary, ModelConfig(), cpu)
    photos = batch_photos([halves.regions(np.full((8, 8, 3), shade)) for shade in (0, 200)], cpu)
    first, second = log_partition(model, captions, photos, model.matcher.nodes(photos))
    assert abs(first - second) > 1e-3


def test_the_whole_photo_node_is_the_mean_of_the_objects(halves, cpu):
    pixels = np.zeros((8, 8, 3), int)
    pixels[:, 4:] = 32
    photos = batch_photos([halves.regions(pixels)], cpu)
    assert photos.features[0, :, :2].tolist() == [[0.5, 0.5], [1, 0], [0, 1]]
    assert photos.log_area[0].exp().tolist() == pytest.approx([1, 0.5, 0.5])


def test_the_tree_prior_favours_its_rules_and_can_be_switched_off(cpu):
    zeros = arc_factored(torch.zeros(1, 5, 6), torch.tensor([5]))
    attach = TreePrior(ModelConfig())(zeros, batch_captions([LONG], {}, ModelConfig(), cpu)).scores.attach[0, :, :, 0]
    # on → mat has the tag rule and the prepositions' context rule, less two words of length. mat → on has neither.
    assert [attach[2, 4].item(), attach[4, 2].item()] == pytest.approx([2 + 0.4 * 9 - 0.3, -0.3])
    plain = (
        VLGAE(ModelConfig(tree_prior=False), [], None, 0)
        .trees(batch_captions([LONG], {}, ModelConfig(), cpu))
        .scores.attach
    )
    assert plain.unique().tolist() == pytest.approx([-np.log(len(SYMBOLS))])
