import pytest

from vlparse_core import VlparseError
from vlparse_core.evaluation.join import match_to_gold
from vlparse_core.structure import JointParse

COMPOSED, DECOMPOSED, OTHER = (JointParse(id=name, tokens=("a",), heads=(0,)) for name in ("\u00e9", "e\u0301", "e"))


def test_ids_that_differ_only_in_unicode_form_match():
    assert match_to_gold([COMPOSED, OTHER], [OTHER, DECOMPOSED]) == [DECOMPOSED, OTHER]


def test_an_id_in_both_forms_stands_twice():
    with pytest.raises(VlparseError, match="The id '\u00e9' stands more than once in the predictions"):
        match_to_gold([COMPOSED], [OTHER, COMPOSED, DECOMPOSED])
