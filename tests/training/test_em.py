import csv
from collections import Counter
from itertools import pairwise

import pytest

from vlparse_core.models.checkpoint import load_checkpoint
from vlparse_core.models.symbols import SYMBOLS
from vlparse_core.structure import Pair
from vlparse_core.training.recipe import PRESETS
from vlparse_core.training.trainer import train_vlgae


@pytest.fixture
def train(tmp_path, cpu):
    def run(sentences, **settings):
        pairs = [Pair(tokens=tuple(tags.split()), tags=tuple(tags.split())) for tags in sentences]
        train_vlgae(pairs, PRESETS["dmv"].changed(start="uniform", **settings), None, None, tmp_path / "dmv", cpu)
        return tmp_path / "dmv"

    return run


def test_one_step_gives_the_expected_counts(train):
    """From a uniform start, the two trees of two words are equally likely."""
    roots = load_checkpoint(train(["DT NN", "DT NN", "VB"], epochs=1)).decoder.root.exp()
    found = Counter(dict(zip(SYMBOLS, roots.tolist(), strict=True)))
    assert dict(found.most_common(3)) == pytest.approx({"DT": 1 / 3, "NN": 1 / 3, "VB": 1 / 3}, abs=1e-3)


def test_no_step_lowers_the_likelihood(train):
    folder = train(["DT NN VBZ", "DT JJ NN VBZ IN DT NN", "NNS VBP NNS", "DT NN IN NNS"], epochs=12)
    losses = [float(row["grammar"]) for row in csv.DictReader((folder / "curves.csv").read_text().splitlines())]
    assert all(later <= earlier + 1e-3 for earlier, later in pairwise(losses))
    assert losses[-1] < losses[0] / 2
