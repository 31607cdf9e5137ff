import json
from dataclasses import replace

from vlparse_core.evaluation.statistics import Instances, split_statistics
from vlparse_core.store.dataset import Contents, write_dataset
from vlparse_core.structure import Box, Pair, Scene, SceneObject, SceneRelationship

BOX = Box(0, 0, 9, 9)
# Nodes: dog, lawn, sky, brown, small, on. Pairs: dog-brown, dog-small, dog-on, on-lawn. Triple: dog-on-lawn.
SCENE = Scene(
    "a.jpg",
    (SceneObject("1", "dog", BOX, ("brown", "small")), SceneObject("2", "lawn", BOX), SceneObject("3", "sky", BOX)),
    (SceneRelationship("1", "on", "2"),),
)
PAIRS = [Pair(name, tokens=("A", "dog"), image="a.jpg") for name in "xyz"]


def test_instances_are_nodes_pairs_and_triples(dog_parse):
    """The caption has dog, brown, sits on and grass; three pairs; and one triple."""
    figures = split_statistics(PAIRS, [dog_parse], [], [SCENE, Scene("b.jpg", ())])
    assert (figures.photos, figures.sentences, figures.tokens) == (2, 3, 6)
    assert figures.trees == Instances(all=8, zero=4, first=3, second=1, over=1)
    assert figures.scene_graphs == Instances(all=5.5, zero=3, first=2, second=0.5, over=2)


def test_bare_trees_do_not_lower_the_mean_and_silver_serves_only_without_gold(dog_parse):
    bare = replace(dog_parse, scene_graph=(), alignments=None)
    without_nodes = replace(bare, alignments=(None,) * 7)
    figures = split_statistics(PAIRS, [dog_parse, bare, without_nodes], [dog_parse], [])
    assert (figures.trees.all, figures.trees.over, figures.trees_from) == (4, 2, "gold")
    assert split_statistics(PAIRS, [bare], [dog_parse], []).trees_from == "silver"
    assert split_statistics(PAIRS, [bare], [], []).trees is None


def test_the_command_prints_a_column_a_split(vlparse, tmp_path, dog_parse):
    contents = Contents({"train": PAIRS, "dev": PAIRS[:1]}, {"dev": [dog_parse]}, scenes={"dev": [SCENE]}, note="Mine.")
    write_dataset(tmp_path / "set", contents)
    lines = [" ".join(line.split()) for line in vlparse("data", "stats", tmp_path / "set")[1].splitlines()]
    assert {"train dev", "Sentences 3 1", "Instances in a tree - 8.0", "Instances in a scene graph - 11.0"} < set(lines)
    assert lines[-1] == "Mine."
    figures = json.loads(vlparse("data", "stats", tmp_path / "set", "--json")[1])
    assert (figures["train"]["trees"], figures["dev"]["scene_graphs"]["all"]) == (None, 11)


def test_a_dataset_of_scenes_alone_has_statistics(vlparse, tmp_path):
    write_dataset(tmp_path / "set", Contents({"dev": []}, scenes={"dev": [SCENE]}))
    figures = json.loads(vlparse("data", "stats", tmp_path / "set", "--json")[1])["dev"]
    assert (figures["photos"], figures["sentences"]) == (1, 0)
