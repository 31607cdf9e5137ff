import numpy as np
import pytest

from vlparse_core import VlparseError
from vlparse_core.formats.npz import read_regions
from vlparse_core.models.text_vectors import GloVe

BOXES, FEATURES = np.array([[0, 0, 5, 5], [2, 2, 9, 9]]), np.eye(2, 3)


@pytest.mark.parametrize(
    "text",
    ["red 3 0\ndog 0 4\n", "\ufeff2 2\r\nRed 3.0 0.0 \r\n\r\ndog\t0\t4e0\r\nDog 1 1\r\n. . . 1 1"],
    ids=["clean", "word2vec"],
)
def test_a_phrase_is_the_unit_sum_of_its_known_words(tmp_path, text):
    (tmp_path / "glove.txt").write_bytes(text.encode())
    np.testing.assert_allclose(GloVe(tmp_path / "glove.txt").embed_phrases(["a red dog", "cat"]), [[0.6, 0.8], [0, 0]])


@pytest.mark.parametrize(
    ("text", "message"), [("red 3 0\ndog 0,4", "line 2: give a word and 2"), ("\n", "no word vec")]
)
def test_bad_vectors_name_their_line(tmp_path, text, message):
    (tmp_path / "glove.txt").write_text(text)
    with pytest.raises(VlparseError, match=message):
        GloVe(tmp_path / "glove.txt").embed_phrases(["dog"])


def test_bottom_up_attentions_names_and_probabilities_are_read(tmp_path):
    np.savez(tmp_path / "a.npz", bbox=BOXES, x=FEATURES, Scores=[1, 0.5])
    boxes, features, confidence = read_regions(tmp_path / "a.npz")
    np.testing.assert_equal((boxes, features), (BOXES, FEATURES))
    np.testing.assert_allclose(confidence, [0, np.log(0.5)])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"boxes": BOXES}, "needs the arrays `boxes` and `features`, and has boxes"),
        ({"boxes": BOXES[:1], "features": FEATURES}, r"has \[1, 4\], \[2, 3\]"),
        ({"boxes": BOXES / 10, "features": FEATURES}, "in the photo's pixels"),
        ({"boxes": BOXES, "features": FEATURES + np.nan}, "not finite"),
        ({"boxes": BOXES, "features": np.array([{}], object)}, "no .npz file of numbers"),
    ],
)
def test_bad_regions_name_their_cause(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(VlparseError, match=message):
        read_regions(tmp_path / "a.npz")
