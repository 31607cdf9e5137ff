"""What makes parsing fast: second forms that equal the first, work that is done once, and imports that are spared."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import scipy.special
import torch

from benchmarks.generated_corpus import RandomPatches, generate
from vlparse_core import Parser
from vlparse_core.device import without_kernels
from vlparse_core.inference import attachments, decoding
from vlparse_core.inference.batch import parse_source
from vlparse_core.inference.features import FeatureProvider
from vlparse_core.inference.logistic import expit
from vlparse_core.inference.phrase_scores import PhraseLayers, PhraseScorer, gelu
from vlparse_core.inference.source import Source
from vlparse_core.models.matchers.matcher import NOBODY
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.syntax.tagger import Tagger

TEXT = "A tall man in a red hat feeds two dogs on the grass. They sit near him."


def seeing(model, cpu):
    return Parser(model, FeatureProvider(detector := RandomPatches(), detector), cpu, {})


@pytest.mark.parametrize(
    "changes",
    [{}, {"second_order": False, "posterior_weighting": False}, {"box_prior": False}, {"vectors": "owner/model"}],
    ids=str,
)
def test_the_phrase_scorer_gives_the_matchers_own_scores(parser, cpu, monkeypatch, changes):
    torch.manual_seed(0)
    model = VLGAE(replace(parser.config, **changes), ["a"], parser._model.extractor, 512)
    for weight in model.matcher.parameters():
        torch.nn.init.normal_(weight, 0, 0.1)
    own = seeing(model, cpu)
    fast = own.posteriors("sample:cat", TEXT).decoded.box_scores.scorer
    monkeypatch.setattr(decoding, "PhraseMatcher", None)
    slow = own.posteriors("sample:cat", TEXT).decoded.box_scores.scorer
    assert (isinstance(fast, PhraseScorer), isinstance(slow, PhraseScorer)) == (True, False)
    ours, theirs = (scores - scores[:, :1] for scores in (fast.word_scores(), slow.word_scores()))
    np.testing.assert_allclose(ours, theirs, atol=2e-5)
    triples = [(2, 3, 6), (2, 7, 9), (9, 15, 2), (NOBODY, 10, NOBODY)]
    np.testing.assert_allclose(fast.pair_scores(triples), slow.pair_scores(triples), atol=2e-5)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    pairs, cache = generate(tmp_path_factory.mktemp("generated"), photos=8, patches=True)
    return Source([replace(pair, tags=None) for pair in pairs[::2] + pairs[1::2]], None, cache.folder)


def test_a_caption_is_tagged_once_and_a_photos_captions_share_its_nodes(parser, cpu, source, monkeypatch):
    tagged, nodes, tag_all = [], [], Tagger.tag_all
    monkeypatch.setattr(Tagger, "tag_all", lambda self, every: tagged.extend(every) or tag_all(self, every))
    compute = PhraseLayers.nodes
    monkeypatch.setattr(PhraseLayers, "nodes", lambda self, rows: nodes.append(len(rows)) or compute(self, rows))
    parses = list(parse_source(seeing(parser._model, cpu), source, score=False))
    assert len(tagged) == len(parses) == 40
    assert 0 < sum(nodes) <= len({(parse.image, box) for parse in parses for box in parse.proposals}) + 8 * 50


def test_trees_that_are_not_read_for_want_of_a_rival_subject_would_change_nothing(parser, cpu, source, monkeypatch):
    own, asked, has_rival = seeing(parser._model, cpu), [], attachments._Graph.has_rival_subject
    spared = list(parse_source(own, source, score=False))
    monkeypatch.setattr(attachments._Graph, "has_rival_subject", lambda *given: asked.append(has_rival(*given)) or True)
    assert spared == list(parse_source(own, source, score=False))
    assert set(asked) == {True, False}


def test_the_logistic_function_is_scipys_and_never_overflows():
    logits = np.float32([-1e4, -30, -1, 0, 2, 1e4])
    with np.errstate(over="raise"):
        np.testing.assert_allclose(expit(logits), scipy.special.expit(logits), rtol=1e-6, atol=1e-30)


def test_gelu_is_torchs():
    inputs = torch.cat([torch.linspace(-8, 8, 1001), torch.tensor([-1e4, 1e4])])
    outputs = gelu(inputs.numpy())
    assert outputs.dtype == np.float32
    np.testing.assert_allclose(outputs, torch.nn.functional.gelu(inputs.double()), atol=1e-6)


def test_a_parse_is_the_same_without_the_kernels(parser):
    with without_kernels():
        plain = parser.parse(None, TEXT)
    usual = parser.parse(None, TEXT)
    assert (plain.tags, plain.heads) == (usual.tags, usual.heads)
    np.testing.assert_allclose(plain.head_posteriors, usual.head_posteriors, atol=1e-6)


def test_one_parse_at_the_command_line_imports_no_slow_library_but_torch(detector):
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import vlparse_core.__main__"
    command = [sys.executable, "-c", code, "parse", "sample:cat", "A brown cat with green eyes", "--no-score"]
    line, modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert json.loads(line)["scene_graph"][1]["support"] > 0.5
    assert not {"transformers", "torchvision", "numba", "scipy", "pandas", "sympy"} & set(modules.split())
