import pytest

from vlparse_core import VlparseError
from vlparse_core.formats.photo import photo_bytes
from vlparse_core.structure import Failure

CAPTION = "A striped cat with green eyes."


def test_many_pairs_give_what_each_gives_alone(parser, detector):
    pairs = [("sample:cat", CAPTION), (None, ["dogs", "run"]), (photo_bytes("sample:cat"), CAPTION)]
    for pair, parse in zip(pairs, parser.parse_many(iter(pairs)), strict=True):
        alone = parser.parse(*pair)
        assert (parse.tokens, parse.heads, parse.image, parse.photo) == (
            alone.tokens,
            alone.heads,
            alone.image,
            pair[0],
        )
        assert [node.box for node in parse.scene_graph] == [node.box for node in alone.scene_graph]
        assert parse.score == pytest.approx(alone.score, abs=1e-3)
        assert ("<image" in parse.svg()) == (pair[0] is not None)


def test_a_bad_pair_fails_in_its_place_and_costs_no_other(parser):
    bad = [(None, ""), (b"text", CAPTION), ("no.jpg", CAPTION), (3, CAPTION), (None, [1]), (None, None), "ab", (None,)]
    *failures, good = parser.parse_many([*bad, (None, "Dogs run.")])
    assert [type(one) for one in failures] == [Failure] * len(bad)
    assert failures[1].error.startswith("This file is not a photo")
    assert "no.jpg" in failures[2].error
    assert good.tokens == ("Dogs", "run", ".")
    assert parser.parse_many([]) == []
    with pytest.raises(VlparseError, match="list of"):
        parser.parse_many(CAPTION)
