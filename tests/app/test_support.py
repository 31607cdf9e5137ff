from dataclasses import replace

from tests.supported import stated, supported
from vlparse_core.analysis.hallucinations import NO_SCORE, NO_SUPPORT
from vlparse_core.store.run import write_run


def test_explore_filters_and_sorts_by_what_the_photo_says(opened, runs, dog_parse):
    write_run(runs / "mine", [dog_parse, supported(), replace(supported(), id="high", score=0.9)], None)
    app = opened("explore", run="mine")
    app.session_state.view = "Table"
    app.multiselect("flag").set_value(["reattached"])
    app.selectbox("sort").set_value("highest score").run()
    assert app.dataframe[0].value["Id"].tolist() == ["high", "dogs"]
    app.slider("score").set_range(0.0, 0.5).run()
    assert app.dataframe[0].value["Id"].tolist() == ["dogs"]


def test_errors_scores_support_against_gold_that_states_it(opened, runs):
    write_run(runs / "mine", [supported()], [stated()])
    app = opened("errors", run="mine", tab="Support")
    tiles = {tile.label: tile.value for tile in app.metric}
    assert (tiles["Support, accuracy at 0.5"], tiles["Instances, F1"]) == ("100.0%", "100.0%")
    assert (len(app.get("plotly_chart")), len(app.info)) == (1, 0)


def test_a_run_with_no_support_says_why_it_shows_none(opened, runs, dog_parse):
    write_run(runs / "mine", [dog_parse], [dog_parse])
    assert opened("errors", run="mine", tab="Support").info[0].value == NO_SUPPORT
    app = opened("explore", run="mine")
    assert app.multiselect("flag").set_value(["unsupported"]).run().info[0].value.startswith(NO_SUPPORT)
    app.multiselect("flag").set_value([])
    assert app.slider("score").set_range(0.0, 0.5).run().info[0].value.startswith(NO_SCORE)
