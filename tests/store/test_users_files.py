"""No command loses a file that it did not write."""

import json
import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.conftest import HalvesExtractor
from vlparse_core.formats.conll import write_conll
from vlparse_core.formats.jsonl import write_parses
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.run import Run, write_run
from vlparse_core.structure import Failure

STORED = Path(__file__).parent
KARPATHY = {"images": [{"filename": "a.png", "split": "val", "sentences": [{"raw": "A dog."}]}], "dataset": "mine"}


def lay_out(parse):
    """In the working folder: a photo, files of its caption, and a run and a dataset with gold."""
    Path("photos").mkdir()
    parse = replace(parse, image=HalvesExtractor.draw(Path("photos/a.png").absolute(), 1, 2))
    Path("photos/captions.csv").write_text("image,caption\na.png,A brown dog sits on grass.\n")
    Path("words.jsonl").write_text('{"text": "A dog sits."}\n')
    Path("empty.jsonl").write_text('{"id": "nothing", "text": ""}\n')
    Path("sentences.txt").write_text("A dog sits.\nA dog runs.\n")
    write_parses(Path("parses.jsonl"), [parse])
    write_conll(
        Path("trees.conllu"), [replace(parse, relations=("det", "amod", "nsubj", "root", "prep", "pobj", "punct"))]
    )
    write_run(Path("run"), [parse], [parse])


@pytest.fixture
def work(tmp_path, monkeypatch, dog_parse, vlparse):
    monkeypatch.chdir(tmp_path)
    lay_out(dog_parse)
    assert vlparse("data", "conllu", "trees.conllu", "--split", "dev", "--output", "data")[0] == 0
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def is_refused(vlparse, command, cause):
    """With status 1 and this cause, and with every file in the working folder as it was."""
    before = contents(".")
    status, _, said = vlparse(*command.split())
    assert (status, cause in " ".join(said.split())) == (1, True), said
    return contents(".") == before


FOLDER_WRITERS = {
    "data folder": "data folder photos --split dev --output out",
    "data conllu": "data conllu trees.conllu --split dev --output out",
    "data shapes": "data shapes --photos 5 --output out",
    "data silver": "data silver out trees.conllu",
    "predict": "predict words.jsonl --output out",
    "import": "import parses.jsonl --output out",
    "import gold": "import parses.jsonl --gold trees.conllu --output out",
    "train": "train training --model left --output out",
    "start": "annotate start run --output out",
    "pictures": "export run --format dot --output out",
    "features": "features training --extractor npz --from npz --features out",
}
OUR_NAMES = (
    *("dataset.json", "run.json", "checkpoint.json", "refinement.json", "features.json", "captions.parquet"),
    *("parses.parquet", "gold.parquet", "weights.safetensors", "curves.csv", "refinement.sqlite", "sentences.csv"),
    *("gold/dev.jsonl", "gold/other.jsonl", "gold/mine.conllu", "silver/dev.jsonl", "scenes/dev.jsonl", "gold"),
    *("synthetic-photos/shapes-0001.png", "synthetic-photos/shapes-0900.png", ".index/mine.txt", "00001-dog.dot"),
    *("features/mine.npy", "notes.md", "out.unfinished.safetensors", "out.old", ".out.mine"),
)
FOREIGN = ("mine", "[]", '{"version": 1}', '{"version": "1.0", "splits": ["dev"]}', json.dumps(KARPATHY))
PLANTS = st.dictionaries(
    st.tuples(st.sampled_from(["out", "out", "out", "."]), st.sampled_from(OUR_NAMES)),
    st.sampled_from(FOREIGN),
    min_size=1,
    max_size=12,
)


@pytest.mark.parametrize("writer", FOLDER_WRITERS)
@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(earlier=st.sampled_from([None, "itself", "itself", *FOLDER_WRITERS]), plants=PLANTS)
@example(earlier="itself", plants={(place, name): "mine" for place in ("out", ".") for name in OUR_NAMES})
@example(earlier=None, plants={("out", name): FOREIGN[2] for name in OUR_NAMES})
@pytest.mark.slow
def test_foreign_files_in_and_around_a_writers_folder_stay_as_they_were(
    writer, earlier, plants, tmp_path_factory, dog_parse, vlparse
):
    with chdir(tmp_path_factory.mktemp("planted")):
        lay_out(dog_parse)
        Path("npz").mkdir()
        np.savez("npz/a.npz", boxes=[[0, 0, 4, 8]], features=[[1.0, 2.0]])
        assert vlparse("data", "folder", "photos", "--split", "train", "--output", "training")[0] == 0
        if earlier == "itself":
            if writer == "data silver":
                vlparse(*FOLDER_WRITERS["data conllu"].split())
            assert vlparse(*FOLDER_WRITERS[writer].split())[0] == 0
        elif earlier:
            vlparse(*FOLDER_WRITERS[earlier].split())
        planted = {}
        for (place, name), text in plants.items():
            if not (path := Path(place, name)).exists() and not any(parent.is_file() for parent in path.parents):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
                planted[path] = (text, path.stat().st_ino)
        before = contents(".")
        status, _, _ = vlparse(*FOLDER_WRITERS[writer].split())
        assert {path: (path.read_text(), path.stat().st_ino) for path in planted} == planted
        assert status == 0 or contents(".") == before


FILE_WRITERS = {
    "export run --output {}": ".jsonl",
    "export data --output {}": ".json",
    "export parses.jsonl --output {}": ".conllu",
    "export run --format dot --output {}": ".zip",
    "export run --sentence 1 --output {}": ".csv",
    "parse --input words.jsonl --output {}": ".jsonl",
    "annotate rewrite trees.conllu --output {}": ".jsonl",
    "syntax --input sentences.txt --output {}": ".txt",
    "neighborhood induce sentences.txt --output {}": ".json",
}


@pytest.mark.parametrize("command", FILE_WRITERS)
def test_a_file_is_replaced_unless_it_is_a_stores_or_a_foreign_table(work, vlparse, command):
    """Each protected file is named through a link, which gives it the suffix that the command asks for."""
    name = Path(f"out{FILE_WRITERS[command]}")
    assert vlparse(*command.format(name).split())[0] == 0
    written = name.read_bytes()
    assert (vlparse(*command.format(name).split())[0], len(name.read_bytes())) == (0, len(written))
    for kind in ("checkpoint", "features", "refinement"):
        shutil.copytree(STORED / "version_1" / kind, kind)
    stored = [path for kind in ("run", "data", "checkpoint", "features", "refinement") for path in contents(kind)]
    for path in [*stored, Path("photos/captions.csv")]:
        name.unlink()
        name.symlink_to(path)
        assert is_refused(vlparse, command.format(name), "would be lost")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("export run --sentence 1 --output photos/a.png", "one of the source's photos"),
        ("parse photos/a.png dog --svg photos/a.png", "one of the source's photos"),
        ("parse --input parses.jsonl --output photos/a.png", "one of the source's photos"),
        ("export run --output photos/captions.csv", "a table that vlparse did not export"),
        ("export run --output data/gold/dev.jsonl", "part of the dataset"),
        ("export run --output data/dataset.json", "part of the dataset"),
        ("export parses.jsonl --output parses.jsonl", "would replace the input"),
        ("export run --output new/../photos/captions.csv", "a table that vlparse did not export"),
        ("import parses.jsonl --output new/../photos", "is not a run folder"),
        ("export run --output words.jsonl", "a file of captions that vlparse did not export"),
        ("export run --output karpathy.json", "a file of captions that vlparse did not export"),
        ("syntax --input sentences.txt --output kaggle.txt", "a table that vlparse did not export"),
        ("export run --output grammar.json", "a stored grammar"),
        ("export run --output results.tex", "a table that vlparse did not export"),
        ("syntax --input sentences.txt --output Flickr8k.token.txt", "a table that vlparse did not export"),
    ],
)
def test_what_a_single_file_may_not_replace_is_named(work, vlparse, command, cause):
    shutil.copy(STORED / "version_1/grammar.json", ".")
    Path("karpathy.json").write_text(json.dumps(KARPATHY, indent=1))
    Path("kaggle.txt").write_text("image_name| comment_number| comment\na.png| 0| A dog.\n")
    Path("results.tex").write_text("\\begin{tabular}{lr}\nModel & DDA \\\\\n\\end{tabular}\n")
    Path("Flickr8k.token.txt").write_text("a.png#0\tA dog.\na.png#1\tA pet.\n")
    assert is_refused(vlparse, command, cause)


def test_a_datasets_drawn_photos_and_its_linked_gold_belong_to_it(work, vlparse):
    assert vlparse("data", "shapes", "--photos", 5, "--output", "shapes")[0] == 0
    Path("shapes/gold").rename("elsewhere")
    Path("shapes/gold").symlink_to("../elsewhere")
    for name in ("synthetic-photos/shapes-0000.png", "gold/dev.jsonl"):
        assert is_refused(vlparse, f"export run --output shapes/{name}", "part of the dataset")


@pytest.mark.parametrize("name", ["figure.svg", "figures.zip"])
def test_pictures_that_have_lost_their_photos_replace_none(work, vlparse, name):
    assert vlparse("export", "run", "--output", name)[0] == 0
    Path("photos").rename("moved")
    assert is_refused(vlparse, f"export run --output {name}", "Every input failed")


@pytest.mark.parametrize("name", ["figure.png", "table.csv", "table.tex"])
def test_an_earlier_export_is_replaced(work, vlparse, dog_parse, name):
    assert vlparse("export", "run", "--output", name)[0] == 0
    earlier = Path(name).read_bytes()
    write_run(Path("run"), [replace(dog_parse, id="another")], None)
    assert (vlparse("export", "run", "--output", name)[0], Path(name).read_bytes() != earlier) == (0, True)


def test_an_exported_table_with_a_column_of_the_users_is_theirs(work, vlparse):
    vlparse("export", "run", "--output", "table.csv")
    Path("table.csv").write_text("".join(f"{line},Remark\n" for line in Path("table.csv").read_text().splitlines()))
    assert is_refused(vlparse, "export run --output table.csv", "a table that vlparse did not export")


def test_a_folder_is_not_ours_for_a_file_with_our_manifests_name(work, vlparse):
    Path("photos/dataset.json").write_text(json.dumps(KARPATHY))
    command = "data folder photos --captions photos/dataset.json --output photos"
    assert is_refused(vlparse, command, "its dataset.json is damaged or is another program's")
    Path("exp").mkdir()
    Path("exp/run.json").write_text('{"version": 1, "note": "my experiment"}')
    Path("exp/gold.parquet").write_text("mine")
    assert is_refused(vlparse, "import parses.jsonl --output exp", "is not a run folder")


def test_a_later_releases_folder_is_not_replaced(work, vlparse):
    Path("run/run.json").write_text('{"version": 99, "note": ""}')
    assert is_refused(vlparse, "import parses.jsonl --output run", "Upgrade vlparse")


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_importing_again_drops_our_layers_and_keeps_the_users_files_among_them(work, vlparse, version):
    shutil.copytree(STORED / f"version_{version}/dataset", "old")
    mine = [Path("old/gold/mine.conllu"), Path("old/gold/test.jsonl")]
    for path in mine:
        path.write_text("mine")
    assert vlparse("data", "folder", "photos", "--split", "dev", "--output", "old")[0] == 0
    assert contents("old").keys() == {*mine, Path("old/dataset.json"), Path("old/captions.parquet")}


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_run_of_any_version_is_replaced_with_its_gold(work, vlparse, version):
    shutil.copytree(STORED / f"version_{version}/run", "old")
    assert vlparse("import", "parses.jsonl", "--output", "old")[0] == 0
    assert contents("old").keys() == {Path("old/run.json"), Path("old/parses.parquet")}


def test_gold_that_the_user_put_in_a_dataset_stays_and_silver_that_we_added_goes(work, vlparse):
    importing = "data folder photos --split dev --output bare"
    assert vlparse(*importing.split())[0] == vlparse("data", "silver", "bare", "trees.conllu")[0] == 0
    shutil.copy("parses.jsonl", "bare/gold/dev.jsonl")
    assert vlparse(*importing.split())[0] == 0
    dataset = Dataset.open(Path("bare"))
    assert (len(dataset.gold("dev")), dataset.silver("dev")) == (1, [])
    assert is_refused(vlparse, "data conllu trees.conllu --split dev --output bare", "vlparse did not write")


@pytest.mark.parametrize("command", ["import ../parses.jsonl", "data conllu ../trees.conllu", "data shapes --photos 5"])
def test_the_folder_that_a_shell_stands_in_stays_that_folder(work, vlparse, monkeypatch, command):
    Path("here").mkdir()
    monkeypatch.chdir("here")
    for _ in range(2):
        assert vlparse(*command.split(), "--output", ".")[0] == 0
        assert Path().samefile(work / "here")
        assert len(list(Path().glob("*.json"))) == 1


@pytest.mark.parametrize(
    ("good", "bad", "output"),
    [
        ("predict words.jsonl", "predict empty.jsonl", "out"),
        ("parse --input words.jsonl", "parse --input empty.jsonl", "out.jsonl"),
        ("syntax --input sentences.txt", "syntax --input long.txt", "out.trees"),
        ("export run --format dot", "export failed --format dot", "out.zip"),
        ("export run", "export failed", "out.csv"),
    ],
)
def test_a_result_is_not_replaced_by_one_in_which_everything_failed(work, vlparse, good, bad, output):
    Path("long.txt").write_text("dog " * 300)
    write_run(Path("failed"), [Failure("nothing", "The caption is empty.")], None)
    assert vlparse(*good.split(), "--output", output)[0] == 0
    assert is_refused(vlparse, f"{bad} --output {output}", f"Every input failed, so {output} is left as it was")


def test_failures_alone_are_written_where_they_replace_nothing(work, vlparse):
    assert vlparse("predict", "empty.jsonl", "--output", "out")[0] == 3
    assert [type(one) for one in Run.open(Path("out")).parses()] == [Failure]
