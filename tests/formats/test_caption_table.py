import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlparse_core import VlparseError
from vlparse_core.formats.caption_files import read_captions
from vlparse_core.formats.caption_table import ColumnNames, listed_texts

TEXTS = ["A boy's dog jumps over a fence.", 'A sign says "Stop" in red.', "It's 5\" long, or [so] ...", "A café 🐕"] * 2
WRITERS = {
    "list": str,
    "tuple": lambda texts: str(tuple(texts)),
    "json": json.dumps,
    "array": lambda texts: str(np.array(texts)),
    "objects": lambda texts: str(np.array(texts, dtype=object)),
    "repr": lambda texts: repr(np.array(texts)),
    "repr of objects": lambda texts: repr(np.array(texts, dtype=object)),
    "scalars": lambda texts: str(list(np.array(texts))),
    "bytes": lambda texts: str(np.array([text.encode() for text in texts])),
}


def saved_by_pandas(folder, cell, separator=","):
    path, problems = folder / "captions.csv", []
    pd.DataFrame({"image": ["a.jpg", "b.jpg"], "caption": [cell, "Last"]}).to_csv(path, sep=separator)
    return [one.words for one in read_captions(path, ColumnNames(), problems)], problems


@pytest.mark.parametrize("writer", WRITERS)
@given(texts=st.lists(st.text("ab é🐕'\"\\\n,.[]()", min_size=1, max_size=40), min_size=1, max_size=6))
def test_a_list_is_read_however_it_was_printed(writer, texts):
    assert listed_texts(WRITERS[writer](texts)) == (texts, False)


@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("cell", [TEXTS, np.array(TEXTS), np.array(TEXTS, dtype=object), list(np.array(TEXTS))])
def test_a_column_of_lists_that_pandas_saved_gives_each_caption(tmp_path, cell, separator):
    assert saved_by_pandas(tmp_path, cell, separator) == ([*TEXTS, "Last"], [])


@pytest.mark.parametrize("printed", [str, repr])
def test_a_list_that_numpy_shortened_keeps_its_ends_and_is_listed(tmp_path, printed):
    captions, (problem,) = saved_by_pandas(tmp_path, printed(np.array([f"Dog {n}" for n in range(1001)])))
    assert captions == ["Dog 0", "Dog 1", "Dog 2", "Dog 998", "Dog 999", "Dog 1000", "Last"]
    assert problem.startswith("captions.csv, line 2: NumPy wrote `...`")


@pytest.mark.parametrize(
    ("cell", "texts"), [("[]", []), ("['A dog' None nan]", ["A dog"]), ("['...', 'None']", ["...", "None"])]
)
def test_missing_values_are_no_texts(cell, texts):
    assert listed_texts(cell) == (texts, False)


@pytest.mark.parametrize(
    "caption",
    [
        "[Left] A dog runs.",
        "[a dog] on [the grass]",
        '["Stop"] on a sign',
        '["Stop", "Go"] on two signs',
        '["Stop" sign on a "road"]',
        '("Stop")',
        "[...]",
        "[1, 2]",
        "['Tis a dog",
        "array of dogs",
    ],
)
def test_a_caption_that_starts_with_a_bracket_stays_whole(caption):
    assert listed_texts(caption) == ([caption], False)


@pytest.mark.parametrize(
    "cell", ["['A dog', 'A ca", "[‘A dog’, ‘A cat’]", "['A dog's ball', 'A cat']", "[['A', 'dog'], ['A', 'cat']]"]
)
def test_a_broken_list_is_not_taken_for_one_caption(cell):
    with pytest.raises(VlparseError, match="looks like a list"):
        listed_texts(cell)
