from itertools import product

import numpy as np
import pytest

from vlparse_core.graphs.spatial import Extreme, Layout
from vlparse_core.inference.geometry import Geometry
from vlparse_core.inference.joint_decoding import Link, log_partition
from vlparse_core.structure import Box

SIZE = np.array([400, 300])
MAN, HAT, WOMAN, KITE, BENCH = (
    (20, 100, 100, 280),
    (40, 100, 80, 120),
    (120, 110, 190, 280),
    (30, 5, 90, 40),
    (10, 220, 110, 295),
)
FAR = (370, 5, 395, 25)


def geometry(*boxes):
    return Geometry(np.array(boxes, np.float32), SIZE)


@pytest.mark.parametrize(
    ("layout", "true", "false"),
    [
        (Layout.WEARS, (MAN, HAT), (WOMAN, HAT)),
        (Layout.WEARS, (MAN, HAT), (MAN, MAN)),
        (Layout.INSIDE, (HAT, MAN), (MAN, HAT)),
        (Layout.AROUND, (MAN, HAT), (HAT, MAN)),
        (Layout.ON, (MAN, BENCH), (BENCH, HAT)),
        (Layout.HOLDS, (MAN, HAT), (MAN, KITE)),
        (Layout.NEAR, (MAN, WOMAN), (MAN, FAR)),
        (Layout.ABOVE, (KITE, MAN), (FAR, MAN)),
        (Layout.BELOW, (MAN, KITE), (KITE, MAN)),
        (Layout.LEFT, (MAN, WOMAN), (WOMAN, MAN)),
        (Layout.RIGHT, (WOMAN, MAN), (MAN, WOMAN)),
        (Layout.IN_FRONT, (BENCH, MAN), (FAR, MAN)),
        (Layout.BEHIND, (MAN, BENCH), (FAR, BENCH)),
    ],
)
def test_a_layout_fits_the_boxes_that_have_it_and_no_others(layout, true, false):
    assert geometry(*true).fit(layout)[0, 1] > 0.8
    assert geometry(*false).fit(layout)[0, 1] < 0.1


@pytest.mark.parametrize("layout", Layout)
def test_every_fit_lies_from_0_to_1_even_for_flat_boxes(layout):
    fit = geometry(MAN, HAT, (5, 5, 5, 5), (0, 0, 400, 300), (0, 9, 400, 9)).fit(layout)
    assert ((fit >= 0) & (fit <= 1)).all()


def test_the_overlaps_are_those_of_the_boxes():
    boxes = MAN, HAT, WOMAN, BENCH
    expected = [[Box(*one).iou(Box(*other)) for other in boxes] for one in boxes]
    np.testing.assert_allclose(geometry(*boxes).iou, expected, atol=1e-5)


def test_distinct_boxes_leave_out_copies_parts_and_faint_ones():
    boxes = geometry(MAN, (22, 102, 100, 280), HAT, WOMAN, FAR)
    assert boxes.distinct(np.array([0, -0.1, -0.2, -1, -5]), gap=2, most=9) == [0, 3]
    assert boxes.distinct(np.array([0, -0.1, -0.2, -1, -5]), gap=9, most=2) == [0, 3]


def test_each_extreme_has_its_box():
    boxes = geometry(MAN, WOMAN, FAR)
    chosen = {extreme.name: int(boxes.towards([extreme]).argmax()) for extreme in Extreme}
    assert {name for name, box in chosen.items() if box == 2} == {"RIGHT", "TOP", "BACK", "SMALLEST", "SHORTEST"}
    assert {name for name, box in chosen.items() if box == 0} == {"LEFT", "FRONT", "LARGEST", "TALLEST"}


def test_the_log_partition_is_the_sum_over_all_choices_of_boxes():
    rng = np.random.default_rng(0)
    scores = {thing: rng.normal(size=3) for thing in range(5)}
    links = [Link(*ends, rng.normal(size=(3, 3))) for ends in ((0, 1), (2, 1), (1, 0), (2, 3))]
    totals = [
        sum(scores[thing][box] for thing, box in enumerate(choice))
        + sum(table[choice[one], choice[other]] for one, other, table in links)
        for choice in product(range(3), repeat=5)
    ]
    assert log_partition(scores, links) == pytest.approx(np.logaddexp.reduce(totals))
