"""Many pairs at once, from generated features, so with no download."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from benchmarks.generated_corpus import RandomExtractor, generate
from vlparse_core import Parser
from vlparse_core.formats.jsonl import write_pairs
from vlparse_core.inference.batch import parse_source
from vlparse_core.inference.source import Source, file_source
from vlparse_core.structure import Failure, Pair


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    pairs, cache = generate(tmp_path_factory.mktemp("generated"), photos=12, patches=True)
    pairs = [replace(pair, tags=None) for pair in pairs]
    parser = Parser.load(device="cpu")
    cache.add_phrases({phrase for pair in pairs for phrase in parser.phrases(pair.tokens, None)}, RandomExtractor())
    return Source([*pairs, Pair("no photo", "A dog runs on the beach.")], None, cache.folder)


def assert_alike(ours, theirs):
    for one, other in zip(ours, theirs, strict=True):
        assert (one.tags, one.heads, one.scene_graph) == (other.tags, other.heads, other.scene_graph)
        np.testing.assert_allclose(one.head_posteriors, other.head_posteriors, atol=1e-4)
        assert [own.score for own in one.alignments] == pytest.approx([own.score for own in other.alignments], abs=1e-4)


def test_a_batch_parses_as_its_captions_do_one_by_one(source):
    parser = Parser.load(device="cpu")
    together = list(parse_source(parser, source))
    assert [parse.id for parse in together] == [pair.id for pair in source.pairs]
    assert_alike(together, [parser.parse(pair.image, pair.tokens or pair.text) for pair in source.pairs])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_and_the_cpu_agree_on_parses(source):
    assert_alike(*(parse_source(Parser.load(device=device), source) for device in ("cuda", "cpu")))


def test_parses_come_before_the_source_is_read_through(parser):
    class Counted:
        def __iter__(self):
            for self.read in range(10_000):
                yield Pair(tokens=("Dogs", "run"))

    first = next(parse_source(parser, Source(pairs := Counted(), None, None)))
    assert first.heads == (2, 0)
    assert pairs.read < 1000


def test_a_file_is_not_held_but_read_again(tmp_path):
    write_pairs(path := tmp_path / "pairs.jsonl", [Pair(1, "A dog")])
    source = file_source(path)
    path.write_text("not JSON")
    assert [type(pair) for pair in source.pairs] == [Failure]


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/fd")
def test_pairs_may_come_through_a_pipe(parser):
    out, into = os.pipe()
    os.write(into, b'{"id": 1, "text": "Dogs run"}\n')
    os.close(into)
    assert [parse.heads for parse in parse_source(parser, file_source(Path(f"/dev/fd/{out}")))] == [(2, 0)]
    os.close(out)


def test_the_digest_of_the_inputs_is_the_one_that_stored_runs_have():
    pairs = [Pair(1, "A dog"), Failure(2, "Bad")]
    assert Source(pairs, None, None).record["inputs"] == hashlib.sha256(repr(pairs).encode()).hexdigest()
