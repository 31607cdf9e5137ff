"""The pages without a browser."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib.resources import files

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from tests.planted import gold, perfect, planted
from vlparse_core.errors import SetupError
from vlparse_core.store.job import JobState, jobs_in
from vlparse_core.store.notes import Note, Notes
from vlparse_core.store.run import write_run
from vlparse_core.structure import Failure
from vlparse_core.vision.owlvit import OwlVit


@pytest.fixture
def few(runs):
    """The first twelve sentences, which have all the planted errors. `planted` is the newer run."""
    write_run(runs / "perfect", perfect()[:12], gold()[:12])
    write_run(runs / "planted", planted()[:12], gold()[:12])


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.replace("\\", "") == label)


def said(app):
    """All the page's text, without the escapes of Markdown."""
    assert not app.exception
    texts = (*app.markdown, *app.caption, *app.info, *app.warning, *app.error)
    return " ".join(one.value for one in texts).replace("\\", "")


def view(app, key, name):
    return app.segmented_control(key=key).set_value(name).run()


def test_explore_loads_no_torch(runs):
    script = f"""
import sys
from streamlit.testing.v1 import AppTest
app = AppTest.from_file({str(files("vlparse_app") / "main.py")!r}, default_timeout=60).run()
print(len(app.exception) + len(app.error), app.sidebar.selectbox[0].value, "torch" in sys.modules, sep=",")
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "0,built-in samples,False"


def test_explore_explains_a_moved_photo_and_a_failed_input(runs, opened, dog_parse):
    write_run(runs / "mine", [replace(dog_parse, image="gone.jpg"), Failure("b", "The caption is empty.")], None)
    app = opened("explore")
    assert "shown without its photo" in said(app)
    assert "caption is empty" in said(labelled(app.button, "Next").click().run())
    assert labelled(app.button, "Next").click().run().number_input(key="sentence").value == 1
    assert "Cards without their photo: 1" in said(view(app, "view", "Gallery"))


def test_the_sidebar_filters_and_next_stays_within_the_filter(few, opened):
    app = opened("explore")
    app.multiselect(key="error").set_value(["wrong head"]).run()
    seen = [app.number_input(key="sentence").value]
    assert "“sits” hangs from “circle”" in said(app)
    seen += [labelled(app.button, "Next").click().run().number_input(key="sentence").value for _ in range(4)]
    assert seen == [2, 3, 7, 10, 2]
    app.slider(key="length").set_value((16, 60)).run()
    assert view(app, "view", "Table").dataframe[0].value.Sentence.tolist() == [2, 10]
    assert "No sentence passes" in said(app.text_input(key="words").set_value("zebra").run())
    assert "not an arc pattern" in said(app.text_input(key="pattern").set_value("NN >").run())
    assert len(labelled(app.button, "Clear the filter").click().run().dataframe[0].value) == 12


def test_a_slice_is_saved_applied_plotted_and_deleted(few, opened, runs):
    app = opened("explore")
    app.text_input(key="words").set_value("sits").run()
    labelled(app.text_input, "Save this filter as").set_value("*sitting*")
    labelled(app.button, "Save the slice").click().run()
    assert Notes.of(runs).slices() == {"*sitting*": "words=sits"}
    assert len(view(opened("errors"), "tab", "Slices").get("plotly_chart")) == 1
    app = opened("explore")
    assert labelled(app.button, "*sitting*").click().run().text_input(key="words").value == "sits"
    labelled(app.button, "Delete “*sitting*”").click().run()
    assert Notes.of(runs).slices() == {}


def test_a_sample_is_tagged_and_counted_and_another_browser_sees_that(few, opened, runs):
    app = view(opened("explore"), "view", "Sample")
    assert "of 10, drawn from 10" in said(app)
    for tag in ("tagger", "tagger", "gold is wrong"):
        labelled(app.multiselect, "Error's tags").set_value([tag]).run()
        labelled(app.button, "Next").click().run()
    labelled(app.text_input, "Remark").set_value("Odd.").run()
    assert Note((), "Odd.") in Notes.of(runs).on_errors("planted").values()
    counts = view(opened("explore"), "view", "Sample").dataframe[0].value
    assert counts[["Tag", "Errors", "Of"]].to_numpy().tolist() == [["tagger", 2, 3], ["gold is wrong", 1, 3]]


def test_errors_scores_a_run_with_gold(runs, opened, dog_parse):
    write_run(runs / "mine", [replace(dog_parse, heads=(3, 3, 0, 3, 4, 5, 3))], [dog_parse])
    app = opened("errors")
    assert [(metric.label, metric.value) for metric in app.metric[:2]] == [("DDA", "66.7%"), ("UDA", "83.3%")]


def test_each_tab_of_errors_draws_its_plots_with_a_series_a_run(few, opened):
    app = opened("errors", against="perfect")
    bars = [one["name"] for one in json.loads(app.get("plotly_chart")[0].proto.spec)["data"] if one["type"] == "bar"]
    assert (bars, len(app.table)) == (["planted", "perfect"], 1)
    tabs = {"Arcs": 4, "Prepositions": 1, "Alignments": 4, "Confusions": 2, "Confidence": 2}
    assert {tab: len(view(app, "tab", tab).get("plotly_chart")) for tab in tabs} == tabs
    assert "Phrase grounding, merged" in said(view(app, "tab", "Phrases"))


def test_the_least_sure_tenth_leads_to_its_wrong_heads(few, opened):
    app = view(opened("errors"), "tab", "Confidence")
    assert labelled(app.metric, "Wrong arcs in the least sure tenth").value == "100.0%"
    assert "5 matching words" in said(app.button(key="least sure arc").click().run())


def test_a_run_without_gold_says_what_it_lacks(runs, opened):
    write_run(runs / "mine", planted()[:12], None)
    assert "Score it on your own gold" in said(opened("errors"))
    app = opened("explore")
    assert app.toggle(key="gold").disabled
    assert "no errors to sample" in said(view(app, "view", "Sample"))
    assert "This run has no gold" in said(app.multiselect(key="error").set_value(["wrong head"]).run())


def test_a_text_only_run_shows_its_trees_and_says_what_it_lacks(runs, opened):
    bare = {"image": None, "alignments": None, "scene_graph": (), "candidates": None, "head_posteriors": None}
    write_run(runs / "mine", [replace(one, **bare) for one in planted()[:12]], gold()[:12])
    assert "It has no photo. The run grounds none of its words." in said(opened("explore"))
    app = opened("errors")
    assert len(app.get("plotly_chart")) == 4
    assert "No alignment is scored" in said(view(app, "tab", "Alignments"))
    assert "no scored arcs with a posterior" in said(view(app, "tab", "Confidence"))
    app = opened("posteriors")
    assert "The run has no posteriors" in said(app)
    assert "need a photo" in said(view(app, "show", "Regions"))


def test_compare_lends_gold_to_a_run_that_has_none_and_lists_the_disagreements(runs, opened):
    write_run(runs / "perfect", perfect()[:12], gold()[:12])
    write_run(runs / "planted", planted()[:12], None)
    app = opened("compare")
    assert app.dataframe[0].value.Sentence.tolist() == [1, 2, 3, 4, 5, 6, 7, 10]
    assert app.table[0].value.iloc[0, 2].replace("\\", "") == "100.0"
    assert app.selectbox(key="differ").set_value("in heads").run().dataframe[0].value.Sentence.tolist() == [2, 3, 7, 10]
    assert "None of their 12" in said(
        view(app.selectbox(key="differ").set_value("and A is better").run(), "part", "Sentence")
    )


def test_an_outside_metric_shows_on_errors_and_on_compare(few, opened, install_plugin):
    """One of the twelve sentences has the wrong root."""
    source = "def root(gold, predicted): return gold.heads.index(0) == predicted.heads.index(0), 1"
    install_plugin(source, {"vlparse.metrics": {"root": "root"}})
    assert labelled(opened("errors").metric, "root").value == "91.7%"
    row = opened("compare").table[0].value.iloc[-1]
    assert [cell.replace("\\", "") for cell in row[:3]] == ["root", "91.7", "100.0"]


def test_seeds_are_grouped(runs, opened):
    for seed, parses in enumerate((planted(), perfect())):
        checkpoint = {"name": "m", "sha256": "", "config": {}, "extractor": None, "training": {"seed": seed}}
        write_run(runs / f"s{seed}", parses[6:7], gold()[6:7], checkpoint=checkpoint, prediction={"inputs": "dev"})
    assert view(opened("compare"), "part", "Seeds").table[0].value.DDA[0].replace("\\", "") == "93.8 ± 8.8"


def test_each_view_of_posteriors_draws(detector, opened):
    app = opened("posteriors", run="sample:synthetic-shipped", sentence="7")
    views = {"Arcs": 1, "Spans": 1, "Regions": 1, "Grammar": 3, "Trees": 0}
    assert {name: len(view(app, "show", name).get("plotly_chart")) for name in views} == views
    assert (app.metric[0].label, said(app).count("Probability")) == ("Entropy", 5)
    assert "shows up to 80" in said(app.text_input(key="own_caption").set_value("dog " * 81).run())


def test_a_checkpoint_with_no_grammar_says_so_without_an_error_or_idle_controls(opened):
    app = view(opened("posteriors"), "show", "Grammar")
    labelled(app.selectbox, "Checkpoint").set_value("supervised").run()
    assert ("learned no grammar" in app.info[0].value, len(app.error), len(app.sidebar.radio)) == (True, 0, 0)


def test_editing_the_caption_does_not_run_the_detector_again(detector, opened, monkeypatch):
    passes, regions = [], OwlVit.regions
    monkeypatch.setattr(OwlVit, "regions", lambda *arguments: passes.append(1) or regions(*arguments))
    st.cache_resource.clear()  # Or an earlier test's parser has seen the photo.
    app = opened("parse")
    app.text_input[0].set_value("A black helmet.").run()
    assert (len(passes), len(app.exception), len(app.error)) == (1, 0, 0)
    assert "caption is empty" in app.text_input[0].set_value(" ").run().info[0].value
    assert "limit is 250" in app.text_input[0].set_value("dog " * 300).run().error[0].value


def test_a_caption_in_another_script_is_parsed_with_a_warning(detector, opened):
    app = opened("parse")
    assert "reads English" not in said(app)
    assert "reads English" in said(labelled(app.text_input, "Caption").set_value("Rex бежит по траве").run())


def test_without_the_detector_parse_says_what_to_run_and_still_parses_words_alone(opened, monkeypatch):
    def offline(model):
        raise SetupError("Run `vlparse prepare`.")

    monkeypatch.setattr("vlparse_app.shell.loaders.ensure_downloaded", offline)
    app = opened("parse")
    assert said(app) == "Run “vlparse prepare”."
    assert "the words are parsed alone" in said(app.selectbox(key="sample").set_value("no photo").run())
    assert not app.error


def test_several_captions_are_parsed_at_once_and_a_bad_one_costs_no_other(detector, opened):
    app = opened("parse")
    app.text_area[0].set_value("A flag.\r\n\r\n" + "dog " * 300 + "\nA helmet.").run()
    assert (len(app.get("bidi_component")), len(app.warning)) == (3, 1)
    assert "this page takes 20" in said(app.text_area[0].set_value("A flag.\n" * 20).run())


def test_what_ifs_controls(detector, few, opened):
    app = opened("explore", sentence="7")  # A large orange star beside a green circle .
    labelled(app.button, "What if").click().run()
    app.switch_page(str(files("vlparse_app.pages") / "parse.py")).run()

    def choose(label, value):
        return said(app.selectbox(key=label).set_value(value).run())

    choose("Choose a word", 5)
    assert "With “beside” not under “star”. New heads:" in choose("Forbid a head", 4)
    assert "Make a wish" in said(labelled(app.button, "Undo").click().run())
    choose("Choose a word", 8)
    assert "“circle” pinned. New boxes: “beside”, “green”, “circle”." in choose("Pin it to a box", 2)
    choose("Force its head", 5)
    choose("Choose a word", 7)
    assert "That step is taken back. No tree obeys" in choose("Force its head", 4)
    assert "With “circle” under “beside”; the photo astronaut." in choose("Swap the photo", 1)
    assert "Make a wish" in said(labelled(app.button, "Reset").click().run())


def test_runs_lists_the_configuration_and_curves_even_of_an_earlier_format(opened):
    app = opened("runs", run="sample:synthetic-shipped")
    assert app.dataframe[0].value.Sentences.tolist() == [43, 43, 300, 300]
    assert ["Training", "seed", "0"] in app.dataframe[1].value.to_numpy().tolist()
    assert len(app.get("plotly_chart")) >= 2


def test_a_damaged_run_costs_no_other_its_page(few, opened, runs):
    shutil.copytree(runs / "perfect", runs / "broken")
    (runs / "broken/parses.parquet").write_text("words")
    assert "broken" not in opened("runs", run="planted").dataframe[0].value.Run.tolist()
    assert "missing or damaged" in said(opened("explore", run="broken"))


def test_a_form_starts_a_job_that_another_browser_stops_and_runs_again(opened, runs, vlparse, request):
    vlparse("data", "shapes", "--output", "data/shapes", "--photos", 10)
    app = view(opened("runs"), "do", "Train and predict")
    assert "Give a name" in said(labelled(app.button, "Start training").click().run())
    labelled(app.text_input, "Checkpoint's name").set_value("mine")
    labelled(app.selectbox, "Model").set_value("dmv")
    labelled(app.number_input, "Epochs").set_value(100_000)
    labelled(app.button, "Start training").click().run()
    (job,) = jobs_in(runs / ".jobs")
    request.addfinalizer(job.stop)
    assert (job.state, "--model=dmv" in job.script) == (JobState.RUNNING, True)

    app = opened("runs")
    labelled(app.button, "Stop").click().run()
    assert job.state == JobState.STOPPED
    labelled(app.button, "Run again").click().run()
    assert job.state == JobState.RUNNING


def test_a_links_filter_is_read_in_any_letter_case_and_a_mistyped_one_is_named(few, runs):
    def linked(**query):
        app = AppTest.from_file(str(files("vlparse_app") / "main.py"), default_timeout=120)
        app.query_params.update(query, view="Table")
        return app.run()

    assert linked(error="Wrong Head", length="16-60").dataframe[0].value.Sentence.tolist() == [2, 10]
    assert "There is no error 'wrong hed'" in said(linked(error="wrong hed"))
    for error in ("wrong head", "Wrong Head"):
        assert said(linked(run="gone", error=error)).count("There is no run 'gone'") == 1
    assert "'wrods' means nothing here" in said(linked(wrods="star", words="sits"))


def test_the_table_says_why_a_sentence_was_not_parsed(runs, opened):
    write_run(runs / "mine", [planted()[0], Failure("b", "The caption is empty.")], None)
    assert view(opened("explore"), "view", "Table").dataframe[0].value["Not parsed"][1] == "The caption is empty."


def test_a_long_table_goes_to_the_browser_a_page_at_a_time(few, opened, monkeypatch):
    monkeypatch.setattr("vlparse_app.shell.listings._ROWS_A_PAGE", 5)
    app = view(opened("explore"), "view", "Table")
    assert labelled(app.button, "Back").click().run().dataframe[0].value.Sentence.tolist() == [11, 12]
    assert app.multiselect(key="error").set_value(["reversed arc"]).run().dataframe[0].value.Sentence.tolist() == [3]
    assert labelled(opened("compare").button, "Next").click().run().dataframe[0].value.Sentence.tolist() == [6, 7, 10]


def test_the_demo_has_no_job_no_path_and_nothing_that_saves(few, opened, runs, monkeypatch):
    monkeypatch.setenv("VLPARSE_DEMO", "1")
    monkeypatch.setattr(
        "vlparse_app.shell.demo.welcome", lambda page: None
    )  # It would lead to Parse, and load the model.
    app = opened("runs", do="Import")
    assert app.dataframe[0].value.Run[0] == "planted"
    assert not (app.segmented_control or app.text_input or app.get("file_uploader") or "Jobs" in said(app))
    app = opened("explore", view="Sample")
    assert app.segmented_control(key="view").options == ["Sentence", "Gallery", "Table"]
    assert not (app.code or app.get("form") or app.session_state.view == "Sample")
    with pytest.raises(ValueError, match="refine"):
        opened("refine")


def test_posteriors_draws_the_grammar_of_induced_classes_for_a_tagged_run(opened):
    app = view(opened("posteriors"), "show", "Grammar")
    labelled(app.selectbox, "Checkpoint").set_value("induced").run()
    plots = app.get("plotly_chart")
    assert (len(plots), len(app.error), all("OBJ" in plot.proto.spec for plot in plots)) == (3, 0, True)
