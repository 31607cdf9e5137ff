"""The field that says where photos have moved to."""

import shutil
from dataclasses import replace

import pytest

from tests.app.test_pages import labelled, said
from vlparse_core.annotation.refinement.starting import start_refinement
from vlparse_core.formats.photo import photo_path
from vlparse_core.store.dataset import Contents, Dataset, write_dataset
from vlparse_core.store.refinement import Refinement
from vlparse_core.store.run import Run, write_run
from vlparse_core.structure import Pair


@pytest.fixture
def moved(runs, dog_parse):
    """The folder that the one photo of a dataset, a run and a refinement has moved to."""
    (photos := runs.parent / "photos").mkdir()
    parse = replace(dog_parse, image=str(shutil.copy(photo_path("sample:cat"), photos / "cat.png")))
    write_run(runs / "mine", [parse], None)
    write_dataset(runs.parent / "data/mine", Contents({"dev": [Pair("a", tokens=parse.tokens, image=parse.image)]}))
    start_refinement(runs / "mine", runs.parent / "refinements/mine", 1)
    return photos.rename(runs.parent / "pictures")


def find_in(app, folder):
    labelled(app.text_input, "Their folder now").set_value(f'"{folder}"')
    return labelled(app.button, "Find the photos").click().run()


def test_explore_shows_the_photo_once_it_is_told_the_folder(moved, runs, opened):
    app = opened("explore")
    assert "shown without its photo" in said(app)
    assert "is not a folder" in said(find_in(app, moved / "nowhere"))
    assert "None of them was found" in said(find_in(app, runs))
    shown = said(find_in(app, moved))
    assert ("without its photo" in shown, "are missing" in shown) == (False, False)
    assert Run.open(runs / "mine").parses()[0].image == str(moved / "cat.png")


def test_refine_relinks_its_refinement(moved, runs, opened):
    assert "are missing" not in said(find_in(opened("refine"), moved))
    assert Refinement.open(runs.parent / "refinements/mine").sample(1).image == str(moved / "cat.png")


def test_the_forms_of_runs_relink_a_dataset(moved, runs, opened):
    find_in(opened("runs").segmented_control(key="do").set_value("Train and predict").run(), moved)
    assert Dataset.open(runs.parent / "data/mine").pairs("dev")[0].image == str(moved / "cat.png")


def test_the_demo_takes_no_folder(moved, opened, monkeypatch):
    monkeypatch.setenv("VLPARSE_DEMO", "1")
    shown = said(opened("explore"))
    assert ("without its photo" in shown, "are missing" in shown) == (True, False)
