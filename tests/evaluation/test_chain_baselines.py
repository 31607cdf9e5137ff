"""Trees that need no model, on real captions. Their known scores check the reader and the scorer together."""

import json

import pytest

from tests.formats.reading import read_parses


@pytest.mark.parametrize(
    ("towards", "expected"), [("next", {"dda": 29, "uda": 53}), ("previous", {"dda": 24, "uda": 53})]
)
def test_attaching_every_word_to_its_neighbour(data, tmp_path, vlparse, towards, expected):
    gold, chains = data / "coco_trees/test.conllx", tmp_path / "chains.jsonl"
    with chains.open("w") as file:
        for tree in read_parses(gold):
            words = [token for token, relation in enumerate(tree.relations, 1) if relation != "punct"]
            chain = words[::-1] if towards == "next" else words
            head_of = dict(zip(chain, [0, *chain], strict=False))
            heads = [head_of.get(token, chain[0]) for token in range(1, len(tree.tokens) + 1)]
            print(json.dumps({"tokens": tree.tokens, "heads": heads}), file=file)
    _, output, _ = vlparse("evaluate", "--gold", gold, "--pred", chains, "--json")
    assert {name: json.loads(output)[name] for name in expected} == pytest.approx(expected, abs=1)
