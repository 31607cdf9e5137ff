"""The forms offer what the registries hold."""

import sys
from types import SimpleNamespace

from vlparse_app.runs import import_forms
from vlparse_app.shell import settings
from vlparse_core.analysis.preview import Preview
from vlparse_core.store.dataset import Contents, write_dataset
from vlparse_core.store.job import Job
from vlparse_core.structure import Pair


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_an_outside_layout_is_offered_and_imported_only_by_its_job(install_plugin, opened, tmp_path, monkeypatch):
    module = install_plugin("def read(source): return []", {"vlparse.layouts": {"toy": "read"}})
    started = []
    monkeypatch.setattr(Job, "start", lambda job: started.append(job.script))
    monkeypatch.setattr(import_forms, "Reading", lambda request: SimpleNamespace(previews=[Preview()]))
    for layout, has_split in (("toy", True), ("flickr", False)):
        app = opened("runs", do="Import")
        assert labelled(app.selectbox, "Layout").value == "folder"
        labelled(app.selectbox, "Layout").set_value(layout)
        assert ("Split" in [field.label for field in app.run().text_input]) == has_split
        for label, text in {"Dataset's name": layout, "Or its path": str(tmp_path), "Split": "dev"}.items():
            if label != "Split" or has_split:
                labelled(app.text_input, label).set_value(text)
        app.run()
        labelled(app.button, "Import the dataset").click().run()
        assert (f"data {layout} " in started[-1], "--split=dev" in started[-1]) == (True, has_split)
    assert module not in sys.modules


def test_an_outside_model_is_offered_without_being_imported(install_plugin, opened):
    module = install_plugin("", {"vlparse.models": {"toy": "RECIPE"}})
    models = labelled(opened("runs", do="Train and predict").selectbox, "Model")
    assert (models.value, models.options[-1], module in sys.modules) == ("default", "toy", False)


def test_the_score_can_be_left_out_of_a_prediction(opened, monkeypatch):
    started = []
    monkeypatch.setattr(Job, "start", lambda job: started.append(job.script))
    write_dataset(settings.datasets_folder() / "mine", Contents({"dev": [Pair("a", tokens=("dog",))]}))
    for scores in (True, False):
        app = opened("runs", do="Train and predict")
        labelled(app.text_input, "New run's name").set_value(str(scores))
        labelled(app.checkbox, "Score how well each caption fits its photo").set_value(scores)
        labelled(app.button, "Start predicting").click().run()
    assert [[word for word in one.split() if "score" in word and "/" not in word] for one in started] == [
        [],
        ["--no-score"],
    ]


def test_untagged_captions_of_another_language_train_the_induced_model(opened, monkeypatch):
    started = []
    monkeypatch.setattr(Job, "start", lambda job: started.append(job.script))
    for language in ("de", "en"):
        contents = Contents({"train": [Pair("a", tokens=("Hund",), image="sample:cat")]}, language=language)
        write_dataset(settings.datasets_folder() / language, contents)
        app = opened("runs", do="Train and predict")
        labelled(app.text_input, "Checkpoint's name").set_value(language)
        labelled(app.selectbox, "Dataset").set_value(language)
        labelled(app.button, "Start training").click().run()
    assert [("vlparse features" in one, "--model=induced" in one) for one in started] == [(True, True), (True, False)]
