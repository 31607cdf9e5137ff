import hashlib

import pytest

from vlparse_core import VlparseError
from vlparse_core.training.recipe import LABEL_FREE, MULTILINGUAL, PRESETS, read_recipe


@pytest.fixture
def read(tmp_path):
    def run(text, preset=None, **flags):
        (tmp_path / "settings.toml").write_bytes(text.encode())
        return read_recipe(preset, tmp_path / "settings.toml", "en", **flags)

    return run


def test_flags_overrule_the_file_and_the_file_its_preset(read):
    recipe = read('model = "paper"\nepochs = 7\nseed = 1\nsecond_order = false', seed=2, epochs=None)
    assert recipe == PRESETS["paper"].changed(epochs=7, seed=2, second_order=False)
    assert read('model = "paper"', "dmv") == PRESETS["dmv"]


def test_a_file_as_people_type_it(read):
    assert read('\ufeff# Mine\r\n\r\nModel = "Paper"\r\nlearning-rate = 1\r\n') == PRESETS["paper"].changed(
        learning_rate=1.0
    )


def test_a_file_of_vectors_is_found_beside_the_config(read, tmp_path):
    assert read('vectors = "glove.txt"').model.vectors == str(tmp_path / "glove.txt")


def test_another_language_gets_multilingual_vectors():
    assert {read_recipe(name, None, "fr").model.vectors for name in ("default", "paper")} == {MULTILINGUAL}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("epochs: 3", "not TOML"),
        ("epoks = 3", "no setting 'epoks'"),
        ('model = "best"', "no model 'best'. Choose from default"),
        ('epochs = "3"', "`epochs` must be a whole number"),
        ("matching_weight = 1.5", "must be from 0 to 1"),
        ("learning_rate = nan", "must be 0 or more"),
        ('grammar = "pcfg"', "Choose from neural"),
        ('model = "paper"\nvectors = "detector"', "label-free"),
    ],
)
def test_a_bad_setting_names_its_cause(read, text, message):
    with pytest.raises(VlparseError, match=message):
        read(text)


def test_the_presets_keep_the_text_that_released_trainings_were_stamped_with():
    """Or an unfinished training would start afresh. The digest is that of the release at ae6790d."""
    released = ("default", "label-free", "paper", "d-ndmv", "dmv", "left", "right", "random", "maf", "detector")
    earlier = {"default": PRESETS["context-rules"], "label-free": PRESETS["context-rules"].changed(**LABEL_FREE)}
    text = repr([(name, earlier.get(name) or PRESETS[name]) for name in released])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "f552a8803ab8a9e7"


def test_the_shipped_presets_keep_the_stamp_that_they_had_before_they_weighed_evidence():
    text = repr([PRESETS[name] for name in ("default", "label-free")])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "5223eb9bafeaf6f4"


@pytest.mark.parametrize("setting", [{"tagger": "general"}, {"preference_weight": 1}, {"symbol_weight": 1}])
def test_a_later_setting_changes_the_stamp_too(setting):
    assert repr(PRESETS["default"].changed(**setting)) != repr(PRESETS["default"])
