import pytest
import torch

from scripts.train_shipped import join, train_grammar
from vlparse_core import Parser
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.store.checkpoint import read_weights
from vlparse_core.syntax.tokeniser import tokenise
from vlparse_core.syntax.word_table import word_table
from vlparse_core.training.recipe import PRESETS

# No caption has both a verb's object and a preposition, and none has the words that the test asks about.
ANIMALS, PARTS = ("dog", "cat", "cow", "goat"), ("tail", "collar", "nose")
TOOLS, VERBS = ("brush", "comb", "towel"), ("washes", "works", "plays")
CAPTIONS = [f"a {animal} with a {part} sleeps" for animal in ANIMALS for part in PARTS]
CAPTIONS += [f"a man {verb} with a {tool}" for verb in VERBS for tool in TOOLS]


@pytest.fixture(scope="module")
def grammar(tmp_path_factory):
    folder = tmp_path_factory.mktemp("preferences") / "grammar"
    train_grammar([tokenise(text) for text in CAPTIONS * 20], folder, "cpu", batch_size=16, held_out=0)
    return folder


def noun_posterior(parser, partner):
    """The posterior with which "with" hangs from "horse"."""
    return parser.parse(None, f"a man washes a horse with a {partner}").head_posteriors[5][5]


def test_captions_that_leave_no_doubt_teach_where_a_like_word_belongs(grammar, tmp_path):
    train_grammar([tokenise(text) for text in CAPTIONS], tmp_path / "untrained", "cpu", epochs=0)
    trained, untrained = Parser.load(grammar, "cpu"), Parser.load(tmp_path / "untrained", "cpu")
    assert noun_posterior(untrained, "tails") == pytest.approx(noun_posterior(untrained, "brushes"), abs=0.01)
    assert noun_posterior(trained, "tails") > 0.5 > noun_posterior(trained, "brushes")


def test_joining_keeps_one_checkpoints_trees_and_the_others_matcher(grammar, tmp_path):
    join(grammar, CHECKPOINTS / "default", tmp_path / "joined")
    own, shipped = read_weights(tmp_path / "joined"), read_weights(CHECKPOINTS / "default")
    matcher = [name for name in shipped if name.startswith("matcher.")]
    assert matcher and all((own[name] == shipped[name]).all() for name in matcher)
    posteriors = [noun_posterior(Parser.load(one, "cpu"), "tail") for one in (tmp_path / "joined", grammar)]
    assert posteriors[0] == posteriors[1]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_the_preferences_are_learned_on_cuda_too(tmp_path):
    train_grammar([tokenise(text) for text in CAPTIONS * 20], tmp_path / "grammar", "cuda", batch_size=16, held_out=0)
    parser = Parser.load(tmp_path / "grammar", "cuda")
    assert noun_posterior(parser, "tails") > 0.5 > noun_posterior(parser, "brushes")


@pytest.mark.parametrize("change", [{"tree_prior": False}, {"grammar": "neural"}, {"language": "fr"}])
def test_a_change_that_the_grammar_does_not_suit_gives_the_plain_dmv_and_its_prior(change):
    assert PRESETS["default"].changed(**change) == PRESETS["context-rules"].changed(evidence=True, **change)


def test_training_can_follow_a_batch_of_parses_in_one_process():
    word_table.cache_clear()
    with torch.inference_mode():
        assert not word_table().vectors.is_inference()
