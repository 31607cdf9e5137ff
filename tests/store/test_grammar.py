import json
from pathlib import Path

import nltk
import pytest
from hypothesis import given

from tests.neighborhoods.examples import FIGURE_1, enumerated, said, treebanks
from vlparse_core import VlparseError
from vlparse_core.formats.brackets import from_brackets
from vlparse_core.formats.pcfg import to_pcfg
from vlparse_core.neighborhoods.induction import induce
from vlparse_core.neighborhoods.sweep import SWEEP
from vlparse_core.store.grammar import from_json, read_grammar, to_json
from vlparse_core.structure.grammar import Induction

VERSION_1 = Path(__file__).parent / "version_1"


@given(treebanks)
def test_a_saved_grammar_gives_every_sentence_the_same_probability(treebank):
    before = induce(treebank, Induction(rounds=1, k=2))
    after = from_json(to_json(before).encode())
    assert enumerated(after.grammar, 3) == pytest.approx(enumerated(before.grammar, 3))
    assert (after.descriptions, after.induction, after.grammar.names) == (
        before.descriptions,
        before.induction,
        before.grammar.names,
    )


def test_a_grammar_of_format_1_opens():
    neighborhood = read_grammar(VERSION_1 / "grammar.json")
    assert enumerated(neighborhood.grammar, 5)[said("the guy plays the piano")] == pytest.approx(1 / 16)
    assert (neighborhood.induction.k, len(neighborhood.descriptions)) == (2, 2)


def test_a_sweep_of_format_1_opens():
    sweep = SWEEP.read(VERSION_1 / "sweep.json")
    assert sweep.table()[0] == {
        "Method": "accept everything",
        "S": "",
        "k": "",
        "t": "",
        "Precision": "66.7",
        "Recall": "100.0",
        "F": "80.0",
    }
    assert sweep.curves["tf-idf"][50] == 100


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "grammar format 3, and this release reads up to 2"),
        ({"format": "vlparse sweep"}, "not a grammar file"),
        ({"symbols": ["ROOT"]}, "There is no symbol"),
        ({"rules": [[0, [1], -1]]}, r"rules\[0\]\[2\]"),
        ({"rules": [[0, [1], 1], [1, [1], 1]]}, "is not allowed"),
        ({"lexicon": [], "rules": [[0, [1], 1], [1, [1, 1], 1]]}, "derive no sentence"),
        ({"induction": {"rounds": 99}}, "runs from 0 to 6"),
    ],
)
def test_a_damaged_or_newer_grammar_is_refused_with_its_cause(change, message):
    record = json.loads(to_json(induce(FIGURE_1, Induction(rounds=0)))) | change
    with pytest.raises(VlparseError, match=message):
        from_json(json.dumps(record).encode())


def test_nltk_reads_the_export_and_agrees_on_probabilities():
    treebank = from_brackets("""(S (NP (PRP$ my) (JJ o'dd) (NN ["#|])) (S (VP (VBZ 's)))) (NP (PRP$ my) (NN ["#|]))""")
    grammar = induce(treebank, Induction(rounds=1, k=0)).grammar
    parser = nltk.InsideChartParser(nltk.PCFG.fromstring(to_pcfg(grammar)))
    wanted = enumerated(grammar, 4)
    assert len(wanted) >= 2
    for words, probability in wanted.items():
        assert sum(tree.prob() for tree in parser.parse(words)) == pytest.approx(probability)
