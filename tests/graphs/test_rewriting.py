from dataclasses import replace

import pytest

from vlparse_core import VlparseError
from vlparse_core.graphs.reader import rewrite
from vlparse_core.structure import JointParse


def statements(parse):
    labels = {node.id: node.label for node in parse.scene_graph}
    labels |= {node.id: f"not {node.label}" for node in parse.scene_graph if node.negated}
    return {
        " | ".join(labels[one] for one in (node.arguments[0], node.id, *node.arguments[1:]))
        for node in parse.scene_graph
        if node.arguments
    }


def test_every_word_gets_a_type_a_parent_and_a_rule(typed_tree):
    parse = rewrite(
        typed_tree("A/DT/3/det brown/JJ/3/amod dog/NN/4/nsubj sits/VBZ/0/root on/IN/4/prep grass/NN/5/pobj")
    )
    assert [(said.type, said.parent, said.rule) for said in parse.rewriting] == [
        (None, 3, "determiner"),
        ("attribute", 3, "adjective"),
        ("object", 3, "subject"),
        ("relationship", 5, "prepositional-verb"),
        ("relationship", 5, "verb-preposition"),
        ("object", 6, "preposition-object"),
    ]


CONSTRUCTIONS = {
    "copula": (
        {"sky | blue"},
        "sky/NN/2/nsubj is/VBZ/0/ROOT blue/JJ/2/acomp",
        "sky/NN/3/nsubj is/VBZ/3/cop blue/JJ/0/root",
        "sky/NOUN/3/nsubj is/AUX/3/cop blue/ADJ/0/root",
    ),
    "copula with a place": (
        {"cat | on | bed"},
        "cat/NN/2/nsubj is/VBZ/0/ROOT on/IN/2/prep bed/NN/3/pobj",
        "cat/NOUN/4/nsubj is/AUX/4/cop on/ADP/4/case bed/NOUN/0/root",
    ),
    "passive": (
        {"cart | pulled by | horse"},
        "cart/NN/3/nsubjpass is/VBZ/3/auxpass pulled/VBN/0/ROOT by/IN/3/agent horse/NN/4/pobj",
        "cart/NN/3/nsubjpass is/VBZ/3/auxpass pulled/VBN/0/root by/IN/3/prep horse/NN/4/pobj",
        "cart/NOUN/3/nsubj:pass is/AUX/3/aux:pass pulled/VERB/0/root by/ADP/5/case horse/NOUN/3/obl:agent",
    ),
    "participles": (
        {"man | smiling", "man | riding | horse"},
        "smiling/VBG/2/amod man/NN/0/ROOT riding/VBG/2/acl horse/NN/3/dobj",
        "smiling/VBG/2/amod man/NN/0/root riding/VBG/2/partmod horse/NN/3/dobj",
        "smiling/VERB/2/amod man/NOUN/0/root riding/VERB/2/acl horse/NOUN/3/obj",
    ),
    "relative clause": (
        {"girl | holds | kite"},
        "girl/NN/0/ROOT who/WP/3/nsubj holds/VBZ/1/relcl kite/NN/3/dobj",
        "girl/NN/0/root who/WP/3/nsubj holds/VBZ/1/rcmod kite/NN/3/dobj",
        "girl/NOUN/0/root who/PRON/3/nsubj holds/VERB/1/acl:relcl kite/NOUN/3/obj",
    ),
    "relative clause with a gap": (
        {"girl | holds | kite"},
        "kite/NN/0/ROOT a/DT/3/det girl/NN/4/nsubj holds/VBZ/1/relcl",
    ),
    "coordination": (
        {"man | ride | horses", "boy | ride | horses"},
        "man/NN/4/nsubj and/CC/1/cc boy/NN/1/conj ride/VBP/0/ROOT horses/NNS/4/dobj",
        "man/NOUN/4/nsubj and/CCONJ/3/cc boy/NOUN/1/conj ride/VERB/0/root horses/NOUN/4/obj",
    ),
    "coordinated adjectives": (
        {"dog | black", "dog | white"},
        "black/JJ/4/amod and/CC/1/cc white/JJ/1/conj dog/NN/0/ROOT",
    ),
    "compound": (
        {"soccer ball | on | grass"},
        "soccer/NN/2/compound ball/NN/0/ROOT on/IN/2/prep grass/NN/3/pobj",
        "soccer/NN/2/nn ball/NN/0/root on/IN/2/prep grass/NN/3/pobj",
        "soccer/NOUN/2/compound ball/NOUN/0/root on/ADP/4/case grass/NOUN/2/nmod",
    ),
    "possessive": (
        {"man | 's | hat"},
        "man/NN/3/poss 's/POS/1/case hat/NN/0/ROOT",
        "man/NN/3/poss 's/POS/1/possessive hat/NN/0/root",
        "man/NOUN/3/nmod:poss 's/PART/1/case hat/NOUN/0/root",
    ),
    "particle": (
        {"boy | picks up | ball"},
        "boy/NN/2/nsubj picks/VBZ/0/ROOT up/RP/2/prt ball/NN/2/dobj",
        "boy/NOUN/2/nsubj picks/VERB/0/root up/ADP/2/compound:prt ball/NOUN/2/obj",
    ),
    "in front of": (
        {"dog | in front of | car"},
        "dog/NN/0/ROOT in/IN/1/prep front/NN/2/pobj of/IN/3/prep car/NN/4/pobj",
        "dog/NOUN/0/root in/ADP/3/case front/NOUN/1/nmod of/ADP/5/case car/NOUN/3/nmod",
    ),
    "a group of": (
        {"men | push | car"},
        "a/DT/2/det group/NN/5/nsubj of/IN/2/prep men/NNS/3/pobj push/VBP/0/ROOT car/NN/5/dobj",
        "a/DET/2/det group/NOUN/5/nsubj of/ADP/4/case men/NOUN/2/nmod push/VERB/0/root car/NOUN/5/obj",
    ),
    "negation": (
        {"man | not wearing | hat"},
        "man/NN/4/nsubj is/VBZ/4/aux not/RB/4/neg wearing/VBG/0/ROOT hat/NN/4/dobj",
        "man/NOUN/4/nsubj is/AUX/4/aux not/PART/4/advmod wearing/VERB/0/root hat/NOUN/4/obj",
    ),
}


@pytest.mark.parametrize("name", CONSTRUCTIONS)
def test_a_construction_gives_one_graph_in_clearnlp_stanford_and_universal_relations(typed_tree, name):
    expected, *trees = CONSTRUCTIONS[name]
    assert [statements(rewrite(typed_tree(tree))) for tree in trees] == [expected] * len(trees)


def test_the_given_tree_is_kept(typed_tree):
    tree = typed_tree("cat/NOUN/4/nsubj is/AUX/4/cop on/ADP/4/case bed/NOUN/0/root")
    assert (rewrite(tree).heads, rewrite(tree).relations) == (tree.heads, tree.relations)


def test_a_tree_without_relations_is_rewritten_as_one_with_them(typed_tree):
    tree = typed_tree("dogs/NNS/2/nsubj sit/VBP/0/root on/IN/2/prep grass/NN/3/pobj")
    assert rewrite(replace(tree, relations=None)).rewriting == rewrite(tree).rewriting


def test_a_tree_without_tags_is_refused():
    with pytest.raises(VlparseError, match="needs each word's head and tag"):
        rewrite(JointParse(tokens=("a", "dog"), heads=(2, 0)))
