from collections import Counter
from pathlib import Path

import pytest

from vlparse_core.graphs.reader import read_scene_graph
from vlparse_core.structure import NodeType
from vlparse_core.syntax.node_types import type_caption, type_universal

_BLOCKS = Path(__file__).with_name("cases.txt").read_text(encoding="utf-8").split("\n\n")
CASES = [block.strip().split("\n=> ") for block in _BLOCKS if not block.startswith("#")]


def read(parsed, typed=True, tagged=type_caption):
    """The graph of `word/TAG/head` items, which may end in `/relation`."""
    size = parsed.split()[0].count("/")
    tokens, tags, heads, *relations = zip(*(item.rsplit("/", size) for item in parsed.split()), strict=True)
    return read_scene_graph(tagged(tokens, tags), [int(head) for head in heads], *relations[:typed])


def said(graph):
    """The graph's attributes and relationships in words, and the objects of which it says nothing."""
    things = [node for node in graph if node.type == NodeType.OBJECT]
    counts = Counter(node.label for node in things)
    names = {node.id: node.label + str(node.id) * (counts[node.label] > 1) for node in things}
    linked = {end for node in graph for end in node.arguments}
    return [name for thing, name in names.items() if thing not in linked] + [
        "|".join([names[node.arguments[0]], "!" * node.negated + node.label, *map(names.get, node.arguments[1:])])
        for node in graph
        if node.arguments
    ]


@pytest.mark.parametrize("typed", [True, False])
@pytest.mark.parametrize(("parsed", "expected"), CASES, ids=[expected for _, expected in CASES])
def test_a_tree_gives_its_graph_with_and_without_its_relations(parsed, expected, typed):
    assert sorted(said(read(parsed, typed))) == sorted(expected.split("; "))


@pytest.mark.parametrize(
    ("parsed", "expected"),
    [
        ("brown/JJ/2 dogs/NNS/3 chase/VBP/0 tennis/NN/5 balls/NNS/3", ["dogs|brown", "dogs|chase|tennis balls"]),
        ("cats/NNS/3 are/VBP/3 sitting/VBG/0 on/IN/3 mats/NNS/4", ["cats|sitting on|mats"]),
        ("cats/NNS/2 sit/VBP/0 on/IN/4 mats/NNS/2", ["cats|sit on|mats"]),  # Universal Dependencies
        ("men/NNS/0 standing/VBG/1 in/IN/2 front/NN/3 of/IN/4 cars/NNS/5", ["men|standing in front of|cars"]),
        ("men/NNS/2 eat/VBP/0 rice/NN/2 with/IN/2 forks/NNS/4", ["men|eat|rice", "men|with|forks"]),
        ("men/NNS/2 eat/VBP/0 rice/NN/2 with/IN/3 beans/NNS/4", ["men|eat|rice", "rice|with|beans"]),
        ("men/NNS/4 in/IN/1 hats/NNS/2 run/VBP/0", ["men|in|hats", "men|run"]),
        ("men/NNS/4 in/IN/1 hats/NNS/2 ride/VBP/0 bikes/NNS/4", ["men|in|hats", "men|ride|bikes"]),
        ("skies/NNS/2 are/VBP/0 blue/JJ/2", ["skies|blue"]),
        ("on/IN/0 grass/NN/1", ["grass"]),
    ],
)
def test_the_tree_decides_what_each_word_is_said_of(parsed, expected):
    assert said(read(parsed)) == expected


@pytest.mark.parametrize(
    ("parsed", "expected"),
    [
        ("a/DT/3 dog/NN/3 runs/NNS/0", "dog|runs"),
        ("red/JJ/0 cars/NNS/1 on/IN/2 the/DT/3 road/NN/4", "cars|red; cars|on|road"),
        ("pigs/NNS/2 eat/VBP/0 corn/NN/6 and/CC/3 boys/NNS/3 open/VBP/2 gates/NNS/6", "pigs|eat|corn; boys|open|gates"),
        ("pigs/NNS/2 eat/VBP/0 corn/NN/2 and/CC/3 boys/NNS/3 open/VBP/2 gates/NNS/6", "pigs|eat|corn; boys|open|gates"),
        ("behind/IN/0 fences/NNS/3 stand/VBP/1 giraffes/NNS/3", "giraffes|stand behind|fences"),
        ("men/NNS/0 in/IN/1 hats/NNS/2 and/CC/3 girls/NNS/3 in/IN/5 caps/NNS/6", "men|in|hats; girls|in|caps"),
        ("glazed/VBN/0 donuts/NNS/1 in/IN/1 boxes/NNS/3", "donuts|glazed; donuts|in|boxes"),
        ("the/DT/2 bench/NN/5 a/DT/4 girl/NN/5 sits/VBZ/0 on/IN/5", "girl|sits on|bench"),
    ],
)
def test_a_small_parsers_slips_are_mended(parsed, expected):
    assert said(read(parsed)) == expected.split("; ")


@pytest.mark.parametrize(
    ("parsed", "expected"),
    [
        ("un/DET/2 chat/NOUN/4 noir/ADJ/2 dort/VERB/0 sur/ADP/7 le/DET/7 lit/NOUN/4", "chat|noir; chat|dort sur|lit"),
        ("le/DET/2 ciel/NOUN/4 est/AUX/4 bleu/ADJ/0", "ciel|bleu"),
        ("une/DET/2 image/NOUN/0 de/ADP/5 la/DET/5 nature/NOUN/2", "image|de|nature"),
        ("Kinder/NOUN/4 haben/AUX/4 Äpfel/NOUN/4 gegessen/VERB/0", "kinder|gegessen|äpfel"),
        ("庭/NOUN/3 の/ADP/1 猫/NOUN/0", "猫|の|庭"),
        ("dogs/NOUN/5 are/AUX/5 not/PART/5 on/ADP/5 beds/NOUN/0", "dogs|!on|beds"),
    ],
)
def test_universal_trees_are_read_in_any_language(parsed, expected):
    assert said(read(parsed, tagged=type_universal)) == expected.split("; ")


@pytest.mark.parametrize(
    ("parsed", "expected"),
    [
        ("trays/NNS/0 with/IN/1 pots/NNS/2 as/RB/1 well/RB/1 as/IN/1 cups/NNS/6", "trays|with|pots; trays|with|cups"),
        ("cats/NNS/0 as/RB/1 well/RB/1 as/IN/6 dogs/NNS/6 sleep/VBP/1", "cats|sleep; dogs|sleep"),
        ("men/NNS/2 eat/VBP/0 rice/NN/2 instead/RB/2 of/IN/4 bread/NN/5", "men|eat|rice; men|!eat|bread"),
        ("men/NNS/2 eat/VBP/0 rice/NN/2 rather/RB/2 than/IN/2 bread/NN/5", "men|eat|rice; men|!eat|bread"),
        ("fruits/NNS/0 such/JJ/1 as/IN/1 pears/NNS/3", "fruits|such as|pears"),
        ("dogs/NNS/2 are/VBP/0 bigger/JJR/2 than/IN/3 cats/NNS/4", "dogs|bigger than|cats"),
        ("cats/NNS/2 are/VBP/0 not/RB/2 bigger/JJR/2 than/IN/4 dogs/NNS/5", "cats|!bigger than|dogs"),
        ("men/NNS/0 with/IN/1 neither/CC/1 hats/NNS/1 nor/CC/4 coats/NNS/4", "men|!with|hats; men|!with|coats"),
    ],
)
def test_a_connective_of_several_words_is_read_as_one(parsed, expected):
    assert said(read(parsed)) == expected.split("; ")


@pytest.mark.parametrize(
    "parsed",
    [
        "Leaning/VBG/4/nsubj on/IN/1/prep walls/NNS/2/pobj are/VBP/0/root ladders/NNS/4/attr",
        "Leaning/VBG/4/csubj on/IN/1/prep walls/NNS/2/pobj are/VBP/0/root ladders/NNS/4/nsubj",
        "Leaning/VBG/0/root on/IN/1/prep walls/NNS/2/pobj are/VBP/1/aux ladders/NNS/4/attr",
    ],
)
def test_a_participle_before_the_copula_is_said_of_the_noun_after_it(parsed):
    assert said(read(parsed)) == ["ladders|leaning on|walls"]


def test_a_list_that_is_parsed_as_an_apposition_stays_a_list():
    parsed = "fog/NN/0/root on/IN/1/prep hills/NNS/2/pobj ,/,/3/punct farms/NNS/3/appos and/CC/5/cc lakes/NNS/5/conj"
    assert said(read(parsed)) == ["fog|on|hills", "fog|on|farms", "fog|on|lakes"]


@pytest.mark.parametrize(
    "ending",
    [
        "!/./1 #/NN/6 summer/NN/0",
        "!/./1 @/IN/0 sam/NNP/5",
        "www/NN/1 ././4 example/NN/4 ././4 org/NN/4",
    ],
)
def test_a_hashtag_a_handle_or_a_link_after_the_caption_gives_no_node(ending):
    assert said(read(f"dogs/NNS/0 on/IN/1 sand/NN/2 {ending}")) == ["dogs|on|sand"]


def test_she_finds_a_woman_however_many_things_lie_between():
    things = " ".join(f"thing{number}/NN/0" for number in range(40))
    assert said(read(f"woman/NN/2 sits/VBZ/0 {things} She/PRP/44 waves/VBZ/0"))[-2:] == ["woman|sits", "woman|waves"]


def test_she_takes_a_woman_before_a_more_salient_animal():
    graph = read("woman/NN/3 's/POS/1 dog/NN/4 barks/VBZ/0 She/PRP/6 waves/VBZ/0")
    assert said(graph) == ["woman|'s|dog", "dog|barks", "woman|waves"]


@pytest.mark.parametrize(("noun", "verb", "waver"), [("wizard", "smiles", "wizard"), ("ball", "rolls", "he")])
def test_he_takes_an_unlisted_noun_only_if_it_acts_as_a_person(noun, verb, waver):
    assert said(read(f"{noun}/NN/2 {verb}/VBZ/0 He/PRP/4 waves/VBZ/0")) == [f"{noun}|{verb}", f"{waver}|waves"]


def test_an_object_holds_every_token_that_names_it():
    graph = read(
        "A/DT/2 group/NN/6 of/IN/2 tennis/NN/5 players/NNS/3 wait/VBP/0 ././6 They/PRP/9 smile/VBP/0 ././9 "
        "The/DT/12 players/NNS/13 wait/VBP/0"
    )
    players, waiting, _ = graph
    assert (players.id, players.head, players.label, players.tokens) == (5, 5, "tennis players", (2, 3, 4, 5, 8, 12))
    assert waiting.tokens == (6, 13)


def test_i_and_me_are_one_person():
    person, *_ = graph = read("I/PRP/2 sit/VBP/0 ././2 Dogs/NNS/5 watch/VBP/0 me/PRP/5")
    assert (person.label, person.tokens) == ("person", (1, 6))
    assert said(graph) == ["person|sit", "dogs|watch|person"]


def test_a_word_that_heads_two_nodes_gives_each_its_own_id():
    graph = read("boys/NNS/2 hold/VBP/0 forks/NNS/2 and/CC/3 knives/NNS/3")
    assert [(node.id, node.head) for node in graph] == [(1, 1), (2, 2), (6, 2), (3, 3), (5, 5)]


def test_no_relationship_reaches_into_another_sentence():
    assert said(read("Dogs/NNS/2 run/VBP/0 ././2 On/IN/0 grass/NN/4")) == ["grass", "dogs|run"]
