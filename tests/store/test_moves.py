"""Projects that are renamed, copied or sent away, and photos that move alone."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests.conftest import HalvesExtractor
from tests.formats.reading import read_parses
from vlparse_core.formats.jsonl import write_parses
from vlparse_core.store.dataset import Contents, Dataset, write_dataset
from vlparse_core.store.photo_links import PhotoLinks
from vlparse_core.store.refinement import Refinement
from vlparse_core.store.run import Run, write_run
from vlparse_core.structure import Pair, Scene
from vlparse_core.vision.owlvit import OwlVit

PHOTOS = ("indoors/1.png", "outdoors/1.png", "outdoors/café.png")
STORES = ("data/mine", "runs/mine", "refinements/mine")


def draw_photos(folder, shade=0):
    for number, name in enumerate(PHOTOS):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        HalvesExtractor.draw(folder / name, number, shade)
    return paths_under(folder)


def paths_under(folder):
    return [str(folder / name) for name in PHOTOS]


@pytest.fixture
def project(tmp_path, dog_parse, vlparse):
    """A dataset, a run and an answered refinement, beside their photos."""
    folder = tmp_path / "project"
    images = draw_photos(folder / "photos")
    parses = [replace(dog_parse, id=str(number), image=image) for number, image in enumerate(images)]
    pairs = [Pair(one.id, tokens=one.tokens, image=one.image) for one in parses]
    scenes = [Scene(image, (), ()) for image in images]
    write_dataset(folder / "data/mine", Contents({"dev": pairs}, {"dev": parses}, {"dev": parses}, {"dev": scenes}))
    write_run(folder / "runs/mine", parses, parses)
    vlparse("annotate", "start", folder / "runs/mine", "--annotators", 1, "--output", folder / "refinements/mine")
    for number, parse in enumerate(parses, 1):
        Refinement.open(folder / "refinements/mine").add_answer(number, "first", parse)
    return folder


def photos_of(project):
    """The photos that every part of the three stores names."""
    dataset, run, refinement = (
        kind.open(project / name) for kind, name in zip((Dataset, Run, Refinement), STORES, strict=True)
    )
    parts = [read("dev") for read in (dataset.pairs, dataset.gold, dataset.silver, dataset.scenes)]
    parts += [run.parses(), run.gold(), refinement.samples([1, 2, 3]).values()]
    parts.append(refinement.answer(number, "first").parse for number in (1, 2, 3))
    (images,) = {tuple(one.image for one in part) for part in parts}
    return list(images)


def as_of_earlier_versions(project):
    for name, version in zip(STORES, (3, 3, 1), strict=True):
        (path,) = (project / name).glob("*.json")
        manifest = {
            key: value for key, value in json.loads(path.read_bytes()).items() if key not in ("photos", "files")
        }
        path.write_text(json.dumps(manifest | {"version": version}))


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("place", ["renamed", "a/deeper place"])
def test_stores_that_move_with_their_photos_keep_them(project, tmp_path, move, place):
    move(project, tmp_path / place)
    assert photos_of(tmp_path / place) == paths_under(tmp_path / place / "photos")


def test_stores_that_move_alone_keep_their_photos_though_others_there_have_the_same_names(project, tmp_path):
    shutil.copytree(project, other := tmp_path / "other", ignore=shutil.ignore_patterns("photos"))
    assert photos_of(other) == paths_under(project / "photos")
    draw_photos(other / "photos", shade=7)
    assert photos_of(other) == paths_under(project / "photos")


def test_a_project_that_was_named_through_a_link_keeps_its_photos(project, tmp_path, dog_parse):
    (tmp_path / "link").symlink_to(project)
    write_run(project / "runs/linked", [replace(dog_parse, image=str(tmp_path / "link/photos" / PHOTOS[0]))], None)
    moved = project.rename(tmp_path / "moved")
    assert Run.open(moved / "runs/linked").parses()[0].image == paths_under(moved / "photos")[0]


@pytest.mark.parametrize("linked", ["photos", "runs"])
@pytest.mark.parametrize("move", [shutil.move, shutil.copytree], ids=["renamed", "copied without links"])
def test_a_project_with_a_linked_folder_keeps_its_photos(tmp_path, dog_parse, linked, move):
    (project := tmp_path / "project").mkdir()
    (scratch := tmp_path / "scratch/deep/down").mkdir(parents=True)
    (project / linked).symlink_to(scratch)
    image = Path(draw_photos(project / "photos")[0]).resolve()
    write_run(project / "runs/mine", [replace(dog_parse, image=str(image))], None)
    move(project, moved := tmp_path / "moved")
    if move is shutil.copytree:
        shutil.rmtree(project)
        shutil.rmtree(scratch)
    assert Path(Run.open(moved / "runs/mine").parses()[0].image).samefile(moved / "photos" / PHOTOS[0])


def test_gold_with_relative_paths_moves_and_is_relinked_with_its_run(project, tmp_path, dog_parse, vlparse):
    write_parses(gold := project / "gold.jsonl", [replace(dog_parse, image=f"photos/{PHOTOS[0]}")])
    assert vlparse("import", gold, "--gold", gold, "--output", project / "runs/new")[0] == 0
    write_run(project / "runs/old", Run.open(project / "runs/new").parses(), read_parses(gold))
    shutil.move(project / "photos", tmp_path / "disk/photos")
    assert vlparse("relink", project / "runs", "--images", tmp_path / "disk")[0] == 0
    new, old = Run.open(project / "runs/new"), Run.open(project / "runs/old")
    assert {new.gold()[0].image, new.parses()[0].image, old.parses()[0].image} == {
        paths_under(tmp_path / "disk/photos")[0]
    }


def test_a_project_from_windows_keeps_its_photos(project):
    links = PhotoLinks.of(project / "runs/mine", {"photos": {"home": r"C:\Users\me\project\runs\mine"}})
    assert links.path(r"C:\Users\me\project\photos\indoors\1.png") == paths_under(project / "photos")[0]


def test_what_is_added_after_a_move_follows_the_next_one(project, tmp_path, vlparse):
    moved = project.rename(tmp_path / "moved")
    refinement = Refinement.open(moved / "refinements/mine")
    refinement.add_answer(1, "first", refinement.sample(1))
    assert vlparse("annotate", "merge", refinement.folder, "--output", moved / "data/mine")[0] == 0
    again = moved.rename(tmp_path / "again")
    assert photos_of(again) == paths_under(again / "photos")


@pytest.mark.parametrize(
    "command",
    [
        "export data/mine --output out.jsonl",
        "export data/mine/gold/dev.jsonl --output out.jsonl",
        "export runs/mine --output out.jsonl",
        "annotate merge refinements/mine --output out.jsonl",
        "import data/mine/gold/dev.jsonl --gold bare.jsonl --output out",
        "import bare.jsonl --dataset data/mine --output out",
        "import bare.jsonl --gold data/mine/gold/dev.jsonl --output out",
    ],
)
def test_what_is_made_from_a_moved_project_names_its_photos(project, tmp_path, vlparse, monkeypatch, command):
    monkeypatch.chdir(moved := project.rename(tmp_path / "moved"))
    write_parses(Path("bare.jsonl"), [replace(one, image=None) for one in Run.open(Path("runs/mine")).parses()])
    assert vlparse(*command.split())[0] == 0
    made = [read_parses(Path("out.jsonl"))] if "out.jsonl" in command else []
    made = made or [(run := Run.open(Path("out"))).parses(), *([] if "--gold bare" in command else [run.gold()])]
    for parses in made:
        assert [one.image for one in parses] == paths_under(moved / "photos")


def test_a_moved_project_predicts_from_its_cache(detector, project, tmp_path, vlparse, monkeypatch):
    assert vlparse("predict", project / "data/mine", "--photos", 1, "--output", project / "runs/before")[0] == 0
    monkeypatch.chdir(moved := project.rename(tmp_path / "moved"))
    monkeypatch.setattr(OwlVit, "regions_of", lambda *_: pytest.fail("The detector ran."))
    assert vlparse("predict", "data/mine", "--photos", 1, "--output", "runs/after")[0] == 0
    before, after = Run.open(Path("runs/before")), Run.open(Path("runs/after"))
    assert (before.parses(), before.gold()) == (after.parses(), after.gold())
    assert after.parses()[0].image == paths_under(moved / "photos")[0]
    assert before.prediction["features"] == str(moved / "data/mine/features")
    assert vlparse("export", "runs/before", "--output", "figure.svg")[0] == 0
    assert "data:image/" in Path("figure.svg").read_text()


@pytest.mark.parametrize("is_old", [False, True])
def test_one_command_relinks_a_projects_photos_and_they_then_move_with_it(project, tmp_path, vlparse, is_old):
    if is_old:
        as_of_earlier_versions(project)
    data = {path: path.read_bytes() for path in project.rglob("*.*") if path.suffix not in (".json", ".png")}
    written = Run.open(project / "runs/mine").written
    (project / "photos").rename(project / "pictures")
    status, _, said = vlparse("relink", project, "--images", project / "pictures")
    assert (status, " ".join(said.split()).count("Found 3 of 3 photos."), "changed" in said) == (0, 3, False)
    assert photos_of(project) == paths_under(project / "pictures")
    assert ({path: path.read_bytes() for path in data}, Run.open(project / "runs/mine").written) == (data, written)
    moved = project.rename(tmp_path / "moved")
    assert photos_of(moved) == paths_under(moved / "pictures")


@pytest.mark.parametrize("is_old", [False, True])
def test_a_wrong_folder_is_mended_by_relinking_again(project, tmp_path, vlparse, is_old):
    if is_old:
        as_of_earlier_versions(project)
    (project / "photos").rename(tmp_path / "right")
    draw_photos(tmp_path / "wrong", shade=7)
    assert ("changed" in vlparse("relink", project, "--images", tmp_path / "wrong")[2]) != is_old
    assert vlparse("relink", project, "--images", tmp_path / "right")[0] == 0
    assert photos_of(project) == paths_under(tmp_path / "right")


def test_photos_that_are_not_lost_are_relinked_only_to_their_copies(project, tmp_path, vlparse):
    draw_photos(tmp_path / "others", shade=7)
    vlparse("relink", project, "--images", tmp_path / "others")
    assert photos_of(project) == paths_under(project / "photos")
    vlparse("relink", project, "--images", shutil.copytree(project / "photos", tmp_path / "copies"))
    assert photos_of(project) == paths_under(tmp_path / "copies")


def test_photos_that_went_to_several_places_are_relinked_in_turn(project, tmp_path, vlparse):
    for place, name in (("one", "indoors"), ("two", "outdoors")):
        shutil.move(project / "photos" / name, tmp_path / place / name)
    (decomposed := tmp_path / "two/outdoors/cafe\u0301.png").hardlink_to(tmp_path / "two" / PHOTOS[2])
    (tmp_path / "two" / PHOTOS[2]).unlink()
    status, _, said = vlparse("relink", project, "--images", tmp_path / "one")
    assert (status, "2 of the inputs failed" in said) == (3, True)
    assert photos_of(project) == [str(tmp_path / "one" / PHOTOS[0]), *paths_under(project / "photos")[1:]]
    assert vlparse("relink", project, "--images", tmp_path / "two")[0] == 0
    assert photos_of(project) == [str(tmp_path / "one" / PHOTOS[0]), str(tmp_path / "two" / PHOTOS[1]), str(decomposed)]


def test_a_file_that_could_be_either_of_two_photos_is_given_to_neither(project, tmp_path, vlparse):
    shutil.move(project / "photos/outdoors", tmp_path / "flat")
    shutil.rmtree(project / "photos")
    status, _, said = vlparse("relink", project / "runs/mine", "--images", tmp_path / "flat")
    assert (status, "Keep the photos' own folders" in " ".join(said.split())) == (3, True)
    images = [one.image for one in Run.open(project / "runs/mine").parses()]
    assert images == [*paths_under(project / "photos")[:2], str(tmp_path / "flat/café.png")]


@pytest.mark.parametrize(("store", "cause"), [("project", "Found none of the photos"), ("empty", "is no dataset")])
def test_relinking_that_finds_nothing_says_so(project, tmp_path, vlparse, store, cause):
    shutil.rmtree(project / "photos")
    (tmp_path / "empty").mkdir()
    status, _, said = vlparse("relink", tmp_path / store, "--images", tmp_path / "empty")
    assert (status, cause in " ".join(said.split())) == (1, True)


def test_a_command_that_misses_the_photos_names_the_mend(project, tmp_path, vlparse, monkeypatch):
    monkeypatch.chdir(project)
    command = ("export", "runs/mine", "--sentence", 1, "--output", "figure.svg")
    assert "relink" not in vlparse(*command)[2].replace(str(tmp_path), "")
    shutil.rmtree("photos")
    assert "vlparse relink runs/mine --images FOLDER" in " ".join(vlparse(*command)[2].split())
