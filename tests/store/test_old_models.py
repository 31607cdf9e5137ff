from pathlib import Path

import numpy as np

from vlparse_core import Parser
from vlparse_core.formats.jsonl import read_parses
from vlparse_core.inference.sight import Sight
from vlparse_core.training.checkpoint import load_checkpoint

VERSION_1 = Path(__file__).with_name("version_1")


def test_a_checkpoint_and_a_feature_cache_of_version_1_parse_as_they_did(halves, cpu):
    (then,) = read_parses(VERSION_1 / "checkpoint-parse.jsonl")
    sight = Sight(halves, halves)
    sight.fill_cache(
        VERSION_1 / "features", [str(VERSION_1 / "photo.png")], ["a big dog", "a cat", "big", "sits", "near"]
    )
    halves.embed_phrases = None  # The cache has them all.
    now = Parser(load_checkpoint(VERSION_1 / "checkpoint"), sight, cpu, {}).parse(VERSION_1 / "photo.png", then.tokens)
    assert (now.heads, now.scene_graph, halves.calls) == (then.heads, then.scene_graph, 0)
    np.testing.assert_allclose(now.head_posteriors, then.head_posteriors, atol=1e-4)
    np.testing.assert_allclose(*([one.score for one in parse.alignments] for parse in (now, then)), atol=1e-4)
