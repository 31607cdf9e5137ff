import json
from pathlib import Path

import pytest

import vlparse_core as vl
from vlparse_core.formats.by_suffix import write_parses


def test_training_and_predicting_give_what_the_commands_give(runs, system, vlparse):
    write_parses(Path("trees.conllu"), system(0))
    assert vlparse("data", "conllu", "trees.conllu", "--split", "train", "--output", "data")[0] == 0
    folder = vl.train("data", "model", model="dmv", epochs=1, device="cpu")
    assert vlparse("train", "data", "--output", "other", "--model", "dmv", "--epochs", "1", "--device", "cpu")[0] == 0
    assert (folder / "weights.safetensors").read_bytes() == Path("other/weights.safetensors").read_bytes()
    run = vl.predict("data", "runs/mine", split="train", checkpoint=vl.Parser.load(folder, "cpu"), note="Mine.")
    assert vlparse("predict", "data", "--split", "train", "--checkpoint", "other", "--output", "runs/its")[0] == 0
    assert vl.evaluate(run) == json.loads(vlparse("evaluate", "--pred", "runs/its", "--json")[1])


def test_predict_warns_of_a_failed_input_and_keeps_the_others(runs, parser):
    Path("pairs.jsonl").write_text('{"text": ""}\n{"text": "Dogs run."}\n')
    with pytest.warns(UserWarning, match="1 of the inputs failed"):
        run = vl.predict("pairs.jsonl", "runs/mine", checkpoint=parser, candidates=2)
    assert (type(run[0]), run[1].tokens, parser.candidates) == (vl.Failure, ("Dogs", "run", "."), 5)
    with pytest.raises(vl.VlparseError, match="from 1 to 50"):
        vl.predict("pairs.jsonl", "runs/mine", candidates=0)
