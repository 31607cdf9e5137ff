import numpy as np
import pytest

from vlparse_core.evaluation.calibration import calibration_of


def test_with_no_ties_the_figures_are_those_of_sorting_and_cutting():
    rng = np.random.default_rng(0)
    confidences = rng.random(300)
    is_right = rng.random(300) < confidences**2
    ranked = sorted(zip(confidences, is_right, strict=True))
    gaps = [abs(sum(sure - right for sure, right in ranked[first : first + 20])) for first in range(0, 300, 20)]
    found = calibration_of(confidences, is_right)
    assert found.error == pytest.approx(100 * sum(gaps) / 300)
    assert found.least_sure_share == pytest.approx(100 * sum(not right for _, right in ranked[:30]) / sum(~is_right))
    assert found.least_sure_up_to == ranked[29][0]


@pytest.mark.parametrize("step", [1, -1])
def test_one_confidence_for_all_finds_mistakes_by_chance_wherever_they_stand(step):
    found = calibration_of(np.full(100, 0.9), (np.arange(100) >= 10)[::step])
    assert (found.error, found.least_sure_share) == pytest.approx((0, 10))


def test_a_tie_at_the_edge_of_the_tenth_gives_its_share_of_mistakes():
    # The tenth is two items: the wrong one at 0.1, and one of the four at 0.5, of which two are wrong.
    confidences = np.array([0.1, *[0.5] * 4, *[1.0] * 15])
    assert calibration_of(confidences, np.arange(20) >= 3).least_sure_share == pytest.approx(100 * 1.5 / 3)


def test_few_items_no_mistake_and_no_item():
    found = calibration_of(np.array([0.5, 1.0]), np.array([True, True]))
    assert (found.error, found.least_sure_share) == (25, None)
    assert calibration_of(np.zeros(0), np.zeros(0, bool)) is None
