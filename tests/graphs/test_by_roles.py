import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlparse_core.graphs.by_roles import graph_by_roles
from vlparse_core.structure.scene_graph import check_scene_graph
from vlparse_core.syntax.word_classes import Role, WordClasses

WORDS = {
    Role.OBJECT: ("dog", "grass", "tennis", "ball", "man", "cat"),
    Role.ATTRIBUTE: ("red",),
    Role.PREDICATE: ("runs", "holds"),
    Role.LINK: ("on",),
    Role.FUNCTION: ("a",),
    Role.PARTICLE: ("is",),
}
CLASSES = WordClasses(tuple(WORDS.values()), ((1,) * 7,) * 7, tuple(WORDS))
# Each word with its head, and then what the graph says.
TREES = {
    "a/3 red/3 dog/5 is/5 runs/0 on/5 grass/6": ["dog red", "dog runs on grass"],
    "dog/2 runs/0": ["dog runs"],
    "man/0 holds/1 tennis/4 ball/2": ["man holds tennis ball"],
    "man/2 holds/0 ball/2 on/2 grass/4": ["man holds ball", "man on grass"],
    "man/3 ball/3 holds/0": ["man holds ball"],
    "ball/2 holds/3 man/0": ["man holds ball"],
    "grass/2 on/3 dog/0 red/3": ["dog on grass", "dog red"],
    "dog/2 runs/0 cat/4 holds/2 ball/4": ["dog runs", "cat holds ball"],
    "dog/2 runs/0 holds/2 ball/3": ["dog runs", "dog holds ball"],
    "man/2 holds/0 ball/2 a/5 cat/2": ["man holds ball", "man holds cat"],
    "red/0 on/1": [],
}


@pytest.mark.parametrize("tree", TREES)
def test_a_tree_gives_its_attributes_and_relationships(tree):
    tokens, heads = zip(*(word.split("/") for word in tree.split()), strict=True)
    graph = graph_by_roles(CLASSES.typed(tokens), tuple(map(int, heads)))
    names = {node.id: node.label for node in graph}
    said = [(names[one.arguments[0]], one.label, *map(names.get, one.arguments[1:])) for one in graph if one.arguments]
    assert list(map(" ".join, said)) == TREES[tree]


@given(st.lists(st.sampled_from([",", *(words[0] for words in WORDS.values())]), min_size=1, max_size=9), st.randoms())
def test_any_tree_gives_a_sound_graph(tokens, generator):
    order = generator.sample(range(1, len(tokens) + 1), len(tokens))
    heads = {token: generator.choice(order[:place] or [0]) for place, token in enumerate(order)}
    graph = graph_by_roles(CLASSES.typed(tokens), [heads[token] for token in sorted(heads)])
    check_scene_graph(graph, len(tokens))
    assert all(node.subject != node.object for node in graph if node.subject)
