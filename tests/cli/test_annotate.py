import json

import pytest

from tests.formats.reading import read_parses
from vlparse_core.store.dataset import Contents, Dataset, write_dataset
from vlparse_core.structure import Box, JointParse, Pair, Scene
from vlparse_core.structure.scene import SceneObject

TYPED = "1\tbrown\t_\tADJ\t_\t_\t2\tamod\t_\t_\n2\tpuppy\t_\tNOUN\t_\t_\t0\troot\t_\t_\n"
UNTYPED = "1\tcats\t_\t_\t_\t_\t0\t_\t_\t_\n"
PUPPY = JointParse(id="a", tokens=("brown", "puppy"), tags=("JJ", "NN"), heads=(2, 0), relations=("amod", "root"))


@pytest.fixture
def trees(tmp_path):
    (tmp_path / "trees.conllu").write_text(f"{TYPED}\n{UNTYPED}")
    return tmp_path / "trees.conllu"


def test_rewrite_prints_each_words_rule_and_names_what_it_could_not_read(vlparse, trees):
    status, output, errors = vlparse("annotate", "rewrite", trees)
    assert output.splitlines()[1].split() == ["brown", "attribute", "puppy", "adjective"]
    assert (status, "Input 2: Rewriting needs" in errors) == (3, True)


def test_facts_keep_a_line_for_each_caption(vlparse, trees):
    assert vlparse("annotate", "rewrite", trees, "--facts")[1] == "( puppy , is , brown )\n\n"


def test_rewrite_writes_parses(vlparse, trees, tmp_path):
    vlparse("annotate", "rewrite", trees, "--output", tmp_path / "out.jsonl")
    parse, failure = read_parses(tmp_path / "out.jsonl")
    assert [said.rule for said in parse.rewriting] == ["adjective", "noun"]
    assert "needs each word's head" in failure.error


def test_spacy_parses_captions_and_an_overlong_one_fails_alone(vlparse, spacy_model, tmp_path):
    lines = [{"id": "long", "text": "dog " * 300}, {"id": "b", "text": "A man rides a horse.", "image": "b.jpg"}]
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, lines)))
    output = tmp_path / "elsewhere/out.jsonl"
    assert vlparse("annotate", "rewrite", tmp_path / "pairs.jsonl", "--spacy", spacy_model, "--output", output)[0] == 3
    failure, parse = read_parses(output)
    assert (failure.id, parse.id, parse.image) == ("long", "b", str(tmp_path / "b.jpg"))
    assert [node.label for node in parse.scene_graph] == ["man", "rides", "horse"]


def test_align_links_words_to_labels_of_like_meaning_and_keeps_untyped_silver(vlparse, word_vectors, tmp_path):
    dog, untyped = Box(0, 0, 5, 5), JointParse(id="b", tokens=("cats",), heads=(0,))
    scene = Scene("a.jpg", (SceneObject("1", "table", Box(0, 0, 9, 9)), SceneObject("2", "dog", dog)))
    pairs = [Pair(tree.id, tokens=tree.tokens, image="a.jpg") for tree in (PUPPY, untyped)]
    write_dataset(tmp_path / "set", Contents({"dev": pairs}, silver={"dev": [PUPPY, untyped]}, scenes={"dev": [scene]}))
    status, _, errors = vlparse("annotate", "align", tmp_path / "set")
    aligned, kept = Dataset.open(tmp_path / "set").silver("dev")
    assert [alignment.boxes for alignment in aligned.alignments] == [(dog,), (dog,)]
    assert (status, kept, "b: Rewriting needs" in errors) == (3, untyped, True)


def test_gold_with_no_scene_is_not_copied_over_as_silver(vlparse, tmp_path):
    write_dataset(tmp_path / "set", Contents({"dev": [Pair("a", tokens=PUPPY.tokens)]}, gold={"dev": [PUPPY]}))
    status, _, errors = vlparse("annotate", "align", tmp_path / "set")
    assert (status, "vlparse data silver" in errors) == (1, True)
    assert Dataset.open(tmp_path / "set").silver("dev") == []
