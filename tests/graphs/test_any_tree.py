"""The reader on trees that no parser should give."""

import random

import pytest

from vlparse_core.graphs.facts import facts
from vlparse_core.graphs.reader import MOST_NODES_A_WORD, read_scene_graph, rewrite
from vlparse_core.structure import JointParse, NodeType
from vlparse_core.structure.scene_graph import check_scene_graph
from vlparse_core.syntax.node_types import AS_PENN, type_caption, type_universal

WORDS = """
    a/DT the/DT no/DT this/DT each/DT neither/CC dog/NN man/NN woman/NN dogs/NNS runs/NNS group/NN photo/NN mood/NN
    backdrop/NN color/NN front/NN left/NN top/NN brick/NN swimming/NN building/VBG of/IN in/IN on/IN with/IN
    without/IN by/IN while/IN to/TO next/JJ close/JJ up/RP is/VBZ has/VBZ does/VBZ can/MD shows/VBZ holds/VBZ
    find/VB seen/VBN riding/VBG not/RB n't/RB very/RB it/PRP he/PRP them/PRP me/PRP itself/PRP his/PRP$ who/WP
    what/WP that/WDT there/EX one/CD two/CD other/JJ dark/JJ blue/JJ 's/POS and/CC but/CC or/CC ,/, ./. 😍/NFP wow/UH
    に/IN side/NN upside/RB down/RB #/NN her/PRP$ shades/NNS adding/VBG scene/NN here/RB be/VB nor/CC they/PRP
    as/IN well/RB instead/RB rather/RB than/IN such/JJ bigger/JJR www/NN @/IN she/PRP"""
FORMS, TAGS = zip(*(word.split("/") for word in WORDS.split()), strict=True)
RELATIONS = """
    nsubj dobj pobj prep conj cop case obl compound amod relcl acl attr aux poss prt fixed det xcomp ccomp pcomp
    acomp neg expl cc mark advmod nummod npadvmod dative appos punct root"""


def random_heads(chance, length):
    """A chain, a tree of near heads, any tree, or a forest."""
    shape = chance.randrange(5)
    if shape < 2:
        return [*range(length)] if shape else [*range(2, length + 1), 0]
    order = chance.sample(range(1, length + 1), length)
    heads = {order[0]: 0}
    for token in order[1:]:
        nearest = min(heads, key=lambda other: abs(other - token))
        heads[token] = nearest if shape == 2 else chance.choice([*heads, *[0] * (shape == 4)])
    return [heads[token] for token in range(1, length + 1)]


def random_tree(seed):
    chance = random.Random(seed)
    few = chance.sample(range(len(FORMS)), chance.choice((6, 20, len(FORMS))))
    picks = chance.choices(few, k=chance.randint(1, 14))
    garbling = chance.choice((0, 0, 0.3, 1))
    tags = [chance.choice(TAGS) if chance.random() < garbling else TAGS[pick] for pick in picks]
    return JointParse(
        tokens=tuple(FORMS[pick] for pick in picks),
        tags=tuple(chance.choices(list(AS_PENN), k=len(picks)) if seed % 7 == 0 else tags),
        heads=tuple(random_heads(chance, len(picks))),
        relations=tuple(chance.choices(RELATIONS.split(), k=len(picks))) if seed % 2 else None,
    )


def check_tree(seed):
    tree = random_tree(seed)
    caption = (type_universal if seed % 7 == 0 else type_caption)(tree.tokens, tree.tags)
    graph = read_scene_graph(caption, tree.heads, tree.relations)
    check_scene_graph(graph, len(tree.tokens))
    parse = rewrite(tree)
    assert parse.scene_graph == graph
    roots = {0: 0}
    for node in graph:
        assert node.label
        assert node.head in node.tokens
        assert {parse.rewriting[token - 1].type for token in node.tokens} == {node.type}
        assert node.type != NodeType.OBJECT or (node.id == node.head and not node.negated)
        assert node.type != NodeType.RELATIONSHIP or node.subject != node.object
        said_in = {root_of(tree.heads, token, roots) for token in node.tokens}
        for thing in (other for other in graph if other.id in node.arguments):
            assert said_in & {root_of(tree.heads, token, roots) for token in thing.tokens}
    assert {len(fact) for fact in facts(parse)} <= {1, 3}


def root_of(heads, token, known):
    return known.setdefault(token, root_of(heads, heads[token - 1], known) if heads[token - 1] else token)


def test_any_tree_gives_a_valid_graph_that_joins_sentences_only_through_things():
    for seed in range(2000):
        check_tree(seed)


@pytest.mark.parametrize("words", ["dog/NN and/CC", "dog/NN of/IN", "top/NN of/IN on/IN", "next/RB to/IN"])
@pytest.mark.parametrize("heads", [range(1200), [*range(2, 1201), 0]])
def test_a_chain_deeper_than_pythons_stack_is_read(words, heads):
    tokens, tags = zip(*(word.split("/") for word in (words.split() * 1200)[:1200]), strict=True)
    check_scene_graph(read_scene_graph(type_caption(tokens, tags), list(heads)), 1200)


def test_a_negation_before_words_that_lead_back_to_it_is_read():
    caption = type_caption(["not", "very", "very"], ["RB"] * 3)
    assert read_scene_graph(caption, [0, 1, 2], ["root", "advmod", "fixed"]) == ()


def test_two_long_lists_give_a_bounded_number_of_nodes():
    tokens = [*(f"a{n}" for n in range(30)), "chase", *(f"b{n}" for n in range(30))]
    heads = [31, *[1] * 29, 0, 31, *[32] * 29]
    relations = ["nsubj", *["conj"] * 29, "root", "dobj", *["conj"] * 29]
    graph = read_scene_graph(type_caption(tokens, ["NN"] * 30 + ["VBP"] + ["NN"] * 30), heads, relations)
    assert len(graph) == 60 + MOST_NODES_A_WORD
