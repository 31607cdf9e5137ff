"""Imports from the forms: what was read shows first, in the forms' own words."""

import json
import time
from pathlib import Path

import pytest

from tests.app.runs.screen import fill, labelled, photo, press, said
from vlparse_app.runs.reading import Reading, request_for
from vlparse_app.runs.wording import FIELDS, in_forms_words
from vlparse_core.api import previews
from vlparse_core.store.dataset import Contents, Dataset, write_dataset
from vlparse_core.store.job import jobs_in
from vlparse_core.store.run import Run
from vlparse_core.structure import JointParse

pytestmark = pytest.mark.usefixtures("at_once")
FRENCH = "".join(
    f"{number}\t{word}\t_\t{tag}\t_\t_\t{head}\tdep\t_\t_\n"
    for number, (word, tag, head) in enumerate([("Le", "DET", 2), ("chien", "NOUN", 3), ("dort", "VERB", 0)], 1)
)


def uploaded(app, files, label="Its files, or a zip of them"):
    given = [(name, text if isinstance(text, bytes) else text.encode(), "text/plain") for name, text in files.items()]
    labelled(app.file_uploader, label).set_value(given if "zip" in label else given[0])
    assert not app.run().exception
    return app


def captioned(count, caption="A dog sits on the grass.", header="image,caption"):
    table = "\n".join([header, *(f"{number}.png,{caption}" for number in range(count))])
    return {"captions.csv": table} | {f"{number}.png": photo(number) for number in range(count)}


@pytest.fixture
def twelve(runs):
    """A dataset of twelve photos with two captions each, and a writer of perfect predictions for some of the photos."""
    gold = []
    for number in range(12):
        (image := runs.parent / f"{number}.png").write_bytes(photo(number))
        for verb in ("sits", "runs"):
            tokens = (f"dog{number}", verb)
            gold.append(JointParse(id=f"{number}{verb}", tokens=tokens, heads=(2, 0), image=str(image)))
    write_dataset(Path("data/dogs"), Contents({"dev": [one.as_pair() for one in gold]}, {"dev": gold}))

    def predictions(photos):
        kept = [one for place, one in enumerate(gold) if place // 2 in photos]
        return "\n".join(json.dumps({"tokens": one.tokens, "heads": one.heads}) for one in kept)

    return predictions


def test_drawn_splits_show_before_the_job_and_one_click_keeps_all_captions_together(opened, runs):
    app = uploaded(fill(opened("runs", do="Import"), {"Dataset's name": "mine"}), captioned(8))
    assert "the 8 captions are dealt out: 6 to train, 1 to dev, 1 to test" in said(app)
    assert app.dataframe[0].value.Captions.tolist() == ["6", "1", "1"]
    assert not jobs_in(runs / ".jobs") and not Path("data").exists()
    assert "dealt out" not in said(press(app, "Keep them all in dev"))
    press(app, "Import the dataset")
    assert Dataset.open(Path("data/mine")).sizes() == {"dev": 8}
    assert all(Path(pair.image).is_file() for pair in Dataset.open(Path("data/mine")).pairs("dev"))
    assert labelled(opened("runs", do="Train and predict").selectbox, "Captions").options == [
        "mine, dev (8 of 8 captions)"
    ]


def test_a_form_keeps_its_fields_and_uploads_over_a_visit_to_another_view(opened):
    def leave_and_return():
        for view in ("Datasets", "Import"):
            assert not app.button_group(key="do").set_value(view).run().exception

    files = captioned(2)
    last = {"1.png": files.pop("1.png")}
    app = fill(uploaded(opened("runs", do="Import"), files), {"Dataset's name": "mine", "Split": "dev"})
    leave_and_return()
    assert "Uploaded before: captions.csv and 1 more" in said(app) and "1 found, 1 missing" in said(app)
    uploaded(app, last)
    leave_and_return()
    press(app, "Import the dataset")
    assert Dataset.open(Path("data/mine")).sizes() == {"dev": 2}
    assert "Uploaded before" not in said(app) and not labelled(app.text_input, "Dataset's name").value
    uploaded(app, files)
    leave_and_return()
    assert "What was read" not in said(press(app, "Remove"))


def test_a_french_treebank_is_told_from_its_name_and_words_and_keeps_its_tags(opened):
    app = uploaded(fill(opened("runs", do="Import"), {"Dataset's name": "fr"}), {"fr-dev.conllu": FRENCH})
    assert labelled(app.button, "Import the dataset").disabled
    assert "French, by the look of the words" in said(press(app, "Read them so"))
    assert "stored as English, and look like French" in said(fill(app, {"Language": "en"}))
    press(fill(app, {"Language": ""}), "Import the dataset")
    dataset = Dataset.open(Path("data/fr"))
    assert (dataset.language, dataset.pairs("dev")[0].tags) == ("fr", ("DET", "NOUN", "VERB"))


def test_missing_and_uncaptioned_photos_are_counted_and_named(opened):
    files = captioned(4) | {"spare.png": photo()}
    del files["2.png"]
    shown = said(uploaded(opened("runs", do="Import"), files))
    assert "3 found, 1 missing" in shown and "Passed over 1 photo without a caption" in shown
    assert "captions.csv, line 4: The photo '2.png' is not under the upload." in shown


def test_errors_name_the_forms_fields_which_then_mend_them(opened, tmp_path):
    files = captioned(3, "x,A dog sits.", "foo,baz,bar")
    app = uploaded(opened("runs", do="Import"), {"mine.csv": files["captions.csv"]})
    (error,) = [one.value.replace("\\", "") for one in app.error]
    assert error.startswith("mine.csv") and "“Photo column” and “Caption column”" in error
    shown = said(fill(app, {"Photo column": "foo", "Caption column": "bar"}))
    assert "“Photos' folder”" in shown and "--" not in shown and "uploads" not in shown
    (tmp_path / "photos").mkdir()
    for name in ("0.png", "1.png", "2.png"):
        (tmp_path / "photos" / name).write_bytes(files[name])
    assert "3 found, 0 missing" in said(fill(app, {"Photos' folder": str(tmp_path / "photos")}))


@pytest.mark.parametrize(
    ("photos", "mend"), [((0, 1, 2), "Keep the first 3 photos"), ((2, 7, 9), "Keep only what is predicted")]
)
def test_predictions_for_some_photos_are_scored_on_those(opened, twelve, runs, vlparse, photos, mend):
    app = fill(opened("runs", do="Import"), {"Run's name": "theirs", "Captions and gold": "dogs, dev"})
    shown = said(uploaded(app, {"theirs.jsonl": twelve(photos)}, "Their file"))
    assert "6 of 24 have a prediction" in shown and "leaves out 18 captions" in shown and "--" not in shown
    assert "6 of 6 have a prediction" in said(press(app, mend))
    press(app, "Import the predictions")
    assert json.loads(vlparse("evaluate", "--pred", runs / "theirs", "--json")[1])["dda"] == 100
    assert len(Run.open(runs / "theirs").gold()) == 6


def test_boxes_of_another_convention_are_refused_in_the_forms_words_and_then_shown(opened, twelve):
    line = {"image": "0.png", "text": "dog0 sits", "spans": [{"phrase": "dog0", "boxes": [[25, 20, 10, 5]]}]}
    app = fill(opened("runs", do="Import"), {"Captions and gold": "dogs, dev"})
    assert "“Boxes” xywh “Units” pixels" in said(uploaded(app, {"g.jsonl": json.dumps(line)}, "Their file"))
    assert fill(app, {"Boxes": "xywh"}).dataframe[1].value["First box's corners"][0] == "dog0: 25, 20, 35, 25"


def test_the_commands_say_what_they_did(vlparse, twelve):
    Path("fr.conllu").write_text((FRENCH + "\n") * 5, encoding="utf-8")
    told = vlparse("data", "conllu", "fr.conllu", "--output", "data/fr")[2]
    assert "use --split dev" in told and "use --language fr" in told
    assert Dataset.open(Path("data/fr")).language == "en"
    Path("p.jsonl").write_text(twelve((0, 1, 2)))
    command = ("import", "p.jsonl", "--dataset", "data/dogs", "--output", "runs/p")
    assert "use --photos 3" in vlparse(*command)[2]
    assert "Passed over 2 predictions" in vlparse(*command, "--photos", 2)[2]


def test_a_large_source_shows_its_first_records_before_the_rest_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(previews, "AT_A_GLANCE", 3)
    monkeypatch.setattr(previews, "_SMALL_BYTES", 10)
    (file := tmp_path / "dev.conllu").write_text((FRENCH + "\n") * 9, encoding="utf-8")
    for column, made in {
        "Captions": previews.dataset_previews("conllu", file, {}),
        "Predictions": previews.prediction_previews(file, {}),
    }.items():
        assert [(one.counts[0][column], one.is_whole) for one in made] == [("3", False), ("9", True)]


def test_a_process_of_its_own_reads_the_source(tmp_path):
    (file := tmp_path / "dev.conllu").write_text(FRENCH, encoding="utf-8")
    reading, deadline = Reading(request_for("conllu", file, {"split": "70/15/15"})), time.monotonic() + 300
    while not reading.previews and time.monotonic() < deadline:
        time.sleep(0.05)
    assert (reading.previews[0].options, reading.previews[0].rows[0]["Caption"]) == (
        {"language": "fr"},
        "Le chien dort",
    )


@pytest.mark.parametrize(
    ("message", "worded"),
    [
        ("/w/data/d has no photos. Use --model dmv.", "d has no photos. Set “Model” to dmv."),
        ("It needs word vectors. Give --vectors.", "It needs word vectors."),
        ("It is bad. --from names a folder. Try again.", "It is bad. Try again."),
        ("'a --b dog' is odd. Run `vlparse prepare --all`.", "'a --b dog' is odd. Run `vlparse prepare --all`."),
        ("/w/data/.uploads/0123456789ab has no CSV.", "The upload has no CSV."),
        ("Cannot read /w/data/.uploads/0123456789ab/a/b.csv or /c.csv.", "Cannot read a/b.csv or /c.csv."),
    ],
)
def test_a_jobs_message_has_no_flag_and_no_inner_path(message, worded):
    assert in_forms_words(message, FIELDS["train"], [Path("/w/data")]) == worded
