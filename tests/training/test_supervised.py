import subprocess
import sys

import pytest

from vlparse_core import Parser
from vlparse_core.errors import VlparseError
from vlparse_core.structure import JointParse
from vlparse_core.syntax.tagger import CaptionTagger
from vlparse_core.syntax.train_caption_tagger import train_caption_tagger
from vlparse_core.training.recipe import read_recipe
from vlparse_core.training.supervised import train_supervised

# A convention that no rule of ours has: the determiner heads its noun.
HEADS, RELATIONS = (3, 1, 0, 3, 4, 3), ("nsubj", "dep", "root", "dobj", "dep", "punct")


def tree(subject, target):
    return JointParse(tokens=("a", subject, "chases", "the", target, "."), heads=HEADS, relations=RELATIONS)


def test_the_parser_learns_the_heads_and_relations_of_its_trees(tmp_path, cpu):
    animals = ("dog", "cat", "boy", "bird")
    train_supervised([tree(one, other) for one in animals for other in animals], tmp_path / "parser", 40, cpu)
    parse = Parser.load(tmp_path / "parser", "cpu").parse(None, "a horse chases the goat.")
    assert (parse.heads, parse.relations) == (HEADS, RELATIONS)


def test_the_caption_tagger_learns_the_tags_of_its_text(tmp_path, cpu):
    train_caption_tagger([[("a", "DT"), ("dog", "FW"), ("runs", "VBZ")]] * 50, tmp_path / "tagger", 20, cpu)
    assert CaptionTagger.load(tmp_path / "tagger").tag(["a", "dog", "runs"]) == ("DT", "FW", "VBZ")


def test_train_refuses_a_grammar_that_needs_trees():
    with pytest.raises(VlparseError, match="learns from trees"):
        read_recipe("default", None, "en", grammar="biaffine")


def test_unsupervised_training_imports_nothing_of_the_supervised_parser():
    code = (
        "import sys, vlparse_core.training.trainer as t; from vlparse_core.training.recipe import read_recipe;"
        "t.VLGAE(read_recipe('default', None, 'en').model, [], None, 0);"
        "print([name for name in sys.modules if name.endswith(('.supervised', '.biaffine', '.preferences'))])"
    )
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert imported.strip() == "['vlparse_core.models.grammars.preferences']"
