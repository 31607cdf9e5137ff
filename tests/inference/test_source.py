import pytest

from vlparse_core import VlparseError
from vlparse_core.formats.jsonl import write_parses
from vlparse_core.inference.source import dataset_source
from vlparse_core.store.dataset import Contents, write_dataset
from vlparse_core.structure import JointParse, Pair

PHOTOS = {"dog": "a.jpg", "cat": "b.jpg", "puppy": "a.jpg"}  # The first photo's captions are not neighbours.


def trees(*words, ids=True):
    return [JointParse(id=word if ids else None, tokens=(word,), heads=(0,)) for word in words]


@pytest.fixture
def first_photos_gold(tmp_path):
    pairs = [Pair(word, tokens=(word,), image=photo) for word, photo in PHOTOS.items()]
    write_dataset(tmp_path / "data", Contents({"dev": pairs}, {"dev": trees("cat")}))

    def kept(gold):
        path = gold and tmp_path / "gold.jsonl"
        if path:
            write_parses(path, gold)
        found = dataset_source(tmp_path / "data", "dev", 1, path, None).gold
        return found and list(found)

    return kept


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("words", [("dog", "cat", "puppy"), ("dog", "puppy")])
def test_the_first_photos_keep_their_gold_with_or_without_ids(first_photos_gold, words, ids):
    assert first_photos_gold(trees(*words, ids=ids)) == trees("dog", "puppy", ids=ids)


def test_named_gold_that_cannot_be_joined_is_refused(first_photos_gold):
    with pytest.raises(VlparseError, match="cannot be joined by order"):
        first_photos_gold(trees("dog", ids=False))


def test_a_splits_own_gold_may_pass_the_first_photos_by(first_photos_gold):
    assert first_photos_gold(None) is None
