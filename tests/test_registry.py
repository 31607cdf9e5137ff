import sys

import pytest

from vlparse_core.errors import VlparseError
from vlparse_core.registry import Registry

PLUGIN = "def spaniel(): return 'woof'\n"


@pytest.fixture
def dogs():
    return Registry("dog", "vlparse.dogs", {"terrier": len, "pug": "math:floor"}, "collections.abc:Callable")


def test_a_built_in_component_is_itself_or_is_imported_by_name_in_any_letter_case(dogs):
    assert (dogs["terrier"], dogs["Pug"](2.5)) == (len, 2)


def test_an_installed_package_adds_a_name_and_is_imported_only_when_that_is_asked_for(dogs, install_plugin):
    module = install_plugin(PLUGIN, {"vlparse.dogs": {"Spaniel": "spaniel"}, "vlparse.cats": {"tabby": "spaniel"}})
    assert (list(dogs), len(dogs), "spaniel" in dogs) == (["terrier", "pug", "spaniel"], 3, True)
    assert module not in sys.modules
    assert dogs["spaniel"]() == "woof"


def test_an_unknown_name_lists_the_known_ones(dogs, install_plugin):
    install_plugin(PLUGIN, {"vlparse.dogs": {"spaniel": "spaniel"}})
    with pytest.raises(VlparseError, match=r"There is no dog 'cat'\. Choose from terrier, pug, spaniel\."):
        dogs["cat"]


def test_a_name_that_is_defined_twice_is_refused_and_the_others_work(dogs, install_plugin):
    install_plugin(PLUGIN, {"vlparse.dogs": {"pug": "spaniel"}})
    with pytest.raises(VlparseError, match=r"'pug' is defined by vlparse itself and \w+:spaniel"):
        dogs["pug"]
    assert dogs["terrier"] is len


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import absent_library", "absent_library"),
        ("", "spaniel"),
        ("def (", "invalid syntax"),
        ("spaniel = {}", "it is no Callable"),
    ],
)
def test_a_plugin_that_cannot_be_loaded_is_named_with_the_cause(dogs, install_plugin, source, cause):
    install_plugin(source, {"vlparse.dogs": {"spaniel": "spaniel"}})
    with pytest.raises(VlparseError, match=f"The dog 'spaniel' cannot be loaded from .*: .*{cause}"):
        dogs["spaniel"]
