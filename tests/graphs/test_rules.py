from pathlib import Path

import pytest

from vlparse_core.graphs.pinned import rewrite_pinned
from vlparse_core.graphs.reader import rewrite
from vlparse_core.graphs.rules import RULES, RuleFamily
from vlparse_core.syntax.spacy_trees import spacy_trees

# The examples for which spaCy's small model gives another tree than the one meant.
TREES = {
    "loose-adjective": "a/DT/2/det dog/NN/0/root ,/,/2/punct wet/JJ/2/acl from/IN/4/prep the/DT/7/det rain/NN/5/pobj",
}


def test_each_rule_fires_on_its_example(spacy_model, typed_tree):
    rules = [rule for rule in RULES if rule.name != "given"]
    trees = spacy_trees(spacy_model, ([word.strip("[]") for word in rule.example.split()] for rule in rules))
    fired = []
    for rule, tree in zip(rules, trees, strict=True):
        (index,) = (index for index, word in enumerate(rule.example.split()) if word.startswith("["))
        fired.append(rewrite(typed_tree(TREES[rule.name]) if rule.name in TREES else tree).rewriting[index].rule)
    assert fired == [rule.name for rule in rules]


def test_a_given_word_is_an_object_whatever_its_place(typed_tree):
    tree = typed_tree("a/DT/2/det group/NN/0/root of/IN/2/prep men/NNS/3/pobj")
    assert [node.tokens for node in rewrite_pinned(tree, ()).scene_graph] == [(2, 3, 4)]
    assert [node.label for node in rewrite_pinned(tree, {2}).scene_graph] == ["group", "of", "men"]
    assert rewrite_pinned(tree, {2}).rewriting[1].rule == "given"


@pytest.mark.parametrize("family", RuleFamily)
def test_the_docs_list_the_rules_of_each_family(family):
    page = (Path(__file__).parents[2] / "docs/gold.md").read_text(encoding="utf-8")
    (row,) = (line for line in page.splitlines() if line.startswith(f"| {family} |"))
    assert row.split(" | ")[-1].removesuffix(" |").split("<br>") == [
        f"`{rule.name}` {rule.example.replace('[', '**').replace(']', '**')}" for rule in RULES if rule.family == family
    ]
