import json
import shutil
import socket
from xml.etree import ElementTree

import pytest

from vlparse_core.formats.photo import photo_path
from vlparse_core.store.checkpoint import weights_hash
from vlparse_core.store.run import Run

KEYS = {"id", "tokens", "tags", "heads", "head_posteriors", "alignments", "scene_graph", "score"}


@pytest.fixture
def parse_file(tmp_path, vlparse):
    def run(*pairs):
        (tmp_path / "pairs.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
        status, _, errors = vlparse("parse", "--input", tmp_path / "pairs.jsonl", "--output", tmp_path / "parses.jsonl")
        return status, [json.loads(line) for line in (tmp_path / "parses.jsonl").read_text().splitlines()], errors

    return run


def test_captions_alone_parse_without_the_detector(parse_file, monkeypatch):
    monkeypatch.setattr(
        "vlparse_core.vision.download.model_folder", lambda model: pytest.fail("asked for the detector")
    )
    status, (raw, given), _ = parse_file(
        {"id": 1, "text": "A dog runs."},
        {"id": "b", "tokens": ["dogs", "bark"], "tags": ["NNS", "NN"], "heads": [0, 1]},
    )
    assert (status, set(raw)) == (0, KEYS)
    assert (raw["id"], raw["tags"], raw["heads"]) == (1, ["DT", "NN", "VBZ", "."], [2, 3, 0, 3])
    assert (given["id"], given["tags"], given["heads"]) == ("b", ["NNS", "NN"], [0, 1])


def test_photos_are_found_beside_the_file_and_failures_keep_their_place(detector, tmp_path, parse_file):
    shutil.copy(photo_path("sample:cat"), tmp_path / "cat.png")
    status, lines, errors = parse_file(
        {"id": "no photo", "text": "A cat", "image": "pairs.jsonl"},
        {"id": "good", "text": "A cat", "image": "cat.png"},
        {"id": "empty", "text": " ", "image": "cat.png"},
        {"id": "no caption"},
    )
    assert status == 3
    assert "3 of the inputs failed" in errors
    assert [set(line) for line in lines] == [
        {"id", "error"},
        KEYS | {"image", "proposals", "candidates"},
        *[{"id", "error"}] * 2,
    ]
    assert "not a photo" in lines[0]["error"]
    assert "caption is empty" in lines[2]["error"]
    cat = lines[1]["alignments"][1]
    assert cat == lines[1]["candidates"][1][0]
    assert (cat["type"], len(lines[1]["candidates"][1])) == ("object", 5)
    assert cat["boxes"][0] in lines[1]["proposals"]


def test_one_photo_prints_json_and_draws_an_svg(detector, tmp_path, vlparse):
    status, output, _ = vlparse("parse", "sample:cat", "A striped cat.", "--svg", tmp_path / "cat.svg")
    assert (status, json.loads(output)["heads"]) == (0, [3, 3, 0, 3])
    assert ElementTree.parse(tmp_path / "cat.svg").find(".//*[@data-name='box-1']") is not None


def test_evaluate_reads_conll_against_jsonl(tmp_path, vlparse):
    (tmp_path / "gold.conllx").write_text(
        "1\tdogs\t_\tNNS\tNNS\t_\t2\tnsubj\t_\t_\n2\trun\t_\tVBP\tVBP\t_\t0\troot\t_\t_\n"
    )
    (tmp_path / "pred.jsonl").write_text('{"id": "a", "tokens": ["dogs", "run"], "heads": [0, 1]}')
    _, output, _ = vlparse("evaluate", "--gold", tmp_path / "gold.conllx", "--pred", tmp_path / "pred.jsonl", "--json")
    assert json.loads(output) == {"dda": 0, "uda": 50}


def test_predict_refuses_the_gold_of_other_captions(tmp_path, vlparse, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs.jsonl").write_text('{"id": "a", "text": "dogs run"}')
    (tmp_path / "gold.jsonl").write_text('{"id": "b", "tokens": ["dogs", "run"], "heads": [2, 0]}')
    status, _, errors = vlparse("predict", "pairs.jsonl", "--gold", "gold.jsonl", "--output", "run")
    assert (status, (tmp_path / "run").exists()) == (1, False)
    assert "No id is on both sides" in errors


def test_the_whole_path_from_outside_files_to_scores(detector, tmp_path, vlparse, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("source/Sentences", "source/Annotations"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("cat", "rocket", "coffee"):
        shutil.copy(photo_path(f"sample:{name}"), f"source/{name}.png")
    spoon = "<xmin>322</xmin><ymin>65</ymin><xmax>428</xmax><ymax>328</ymax>"
    for name, text in {
        "train.token.txt": "cat.png#0\tA cat with green eyes .\nrocket.png#0\tA rocket under the sky .",
        "train.txt": "cat\nrocket",
        "dev.txt": "coffee",
        "Sentences/coffee.txt": "[/EN#1/other A spoon] shines .",
        "Annotations/coffee.xml": f"<annotation><object><name>1</name><bndbox>{spoon}</bndbox></object></annotation>",
    }.items():
        (tmp_path / "source" / name).write_text(text)

    assert vlparse("data", "flickr", "source", "--output", "data")[0] == 0
    assert "`vlparse features` makes one" in vlparse("train", "data", "--output", "model")[2]
    assert vlparse("features", "data", "--split", "train")[0] == 0
    assert vlparse("train", "data", "--output", "model", "--epochs", 1)[0] == 0
    assert vlparse("predict", "data", "--checkpoint", "model", "--output", "runs/dev")[0] == 0
    kept = Run.open(tmp_path / "runs/dev").checkpoint
    assert (kept["name"], kept["sha256"], kept["training"]["epochs"]) == ("model", weights_hash(tmp_path / "model"), 1)
    scores = json.loads(vlparse("evaluate", "--pred", "runs/dev", "--json")[1])
    assert (scores["object"], scores["attribute"], scores["dda"]) == (100, None, None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["parse", "sample:cat", " "], "caption is empty"),
        (["parse", __file__, "A cat"], "not a photo"),
        (["parse", "A cat"], "Give either PHOTO"),
        (["parse", "--input", "a.jsonl", "--output", "a.jsonl"], "would replace the input"),
        (["evaluate", "--gold", "nowhere.conllu", "--pred", "a.jsonl"], "Cannot read nowhere.conllu"),
    ],
)
def test_a_mistake_is_one_line_and_status_one(vlparse, arguments, message):
    status, output, errors = vlparse(*arguments)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors


def test_a_port_in_use_is_named(vlparse):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert "is in use" in vlparse("app", "--no-browser", "--port", server.getsockname()[1])[2]
