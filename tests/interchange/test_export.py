import json
from dataclasses import replace

import pytest
from PIL import Image

from tests.formats.reading import read_parses
from vlparse_core.formats.by_suffix import each_pair
from vlparse_core.formats.jsonl import to_record
from vlparse_core.interchange.export import export
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.run import Run, write_run
from vlparse_core.structure import Failure


@pytest.fixture
def exported(tmp_path, vlparse):
    def run(source, name, *options):
        status, _, errors = vlparse("export", source, "--output", tmp_path / name, *options)
        return status, errors, read_parses(tmp_path / name) if status != 1 else None

    return run


@pytest.mark.parametrize("name", ["out.jsonl", "out.CoNLLU"])
def test_a_run_survives_export_and_import(tmp_path, vlparse, exported, gold, name):
    write_run(tmp_path / "run", gold, gold[:1])
    assert exported(tmp_path / "run", name, "--layer", "gold")[2] == gold[:1]
    assert exported(tmp_path / "run", name)[::2] == (0, gold)
    assert vlparse("import", tmp_path / name, "--output", tmp_path / "back")[0] == 0
    assert Run.open(tmp_path / "back").parses() == gold


def test_vlparse_json_scores_as_the_gold_that_it_was_written_from(tmp_path, vlparse, exported, dataset):
    assert exported(dataset, "vlparse.json")[0] == 0
    assert json.loads((tmp_path / "vlparse.json").read_text())["dog"]["image"]["width"] == 200
    assert vlparse("import", tmp_path / "vlparse.json", "--dataset", dataset, "--output", tmp_path / "run")[0] == 0
    for sides in (("--pred", tmp_path / "run"), ("--pred", tmp_path / "run", "--gold", tmp_path / "vlparse.json")):
        scores = json.loads(vlparse("evaluate", "--json", *sides)[1])
        names = ("dda", "uda", "all", "object", "attribute", "relationship", "first", "second")
        assert [scores[name] for name in names] == [100] * len(names)


def test_alignments_without_a_graph_and_a_photo_beside_the_file_reach_vlparse_json(exported, written, dog_parse):
    path = written("p.jsonl", to_record(replace(dog_parse, scene_graph=(), image="dog.png")))
    assert "size of the photo" in exported(path, "out.json")[1]
    Image.new("RGB", (200, 100)).save(path.with_name("dog.png"))
    (back,) = exported(path, "out.json")[2]
    assert [back.alignment(token).boxes for token in range(1, 8)] == [one.boxes for one in dog_parse.alignments]


def test_a_datasets_layers_and_splits(tmp_path, vlparse, exported, dataset, gold):
    Dataset.open(dataset).write_parses("silver", "dev", gold[1:])
    assert exported(dataset, "gold.conllu")[2] == gold
    assert exported(dataset, "silver.jsonl", "--layer", "silver")[2] == gold[1:]
    captions = exported(dataset, "captions.conllu", "--layer", "captions", "--split", "dev")[2]
    assert [(one.tokens, set(one.heads), one.alignments) for one in captions] == [
        (g.tokens, {None}, None) for g in gold
    ]
    vlparse("export", dataset, "--layer", "captions", "--split", "train", "--output", tmp_path / "pairs.jsonl")
    assert list(each_pair(tmp_path / "pairs.jsonl")) == Dataset.open(dataset).pairs("train")


@pytest.mark.parametrize(("name", "status", "count"), [("o.jsonl", 0, 2), ("o.conllu", 3, 1), ("o.json", 3, 1)])
def test_a_failure_is_written_or_listed(tmp_path, exported, gold, name, status, count):
    write_run(tmp_path / "run", [Failure("lost", "No photo."), gold[0]], None)
    found, errors, parses = exported(tmp_path / "run", name)
    assert (found, len(parses), "lost: " in errors) == (status, count, status == 3)


@pytest.mark.parametrize(
    ("source", "name", "options", "message"),
    [
        ("data", "notes.txt", (), "End it in .jsonl"),
        ("data", "data/dataset.json", (), "is part of the dataset"),
        ("data", "data/gold/dev.jsonl", ("--layer", "captions"), "is part of the dataset"),
        ("data/gold/dev.jsonl", "data/gold/dev.jsonl", (), "is part of the dataset"),
        ("data", "o.jsonl", ("--layer", "silver"), "has no silver"),
        ("data", "o.jsonl", ("--split", "dev", "--split", "train"), "The split train"),
        ("data/gold", "o.jsonl", (), "neither a run nor a dataset"),
        ("data/gold/dev.jsonl", "o.jsonl", ("--split", "dev"), "Leave out --split"),
    ],
)
@pytest.mark.usefixtures("dataset")
def test_a_refusal_changes_no_file(tmp_path, exported, source, name, options, message):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    (tmp_path / "notes.txt").write_text("Mine.")
    before = files()
    status, errors, _ = exported(tmp_path / source, name, *options)
    assert (status, message in errors, files()) == (1, True, before)


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        *((name, None, "The first failure: No photo.") for name in ("o.jsonl", "o.conllu", "o.json")),
        ("o.json", {"image": None}, "nothing that vlparse.json can hold"),
        ("o.json", {"image": "/lost.jpg"}, "nothing that vlparse.json can hold"),
    ],
)
def test_an_export_of_nothing_leaves_the_earlier_file(tmp_path, exported, written, dog_parse, name, changes, message):
    parse = Failure("a", "No photo.") if changes is None else replace(dog_parse, **changes)
    source = written("p.jsonl", to_record(parse))
    (tmp_path / name).write_text("Earlier.")
    status, errors, _ = exported(source, name)
    assert (status, message in errors, (tmp_path / name).read_text()) == (1, True, "Earlier.")


@pytest.mark.parametrize("suffix", [".jsonl", ".conllu"])
@pytest.mark.parametrize(
    ("folder", "expected"),
    [("in", "./photos/dog.png"), (".", "in/photos/dog.png"), ("link", "../../in/photos/dog.png")],
)
def test_a_relative_path_leads_to_the_same_photo_from_the_export(tmp_path, exported, suffix, folder, expected):
    for made in ("in/photos", "far/away"):
        (tmp_path / made).mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "far/away")
    (photo := tmp_path / "in/photos/dog.png").touch()
    others = [str(photo), "sample:cat", "only-a-name.jpg", None]
    lines = (json.dumps({"tokens": ["Hi"], "image": image}) for image in ["./photos/dog.png", *others])
    (tmp_path / "in/p.jsonl").write_text("\n".join(lines))
    parses = exported(tmp_path / "in/p.jsonl", f"{folder}/out{suffix}")[2]
    assert [parse.image for parse in parses] == [expected, *others]
    assert (tmp_path / folder / expected).samefile(photo)


@pytest.mark.parametrize("source", ["run", "p.jsonl"])
def test_rows_are_taken_in_the_order_given(tmp_path, written, dog_parse, source):
    parses = [replace(dog_parse, id=name) for name in "abcd"]
    write_run(tmp_path / "run", parses, None)
    written("p.jsonl", *map(to_record, parses))
    assert export(tmp_path / source, tmp_path / "o.conllu", rows=[3, -1, 0, 4, 2]) == (3, [])
    assert [parse.id for parse in read_parses(tmp_path / "o.conllu")] == ["d", "a", "c"]
