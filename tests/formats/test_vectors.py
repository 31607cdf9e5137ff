import numpy as np
import pytest

from vlparse_core import VlparseError
from vlparse_core.formats.glove import read_glove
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


ODD_WORDS = ["\xa0", "\x85", "\u2028", "\u3000", "\x1c", "\xa0dog", "dog\xa0", ".\xa0.\xa0.", ". . .", "at a@b.com"]


@pytest.mark.parametrize("word", ODD_WORDS, ids=ascii)
@pytest.mark.parametrize(("header", "end"), [("", "\n"), ("2 2\n", " \n")], ids=["glove", "fasttext"])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_word_may_be_or_hold_white_space(tmp_path, word, header, end, is_first):
    lines = [f"{word} 1 -2{end}", f"dog 3 4{end}"]
    (path := tmp_path / "words.vec").write_bytes((header + "".join(lines if is_first else lines[::-1])).encode())
    rows, vectors = read_glove(path)
    assert {word: vectors[row].tolist() for word, row in rows.items()} == {word: [1, -2], "dog": [3, 4]}


def test_a_word_that_is_a_blank_or_a_number_costs_no_other_word(tmp_path):
    (path := tmp_path / "words.vec").write_text("7 5 6\n  1 2\n\f 1 2\ndog 3 4")
    rows, vectors = read_glove(path)
    assert vectors[[rows["7"], rows["dog"]]].tolist() == [[5, 6], [3, 4]]


def test_a_very_long_line_is_read_whole(tmp_path):
    (path := tmp_path / "words.vec").write_text(f"dog{' 0.125' * 20_000}\ncat{' 1' * 20_000}\n")
    assert read_glove(path)[1].sum(1).tolist() == [2_500, 20_000]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("red 3 0\ndog 0,4", "line 2: give a word and 2"),
        ("red 3 0\n\n0 4", "line 3: give a word and 2"),
        ("red 3 x 0\ndog 0 4 1", "line 1: give a word and 3"),
        ("red dog", "line 1: give a word and its numbers"),
        ("\n", "no word vec"),
    ],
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
