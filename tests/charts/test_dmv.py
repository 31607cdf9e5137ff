"""One contract for every back end, against enumeration of all trees."""

from math import comb, inf, log

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.charts.enumeration import all_trees, random_scores, tree_score
from vlparse_core import VlparseError
from vlparse_core.charts import DMVDistribution

pytestmark = pytest.mark.parametrize("backend", ["reference", "numba", "auto"])


@given(
    lengths=st.lists(st.integers(1, 5), min_size=1, max_size=3),
    seed=st.integers(0, 10_000),
    scale=st.sampled_from([1.0, 1000.0]),
    forbid=st.booleans(),
)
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


@pytest.mark.parametrize("length", [1, 2, 9])
def test_zero_scores_count_the_projective_trees(backend, length):
    trees = DMVDistribution(*random_scores(1, length, 0, scale=0), torch.tensor([length]), backend)
    assert trees.log_partition.item() == pytest.approx(log(comb(3 * length - 2, length - 1) / length))


def test_ties_still_give_a_tree(backend):
    trees = DMVDistribution(*random_scores(1, 5, 0, scale=0), torch.tensor([5]), backend)
    assert tuple(trees.argmax[0].tolist()) in all_trees(5)


def test_padding_is_ignored(backend):
    root, attach, decision = random_scores(1, 5, 1)
    short = DMVDistribution(root[:, :3], attach[:, :3, :3], decision[:, :3], torch.tensor([3]), backend)
    expected = short.log_partition
    root[:, 3:] = attach[:, 3:] = attach[:, :, 3:] = decision[:, 3:] = torch.nan
    padded = DMVDistribution(root, attach, decision, torch.tensor([3]), backend)
    torch.testing.assert_close(padded.log_partition, expected)
    assert padded.marginals.sum().item() == pytest.approx(3)


def test_a_sentence_with_no_tree_spoils_no_other(backend):
    root, attach, decision = random_scores(2, 3, 2)
    root[0] = -inf
    trees = DMVDistribution(root, attach, decision, torch.tensor([3, 3]), backend)
    assert trees.log_partition[0] == -inf
    assert trees.marginals.sum((1, 2)).tolist() == pytest.approx([0, 3])


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_half_precision_without_gradients(backend, mode):
    with mode():
        trees = DMVDistribution(*(score.half() for score in random_scores(1, 4, 3)), torch.tensor([4]), backend)
        torch.testing.assert_close(trees.marginals.sum(-1), torch.ones(1, 4))


@pytest.mark.parametrize(("lengths", "message"), [([0], "from 1 to 3"), ([4], "from 1 to 3"), ([3, 3], "shapes")])
def test_lengths_that_do_not_fit_are_refused(backend, lengths, message):
    with pytest.raises(VlparseError, match=message):
        DMVDistribution(*random_scores(1, 3, 0), torch.tensor(lengths), backend)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu(backend):
    scores, lengths = random_scores(2, 5, 4), torch.tensor([5, 3])
    on_gpu = DMVDistribution(*(score.cuda() for score in scores), lengths.cuda(), backend)
    torch.testing.assert_close(on_gpu.marginals, DMVDistribution(*scores, lengths, backend).marginals.cuda())
