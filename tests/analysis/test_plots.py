"""Each plot's counts on planted errors, and that each mark leads to just what it counts."""

import pytest

from tests.in_memory import analyse, picked, scorecard
from tests.planted import CAUSES, gold, perfect, places, planted
from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.plots import accuracy, dashboard, posteriors
from vlparse_core.analysis.plots.curves import curve_plots
from vlparse_core.analysis.plots.dashboard import by_slice
from vlparse_core.analysis.plots.plot import side_by_side

ACCURACY = {
    "recall": (lambda a: accuracy.by_arc_length(a, "recall"), {"root": 1, "1": 1, "6": 1, "8+": 2}),
    "precision": (lambda a: accuracy.by_arc_length(a, "precision"), {"root": 1, "2": 2, "3": 1, "8+": 1}),
    "left recall": (lambda a: accuracy.by_arc_length(a, "recall", "left"), {"1": 1, "8+": 1}),
    "direction": (
        lambda a: accuracy.by_direction(a),
        {"left recall": 2, "right recall": 2, "root recall": 1, "right precision": 4, "root precision": 1},
    ),
    "sentence length": (lambda a: accuracy.by_sentence_length(a), {"6–10": 1, "11–15": 2, "16–20": 2}),
    "box size": (lambda a: accuracy.by_box_size(a), {"32–64": 1, "64–128": 1}),
    "arc calibration": (
        lambda a: dashboard.calibration(a, dashboard.ARCS),
        {"0.5–0.7": 2, "0.8–0.9": 1, "0.95–0.99": 1, "0.99–0.999": 1},
    ),
    "alignment calibration": (
        lambda a: dashboard.calibration(a, dashboard.ALIGNMENTS),
        {"0–0.2": 2, "0.2–0.4": 1, "0.4–0.6": 1, "0.6–0.8": 1},
    ),
}


def wrong(mark):
    return mark.rate.count - mark.rate.right


def led_to(analysis, mark):
    return picked(analysis, mark.filter)


@pytest.mark.parametrize("name", ACCURACY)
def test_bars_count_the_planted_errors_and_lead_to_them(analysis, name):
    build, expected = ACCURACY[name]
    marks = [mark for mark in build(analysis).marks if mark.rate]
    assert {mark.x: wrong(mark) for mark in marks if wrong(mark)} == expected
    for mark in marks:
        assert len(led_to(analysis, mark)) == (wrong(mark) or mark.rate.count)
        assert mark.rate.interval is None or mark.rate.interval[0] <= mark.value <= mark.rate.interval[1]


def test_the_bars_are_the_scorecards(analysis):
    card = scorecard(gold(), planted())
    recall = accuracy.by_arc_length(analysis, "recall").marks
    assert [(mark.x, mark.rate.count) for mark in recall] == [
        (x, one["dda"].count) for x, one in card.by_length.items()
    ]
    assert [mark.rate.interval for mark in recall] == [one["dda"].interval for one in card.by_length.values()]
    orders = accuracy.by_order(analysis).marks
    assert [mark.rate for mark in orders] == [card.rates[mark.x.removesuffix(" order")] for mark in orders]
    assert [wrong(mark) for mark in orders[:3]] == [2, 2, 1]
    assert [len(led_to(analysis, mark)) for mark in orders] == list(map(wrong, orders))


def test_several_runs_share_a_plot_and_each_bar_names_its_own(analysis):
    runs = {"a": analysis, "b": analyse(perfect(), gold())}
    plot = side_by_side({name: accuracy.by_arc_length(one, "recall") for name, one in runs.items()})
    assert [(mark.run, wrong(mark)) for mark in plot.marks if mark.x == "8+"] == [("a", 2), ("b", 0)]
    assert plot.table().iloc[-1][["Series", "Recall (%)"]].tolist() == ["b", 100]


def test_a_box_at_iou_one_fifth_is_right_up_to_that_threshold(analysis):
    marks = [mark for mark in accuracy.by_threshold(analysis).marks if mark.series == "object"]
    assert list(map(wrong, marks)) == [1, 1, 2, 2, 2, 2, 2, 2, 2]
    assert places(led_to(analysis, marks[1])) == {CAUSES["no proposal"]}
    assert places(led_to(analysis, marks[2])) == {CAUSES["no proposal"], CAUSES["wrong box"]}


def test_each_cause_has_its_bar(analysis):
    marks = accuracy.by_cause(analysis).marks
    assert {m.x: places(led_to(analysis, m)) for m in marks if "order" not in m.series} == {
        cause: {place} for cause, place in CAUSES.items()
    }
    assert all(len(led_to(analysis, mark)) == mark.rate.right for mark in marks)


def test_confusions(analysis):
    cells = accuracy.head_tags(analysis).marks
    expected = {("VBN", "NN"): 2, ("VBZ", "ROOT"): 1, ("ROOT", "NN"): 1, ("NN", "NN"): 1}
    assert {(mark.series, mark.x): mark.value for mark in cells} == expected
    assert [len(led_to(analysis, mark)) for mark in cells] == [mark.value for mark in cells]
    ranking = accuracy.wrong_attachments(analysis).marks
    assert (ranking[0].x, ranking[0].value, len(ranking)) == ("VBZ under NN, not VBN", 40, 4)
    assert places(led_to(analysis, ranking[0])) == {(2, 12), (10, 14)}


def test_the_most_confident_mistakes_come_first(analysis):
    of_arcs, of_boxes = (
        dashboard.mistakes_table(analysis, side, dashboard.most_confident_errors(analysis, side))
        for side in (dashboard.ARCS, dashboard.ALIGNMENTS)
    )
    assert of_arcs.Posterior.tolist() == [0.995, 0.95, 0.8, 0.6, 0.6]
    assert (of_boxes.index[0], of_boxes.Word.iloc[0]) == ((0, 0.7), "triangle")


def test_the_calibration_error_is_the_weighted_gap():
    found = dashboard.Dashboard.of(analyse(planted()[2:3], gold()[2:3])).calibrations["arc"]
    assert found.error == pytest.approx(100 * 2 * 0.6 / 11)  # Two of eleven arcs are wrong at 0.6, and the rest sure.
    assert (found.wrong, found.count, found.least_sure_up_to) == (2, 11, 0.6)


def test_slices(analysis):
    marks = by_slice(analysis, {"unsure": Filter(confidence=(0, 0.9))}).marks  # Sentences 3 and 7.
    assert (marks[0].x, marks[0].rate.right, marks[0].rate.count) == ("heads · unsure", 16, 19)
    assert wrong(marks[1]) == 1


def test_the_heat_map_of_arcs_has_a_row_a_child():
    cells = {(mark.series, mark.x): mark.value for mark in posteriors.arc_posteriors(planted()[6]).marks}
    assert (cells["7 green", "4 star"], cells["7 green", "8 circle"]) == pytest.approx((0.8, 0.2))
    assert (len(cells), cells["4 star", "root"]) == (8 * 8, 1)
    assert ("7 green", "8 circle") in posteriors.arc_posteriors(planted()[6], gold()[6]).ringed


def test_curves_have_a_plot_for_each_figure_that_training_kept():
    (plot,) = curve_plots([{"epoch": 1, "grammar": 3.0}, {"epoch": 2, "grammar": 2.5}])
    assert (plot.title, [(mark.x, mark.value) for mark in plot.marks]) == ("Grammar loss", [("1", 3), ("2", 2.5)])
