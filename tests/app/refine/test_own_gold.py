"""Scoring against one's own gold, from Refine, Errors and Runs."""

from dataclasses import replace

import pytest

from tests.app.test_pages import labelled, said
from vlparse_core.annotation.refinement import answering, edits
from vlparse_core.annotation.refinement.editable import as_editable
from vlparse_core.annotation.refinement.starting import start_refinement
from vlparse_core.formats.jsonl import to_line
from vlparse_core.store.dataset import Contents, Dataset, write_dataset
from vlparse_core.store.predictions import SAMPLE_RUNS
from vlparse_core.store.run import Run, write_run


@pytest.fixture
def mine(runs, dog_parse):
    write_run(runs / "mine", [dog_parse, replace(dog_parse, id="other")], None)
    return runs / "mine"


def corrected(run):
    """A refinement of the run, in whose first sample the first word has another head."""
    refinement = start_refinement(run, run.cwd() / "refinements/fixed", 1)[0]
    start = as_editable(refinement.sample(1))
    answering.save_answer(refinement, 1, "Ann", edits.attach(start, 1, start.heads.index(0) + 1))
    return refinement


def dda(app):
    return next(one.value for one in app.metric if one.label == "DDA")


def test_one_click_on_results_scores_the_run_on_errors_although_it_was_renamed(mine, opened):
    corrected(mine)
    mine.rename(mine.with_name("renamed"))
    app = labelled(opened("refine", task="Results").button, "Make it the run's gold").click().run()
    assert (dda(app), app.selectbox(key="run").value) == ("83.3%", "renamed")
    assert "1 of the 2 sentences" in app.success[0].value


def test_one_click_gives_it_to_the_runs_dataset_too(mine, opened, dog_parse, tmp_path):
    write_dataset(tmp_path / "data/dogs", Contents({"dev": [dog_parse.as_pair()]}))
    corrected(mine)
    app = labelled(opened("refine", task="Results").button, "Make it the dataset's gold").click().run()
    assert (dda(app), Dataset.open(tmp_path / "data/dogs").gold("dev")[0].heads[0]) == ("83.3%", 4)


def test_a_built_in_run_gets_one_copy_however_often_it_is_given_gold(runs, opened):
    corrected(next(iter(SAMPLE_RUNS.values())))
    for text in ("a copy took the gold", "nothing changed"):
        app = labelled(opened("refine", task="Results").button, "Make it the run's gold").click().run()
        assert text in app.success[0].value
    assert [one.name for one in runs.glob("[!.]*")] == [app.selectbox(key="run").value]


def test_errors_takes_an_upload_and_names_a_bad_one_as_the_user_does(mine, opened, dog_parse):
    app = opened("errors")
    labelled(app.text_input, "Or its path").set_value("lost.conllu").run()
    assert "lost.conllu" in said(labelled(app.button, "Use this gold").click().run())
    app.file_uploader[0].set_value(("empty.jsonl", b"\n", "text/plain")).run()
    assert labelled(app.button, "Use this gold").click().run().error[0].value.startswith("empty")
    app.file_uploader[0].set_value(("gold.jsonl", to_line(dog_parse).encode(), "text/plain")).run()
    assert dda(labelled(app.button, "Use this gold").click().run()) == "100.0%"


def test_runs_gives_other_gold_and_puts_the_earlier_back(mine, opened, dog_parse):
    write_run(mine, [dog_parse], [dog_parse])
    corrected(mine)

    def in_panel(app):
        app.session_state["gold panel"] = True
        return app

    assert dda(opened("errors")) == "100.0%"
    app = in_panel(opened("runs")).run()
    assert dda(labelled(app.button, "Use this gold").click().run()) == "83.3%"
    app = in_panel(opened("runs")).run()
    labelled(app.segmented_control, "Take gold from").set_value("Earlier gold")
    assert dda(labelled(in_panel(app).run().button, "Put it back").click().run()) == "100.0%"
    assert Run.open(mine).gold() == [dog_parse]


def test_the_demo_offers_no_gold(mine, opened, monkeypatch):
    monkeypatch.setenv("VLPARSE_DEMO", "1")
    monkeypatch.setattr("vlparse_app.shell.demo.welcome", lambda page: None)  # It would open Parse, and load a model.
    app = opened("errors", run="mine")
    assert ("no gold" in said(app), len(app.file_uploader)) == (True, 0)
