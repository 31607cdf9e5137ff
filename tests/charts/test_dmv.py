"""One contract for every back end, against enumeration of all trees. With no GPU, Triton's kernel is interpreted."""

from importlib.util import find_spec
from math import comb, inf, log

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.charts.enumeration import all_trees, random_scores, tree_score
from vlparse_core import VlparseError
from vlparse_core.charts import DMVDistribution


@pytest.fixture(scope="module", params=["reference", "numba", "triton", "auto"])
def backend(request):
    if request.param == "triton" and not find_spec("triton"):
        pytest.skip("Triton is not installed")
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        yield request.param


@settings(max_examples=15)
@given(
    lengths=st.lists(st.integers(1, 5), min_size=1, max_size=3),
    seed=st.integers(0, 10_000),
    scale=st.sampled_from([1.0, 100.0, 1000.0]),
    forbid=st.booleans(),
)
@pytest.mark.slow
def test_agrees_with_enumeration(backend, lengths, seed, scale, forbid):
    scores = random_scores(len(lengths), 5, seed, scale)
    if forbid:
        scores[1][:, 0, 1] = scores[1][:, 3, 1:3] = -inf
    scores = [score.requires_grad_() for score in scores]
    trees = DMVDistribution(*scores, torch.tensor(lengths), backend=backend)

    totals = []
    for row, length in enumerate(lengths):
        each = torch.stack([tree_score(heads, *(score[row] for score in scores)) for heads in all_trees(length)])
        totals.append(each.logsumexp(0))
        marginals = torch.zeros(5, 6, dtype=torch.float64)
        for heads, chance in zip(all_trees(length), each.detach().softmax(0), strict=True):
            marginals[range(length), heads] += chance
        torch.testing.assert_close(trees.marginals[row], marginals)
        assert trees.argmax[row].tolist() == [*all_trees(length)[each.argmax()], *[0] * (5 - length)]

    weights = torch.arange(1.0, len(lengths) + 1, dtype=torch.float64)
    torch.testing.assert_close(trees.log_partition, torch.stack(totals))
    torch.testing.assert_close(
        torch.autograd.grad(trees.log_partition @ weights, scores),
        torch.autograd.grad(torch.stack(totals) @ weights, scores, materialize_grads=True),
    )


@pytest.mark.parametrize("length", [1, 2, 9, 200])
@pytest.mark.slow
def test_zero_scores_count_the_projective_trees(backend, length):
    trees = DMVDistribution(*random_scores(2, length, 0, scale=0), torch.tensor([length, 1]), backend)
    assert trees.log_partition.tolist() == pytest.approx([log(comb(3 * length - 2, length - 1) / length), 0])
    torch.testing.assert_close(trees.marginals[0].sum(-1), torch.ones(length, dtype=torch.float64))


@pytest.mark.slow
def test_a_long_planted_tree_is_the_best(backend):
    heads = [word + 1 if word % 2 else word - 2 for word in range(1, 71)]  # A chain of pairs.
    root, attach, decision = (score.float() for score in random_scores(1, 70, 0))
    root[0, 1] += 1000
    for child, head in enumerate(heads):
        attach[0, head - 1, child] += 1000 * (head > 0)
    assert DMVDistribution(root, attach, decision, torch.tensor([70]), backend).argmax[0].tolist() == heads


@pytest.mark.parametrize("cost", [600, 700, 730, 745, 1000])
def test_trees_far_below_the_best_scores_are_still_exact(backend, cost):
    """Each word would like the other as its head, which no tree allows. e to the -745 is float64's last number."""
    root, attach, decision = random_scores(2, 2, 0, scale=0)
    root[0] = torch.tensor([-cost, -cost - log(3)], dtype=torch.float64)
    trees = DMVDistribution(root, attach, decision, torch.tensor([2, 2]), backend)
    assert trees.log_partition.tolist() == pytest.approx([log(4 / 3) - cost, log(2)], abs=1e-9)
    assert trees.marginals[0, :, 0].tolist() == pytest.approx([0.75, 0.25])


def test_float32_scores_of_a_thousand_lose_nothing(backend):
    """The shift adds 1000 to every tree for each word, and changes no posterior."""
    root, attach, decision = (score.mul(8).round().float() / 8 for score in random_scores(2, 12, 5))
    plain = DMVDistribution(root.double(), attach, decision, torch.tensor([12, 2]), "reference")
    shifted = DMVDistribution(root + 1000, attach + 1000, decision, torch.tensor([12, 2]), backend)
    torch.testing.assert_close(shifted.marginals, plain.marginals.float())


def test_ties_still_give_a_tree(backend):
    trees = DMVDistribution(*random_scores(1, 5, 0, scale=0), torch.tensor([5]), backend)
    assert tuple(trees.argmax[0].tolist()) in all_trees(5)


def test_padding_is_ignored(backend):
    root, attach, decision = random_scores(2, 5, 1)
    short = DMVDistribution(root[:1, :3], attach[:1, :3, :3], decision[:1, :3], torch.tensor([3]), backend)
    expected = short.log_partition
    root[0, 3:] = attach[0, 3:] = attach[0, :, 3:] = decision[0, 3:] = torch.nan
    padded = DMVDistribution(root, attach, decision, torch.tensor([3, 5]), backend)
    torch.testing.assert_close(padded.log_partition[:1], expected)
    assert padded.marginals.sum((1, 2)).tolist() == pytest.approx([3, 5])


def test_a_sentence_with_no_tree_spoils_no_other(backend):
    root, attach, decision = random_scores(2, 3, 2)
    root[0] = -inf
    trees = DMVDistribution(root, attach, decision, torch.tensor([3, 3]), backend)
    assert trees.log_partition[0] == -inf
    assert trees.marginals.sum((1, 2)).tolist() == pytest.approx([0, 3])


@pytest.mark.parametrize(("mode", "dtype"), [(torch.no_grad, torch.half), (torch.inference_mode, torch.bfloat16)])
def test_half_precision_without_gradients(backend, mode, dtype):
    scores = [score.to(dtype) for score in random_scores(1, 4, 3)]
    each = torch.stack([tree_score(heads, *(score[0].double() for score in scores)) for heads in all_trees(4)])
    with mode():
        trees = DMVDistribution(*(score.clone() for score in scores), torch.tensor([4]), backend)
        torch.testing.assert_close(trees.log_partition[0], each.logsumexp(0).float())
        torch.testing.assert_close(trees.marginals.sum(-1), torch.ones(1, 4))


def test_half_precision_gradients_count_one_head_a_word(backend):
    root, attach, decision = (score.half().requires_grad_() for score in random_scores(1, 4, 3))
    DMVDistribution(root, attach, decision, torch.tensor([4]), backend).log_partition.sum().backward()
    torch.testing.assert_close(root.grad + attach.grad.sum((1, 3)), torch.ones_like(root))


@pytest.mark.parametrize(("lengths", "message"), [([0], "from 1 to 3"), ([4], "from 1 to 3"), ([3, 3], "shapes")])
def test_lengths_that_do_not_fit_are_refused(backend, lengths, message):
    with pytest.raises(VlparseError, match=message):
        DMVDistribution(*random_scores(1, 3, 0), torch.tensor(lengths).cpu(), backend)
