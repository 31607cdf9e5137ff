"""Naming, importing and calling the user's code, from Python and from the command line."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.own_models import CHAIN, marking
from vlparse_core import Parser, VlparseError
from vlparse_core.cli.main import main
from vlparse_core.formats.photo import photo_path
from vlparse_core.inference.outside.code import OutsideModel
from vlparse_core.store.run import Run

NOISY = """
import os
print("importing")

class Noisy:
    def parse(self, tokens, photo):
        print("parsing")
        os.write(1, b"beneath Python")
        return {"heads": [0, 1], "spans": [{"phrase": "cat", "box": [0, 0, *photo.size]}]}
"""


def test_a_file_a_module_a_class_and_an_instance_give_one_parse(folder):
    (folder / "pack").mkdir()
    (folder / "pack" / "inner.py").write_text(CHAIN)
    (folder / "pack" / "random.py").write_text("from inner import Chain\n")
    exec(CHAIN, made := {})
    for model in ("mine.py:Chain", "mine:Chain", "pack.inner:Chain", "pack/random.py:Chain", made["Chain"]):
        assert Parser.load(model).parse(None, "Dogs chase cats").heads == (2, 3, 0)
    assert Parser.load(made["Chain"]()).parse(None, ["Dogs"]).heads == (0,)


@pytest.mark.parametrize(
    ("source", "name", "said"),
    [
        ("", "lost.py:A", "There is no file lost.py"),
        ("", "lost.deeper:A", "There is no module lost.deeper"),
        ("", "mine.py", "Name the class too"),
        ("", "mine.py:Chian", "has no class Chian. It has: Chain"),
        ("import no_such_module", "bad:A", r"(?s)Importing bad raised ModuleNotFoundError.*bad.py\", line 1"),
        ("def (:", "bad.py:A", r"(?s)Importing bad.py raised SyntaxError.*bad.py\", line 1"),
        ("import sys\nsys.exit(2)", "bad.py:A", r"(?s)called sys.exit\(2\).*line 2"),
        ("class A: pass", "bad.py:A", "has no method `parse`"),
        ("class A:\n def parse(self, text): pass", "bad.py:A", "takes other arguments"),
        ("class A:\n def __init__(self, size): pass", "bad.py:A", "with no arguments raised TypeError"),
    ],
)
def test_a_model_that_cannot_be_made_says_why_without_our_frames(folder, source, name, said):
    (folder / "bad.py").write_text(source)
    with pytest.raises(VlparseError, match=said) as caught:
        Parser.load(name)
    assert not any(ours in str(caught.value) for ours in ("vlparse_core", "importlib", "contextlib"))


def test_a_path_or_a_folders_name_is_never_code(folder):
    marker = marking(folder)
    with pytest.raises(VlparseError, match="There is no checkpoint"):
        Parser.load(Path("marks.py:Chain"))
    (folder / "marks.py:Chain").mkdir()
    with pytest.raises(VlparseError):
        Parser.load("marks.py:Chain")
    assert not marker.exists()


def test_one_thread_at_a_time_is_in_the_model():
    class Forgetful:
        def parse(self, tokens, photo):
            self.tokens = tokens
            time.sleep(0.005)
            return {"lemmas": self.tokens}

    model, words = OutsideModel(Forgetful), [[str(number)] for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda one: model.record(one, None)["lemmas"], words)) == words


def test_what_a_model_prints_stays_out_of_the_json(folder, capfd):
    (folder / "noisy.py").write_text(NOISY)
    with pytest.raises(SystemExit):
        main(["parse", str(photo_path("sample:cat")), "A cat", "--checkpoint", "noisy.py:Noisy"])
    out, said = capfd.readouterr()
    assert json.loads(out)["heads"] == [0, 1]
    assert all(text in said for text in ("importing", "parsing", "beneath Python"))


@pytest.mark.parametrize("command", ["parse --input in.jsonl --output out.jsonl", "predict in.jsonl --output run"])
def test_an_exception_fails_its_input_alone_and_shows_the_users_traceback(folder, vlparse, command):
    (folder / "in.jsonl").write_text("".join(f'{{"text": "A {word}"}}\n' for word in ("dog", "boom", "cat")))
    status, _, said = vlparse(*command.split(), "--checkpoint", "mine.py:Chain")
    assert (status, "1 of the inputs failed" in said, "vlparse_core" in said) == (3, True, False)
    assert 'mine.py", line 6, in parse\n    return {"heads": 1 / 0}' in said
    if "predict" in command:
        run = Run.open(folder / "run")
        assert (len(run), run.checkpoint["name"], run.note) == (3, "mine.py:Chain", "")
        assert ("ZeroDivisionError" in (stored := run.parses()[1].error), "line 6" in stored) == (True, False)
    else:
        lines = map(json.loads, (folder / "out.jsonl").read_text().splitlines())
        assert [line.get("heads") for line in lines] == [[2, 0], None, [2, 0]]
