from dataclasses import replace

import pytest

from vlparse_core.analysis.experiments.does_vision_help import vision_effect
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.formats.parse_table import ListedParses
from vlparse_core.structure import JointParse

TOKENS = ("man", "rides", "horse", "on", "beach")
GOLD = JointParse(tokens=TOKENS, tags=("NN", "VBZ", "NN", "IN", "NN"), heads=(2, 0, 2, 2, 4))


def run(right):
    """Of 100 sentences, the first `right` have their preposition right."""
    predicted = [replace(GOLD, heads=(2, 0, 2, 2 if number < right else 3, 4)) for number in range(100)]
    return Pairing.of(ListedParses([GOLD] * 100), ListedParses(predicted))


def test_a_steady_gain_over_both_controls_counts_as_help():
    effect = vision_effect({"true": [run(80), run(82)], "shuffled": [run(50), run(52)], "no": [run(60), run(60)]})
    assert effect.figures["true"]["attachment"].runs == (80, 82)
    assert (effect.gains["no"]["attachment"].value, effect.gains["no"]["dda"].value) == pytest.approx((21, 21 / 5))
    assert effect.verdict.startswith("True photos raise DDA, and raise prepositional attachment")


def test_a_gain_that_one_seed_alone_shows_is_no_help():
    effect = vision_effect({"true": [run(100), run(50), run(48)], "shuffled": [run(50)] * 3, "no": [run(50)] * 3})
    assert effect.gains["no"]["attachment"].value == 16
    assert "do not measurably raise DDA" in effect.verdict
