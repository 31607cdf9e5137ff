from dataclasses import replace

import pytest

from vlparse_core import VlparseError
from vlparse_core.store.dataset import Contents, Dataset, write_dataset
from vlparse_core.store.run import RUN, Run, write_run
from vlparse_core.structure import Box, BoxedPhrase, Failure, Pair, Rewrite, Scene, SceneObject, SceneRelationship


def test_a_run_gives_back_each_row_and_its_gold(tmp_path, dog_parse):
    parses = [*(replace(dog_parse, id=str(number)) for number in range(600)), Failure("x", "no photo")]
    write_run(tmp_path / "run", parses, [dog_parse])
    run = Run.open(tmp_path / "run")
    assert len(run) == 601
    assert [run.parse_table.read([row])[0] for row in (0, 512, 599, 600)] == [parses[row] for row in (0, 512, 599, 600)]
    assert run.gold() == [dog_parse]


def test_an_interrupted_write_leaves_the_old_run_whole(tmp_path, dog_parse):
    def interrupted():
        yield replace(dog_parse, id="new")
        raise KeyboardInterrupt

    write_run(tmp_path / "run", [dog_parse], None)
    with pytest.raises(KeyboardInterrupt):
        write_run(tmp_path / "run", interrupted(), None)
    assert list(tmp_path.iterdir()) == RUN.find(tmp_path) == [tmp_path / "run"]
    assert Run.open(tmp_path / "run").parses()[0] == dog_parse


def test_replacing_a_run_drops_its_gold_and_keeps_the_users_files(tmp_path, dog_parse):
    write_run(tmp_path / "run", [dog_parse], [dog_parse])
    (tmp_path / "run" / "notes.txt").write_text("mine")
    write_run(tmp_path / "run", [dog_parse], None)
    assert not Run.open(tmp_path / "run").has_gold
    assert (tmp_path / "run" / "notes.txt").read_text() == "mine"


def test_a_folder_of_something_else_is_not_replaced(tmp_path, dog_parse):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(VlparseError, match="is not a run folder"):
        write_run(tmp_path, [dog_parse], None)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_a_dataset_gives_the_captions_of_its_first_photos(tmp_path, dog_parse):
    train = [Pair(f"{photo}#{n}", tokens=("A", "dog"), image=f"{photo}.jpg") for photo in "bac" for n in range(2)]
    write_dataset(tmp_path, Contents({"train": train, "dev": train[:1]}, {"dev": [dog_parse]}))
    dataset = Dataset.open(tmp_path)
    assert dataset.pairs("train", photos=2) == train[:4]
    assert (dataset.gold_file("train"), dataset.gold_file("dev").name) == (None, "dev.jsonl")
    with pytest.raises(VlparseError, match="It has train, dev"):
        dataset.pairs("test")


def test_lemmas_rewriting_and_phrases_are_stored_with_a_run(tmp_path, dog_parse):
    phrase = BoxedPhrase((1, 2, 3), 3, (Box(0, 0, 1, 1), Box(2, 2, 3, 3)), ("animals",))
    gold = replace(dog_parse, lemmas=dog_parse.tokens, rewriting=(Rewrite(None, 3, "a"),) * 7, boxed_phrases=(phrase,))
    write_run(tmp_path, [dog_parse], [gold])
    assert Run.open(tmp_path).gold() == [gold]


def test_silver_is_added_beside_a_datasets_scenes(tmp_path, dog_parse):
    things = (SceneObject("1", "dog", Box(0, 0, 1, 1), ("brown",)), SceneObject("2", "grass", Box(0, 0, 9, 9)))
    scene = Scene("a.jpg", things, (SceneRelationship("1", "on", "2"),))
    write_dataset(tmp_path, Contents({"dev": [Pair("dog", tokens=("A",), image="a.jpg")]}, scenes={"dev": [scene]}))
    dataset = Dataset.open(tmp_path)
    dataset.write_parses("silver", "dev", [dog_parse])
    assert (dataset.scenes("dev"), dataset.silver("dev"), dataset.gold("dev")) == ([scene], [dog_parse], [])


@pytest.mark.parametrize("split", ["../../escaped", "..\\escaped", "C:escaped"])
def test_a_split_is_no_path(tmp_path, dog_parse, split):
    with pytest.raises(VlparseError, match="cannot name a split"):
        write_dataset(tmp_path / "data", Contents({split: []}, {split: [dog_parse]}))
    assert list(tmp_path.iterdir()) == []


def test_a_split_is_found_in_either_unicode_form(tmp_path, dog_parse):
    write_dataset(tmp_path, Contents({"été": [Pair("dog", tokens=("A",))]}, {"été": [dog_parse]}))
    dataset, typed = Dataset.open(tmp_path), "e\u0301te\u0301"
    assert (len(dataset.pairs(typed)), dataset.gold(typed)) == (1, [dog_parse])
