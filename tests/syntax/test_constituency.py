import itertools

import pytest
import torch

from vlparse_core.evaluation.brackets import bracket_f1
from vlparse_core.formats.brackets import from_brackets, read_trees, to_brackets
from vlparse_core.syntax.constituency import ConstituencyParser, best_trees
from vlparse_core.syntax.tagger import Tagger
from vlparse_core.syntax.train_constituency import train_parser


def every_tree(length, labels):
    """Each way to label spans so that none cross and the whole sentence has a label."""
    spans = list(itertools.combinations(range(length + 1), 2))
    for chosen in itertools.product(range(labels), repeat=len(spans)):
        tree = [(*span, label) for span, label in zip(spans, chosen, strict=True) if label]
        crosses = any(a < c < b < d for a, b, _ in tree for c, d, _ in tree)
        if not crosses and any(span[:2] == (0, length) for span in tree):
            yield tree


@pytest.mark.parametrize("length", [1, 2, 3, 4])
def test_the_n_best_trees_are_those_of_enumeration(length):
    scores = torch.randn(2, length + 1, length + 1, 3, generator=torch.Generator().manual_seed(length))
    trees = list(every_tree(length, 3))
    for table, found in zip(scores.tolist(), best_trees(scores, 6), strict=True):
        wanted = sorted(((sum(table[i][j][label] for i, j, label in tree), tree) for tree in trees), reverse=True)[:6]
        assert [sorted(spans) for _, spans in found] == [tree for _, tree in wanted]
        assert [score for score, _ in found] == pytest.approx([score for score, _ in wanted], abs=1e-5)


def test_further_parses_are_distinct_and_less_likely():
    tokens = ["A", "man", "sees", "a", "dog", "with", "a", "telescope", "."]
    (parses,) = ConstituencyParser.load().n_best([tokens], 4)
    trees, probabilities = zip(*parses, strict=True)
    assert len(set(trees)) == 4
    assert {tree.tokens() for tree in trees} == {tuple(tokens)}
    assert list(probabilities) == sorted(probabilities, reverse=True)
    assert sum(probabilities) == pytest.approx(1)


def test_bracket_f1_leaves_out_punctuation_and_counts_labels():
    gold = from_brackets("(S (NP (NN a) (NN b)) (VP (VB c)) (. .))")
    assert bracket_f1(gold, from_brackets("(S (NP (NN a) (NN b)) (VP (VB c) (NN .)))")) == 100
    assert bracket_f1(gold, from_brackets("(NP (NP (NN a) (NN b)) (VB c) (. .))")) == 200 * 1 / (3 + 2)


def test_training_learns_its_trees_and_the_result_loads(tmp_path):
    trees = from_brackets("(S (NP (NNS dogs)) (VP (VBP chase) (NP (NNS cats)))) (NP (NP (DT a) (NN cat)) (RB here))")
    train_parser([], trees * 10, Tagger.load(), tmp_path / "parser", epochs=8)
    assert ConstituencyParser.load(tmp_path / "parser").parse([tree.tokens() for tree in trees]) == trees


def test_syntax_writes_a_tree_for_each_line(vlparse, tmp_path):
    (tmp_path / "in.txt").write_bytes(b"\xef\xbb\xbfA dog chases a ball.\r\n\r\nCats (two) sleep\r\n")
    assert vlparse("syntax", "--input", tmp_path / "in.txt", "--output", tmp_path / "out.txt")[0] == 0
    first, second = (tmp_path / "out.txt").read_text().splitlines()
    assert first == "(S (NP (DT A) (NN dog)) (VP (VBZ chases) (NP (DT a) (NN ball))) (. .))"
    assert from_brackets(second)[0].tokens() == ("Cats", "(", "two", ")", "sleep")


def test_an_overlong_line_keeps_its_place_and_is_reported(vlparse, tmp_path):
    (tmp_path / "in.txt").write_text("dog " * 400 + "\na stove.and a sink\n")
    status, _, said = vlparse("syntax", "--input", tmp_path / "in.txt", "--output", tmp_path / "out.txt", "--tokenized")
    assert status == 3
    assert "line 1" in said
    long, short = read_trees(tmp_path / "out.txt", [])
    assert (long.label, len(long.children)) == ("X", 400)
    assert short.tokens() == ("a", "stove.and", "a", "sink")


def test_syntax_reaches_91_on_coco_test(vlparse, data, tmp_path):
    gold = read_trees(data / "coco_trees" / "test.trees", [])
    (tmp_path / "in.txt").write_text("\n".join(" ".join(tree.tokens()) for tree in gold))
    vlparse("syntax", "--input", tmp_path / "in.txt", "--output", tmp_path / "out.txt", "--tokenized")
    predicted = read_trees(tmp_path / "out.txt", [])
    assert bracket_f1(gold, predicted) >= 91
    assert list(map(to_brackets, predicted)) == (tmp_path / "out.txt").read_text().splitlines()
