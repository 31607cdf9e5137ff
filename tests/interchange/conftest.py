import json
from dataclasses import replace

import pytest
from PIL import Image

from vlparse_core.store.dataset import Contents, write_dataset
from vlparse_core.store.run import Run
from vlparse_core.structure import JointParse, Pair


@pytest.fixture
def gold(tmp_path, dog_parse):
    """Photos of 200 by 100 pixels. The dog is at [10, 10, 50, 50], and the grass at [0, 40, 100, 100]."""
    for name in ("dog", "men"):
        Image.new("RGB", (200, 100)).save(tmp_path / f"{name}.png")
    tokens = ("A", "man", "in", "a", "T-shirt", "and", "a", "man", ".")
    return [
        replace(dog_parse, id="dog#0", image=str(tmp_path / "dog.png")),
        JointParse(id="men#0", image=str(tmp_path / "men.png"), tokens=tokens, heads=(2, 0, 2, 5, 3, 2, 8, 2, 2)),
    ]


@pytest.fixture
def dataset(tmp_path, gold):
    pairs = [Pair(parse.id, tokens=parse.tokens, image=parse.image) for parse in gold]
    train = [Pair(f"cats#{count}", tokens=(count, "cats"), image=gold[0].image) for count in ("two", "three", "four")]
    write_dataset(tmp_path / "data", Contents({"train": train, "dev": pairs}, {"dev": gold}, note="Drawn."))
    return tmp_path / "data"


@pytest.fixture
def written(tmp_path):
    """Writes a file from its text, or from one record a line."""

    def write(name, *content):
        text = "\n".join(part if isinstance(part, str) else json.dumps(part) for part in content)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def conll():
    """A sentence in CoNLL-X, from words and heads."""

    def rows(text, heads):
        words = enumerate(zip(text.split(), heads, strict=True), 1)
        return "".join(f"{number}\t{word}\t_\tNN\tNN\t_\t{head}\tdep\t_\t_\n" for number, (word, head) in words)

    return rows


@pytest.fixture
def imported(tmp_path, vlparse, dataset):
    """Imports onto the dataset. Returns the status, the messages and the run's parses, if there is a run."""

    def run(path, *options, onto=("--dataset", dataset)):
        status, _, errors = vlparse("import", path, "--output", tmp_path / "run", *onto, *options)
        return status, errors, Run.open(tmp_path / "run").parses() if (tmp_path / "run").exists() else None

    return run


@pytest.fixture
def scores(tmp_path, vlparse):
    return lambda *options: json.loads(vlparse("evaluate", "--pred", tmp_path / "run", "--json", *options)[1])
