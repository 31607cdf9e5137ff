"""No difference is claimed from too few photos, however many sentences those have."""

import json

import pytest

import vlparse_core as vl
from tests.evaluation.test_bootstrap import compared, sentences
from vlparse_core.store.run import write_run


@pytest.mark.parametrize("photos", [1, 2, 5])
def test_the_command_and_python_give_no_p_and_say_why(photos, tmp_path, vlparse):
    right, wrong = (sentences([is_right] * photos, copies=2) for is_right in (True, False))
    write_run(a := tmp_path / "a", wrong, right)
    write_run(b := tmp_path / "b", right, right)
    found = json.loads(vlparse("compare", a, b, "--json")[1])["dda"]
    assert (found["difference"], found["interval"], found["p"]) == (100, None, None)
    assert "photos are too few" in " ".join("".join(vlparse("compare", a, b)[1:]).split())
    table = vlparse("compare", f"A={a}", f"B={b}", "--against", "A")
    assert "photos are too few" in " ".join("".join(table[1:]).split())
    assert "100.0‡" not in table[1].replace("*", "")
    with pytest.warns(UserWarning, match="photos are too few"):
        assert "dda_p" not in vl.compare(a, b, against="a")


@pytest.mark.parametrize("photos", [6, 8])
def test_p_is_no_smaller_than_the_sign_test_allows(photos):
    assert compared([False] * photos, [True] * photos).p == 2 / 2**photos
