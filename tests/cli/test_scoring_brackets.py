"""`vlparse evaluate` on files of bracketed trees and on tables of scene graphs."""

import json
import re
from statistics import fmean

import pytest

GOLD = (
    "(S (NP (DT A) (NN cat)) (VP (VBZ sleeps) (PP (IN on) (NNS mats))) (. .))\n"
    "(S (NP (NNS Dogs)) (, ,) (VP (VBP run) (ADVP (RB very) (RB fast))))\n"
)
BARE = "( ( a cat ) ( ( sleeps on ) mats ) )\n( dogs ( run ( very fast ) ) )\n"
GRAPH = 'caption,scene_graph\na man rides a brown horse,"( {} , ride , {} ) , ( horse , is , brown )"\n'
MARKS = {".", ",", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"}


@pytest.fixture
def evaluated(tmp_path, vlparse):
    def run(gold, predicted, *options, suffix=".txt"):
        for name, text in (("gold", gold), ("pred", predicted)):
            (tmp_path / f"{name}{suffix}").write_text(text)
        return vlparse("evaluate", "--gold", tmp_path / f"gold{suffix}", "--pred", tmp_path / f"pred{suffix}", *options)

    return run


def rows(output):
    return [" ".join(line.split()) for line in output.splitlines()]


@pytest.mark.parametrize("step", [1, -1])
def test_bare_brackets_need_no_ids_capitals_or_punctuation(evaluated, step):
    status, output, _ = evaluated(GOLD, "".join(BARE.splitlines(True)[::step]), "--json", "--brackets")
    record = json.loads(output)
    assert (status, record["sentence_f1"], record["corpus_f1"]) == (0, pytest.approx(100 * 5 / 6), 80)
    recall = {label: rate["percent"] for label, rate in record["brackets"]["by_label"].items()}
    assert recall == {"VP": 100, "NP": 100, "PP": 0, "ADVP": 100}


def test_a_prediction_with_other_words_is_named_and_its_gold_counts_as_wrong(evaluated):
    status, output, _ = evaluated(GOLD, BARE.replace("dogs", "cows"))
    assert status == 0 and "Sentence F1 33.3 0.0 to 66.7 2" in rows(output)
    assert "1 of 2 sentences have no prediction" in output and "no gold has: Prediction 2" in output


@pytest.mark.parametrize("predicted", [BARE, BARE.replace("mats ) )", "mats ) ok.. )")])
def test_a_word_that_the_gold_tags_as_punctuation_may_be_left_out(evaluated, predicted):
    assert json.loads(evaluated(GOLD.replace("(. .)", "(: ok..)"), predicted, "--json")[1])["corpus_f1"] == 80


def test_the_gold_may_be_the_bare_side(evaluated):
    assert json.loads(evaluated(BARE, GOLD, "--json")[1])["corpus_f1"] == 80


def test_the_table_has_the_baselines_and_the_recalls(evaluated):
    shown = rows(evaluated(GOLD, BARE)[1])
    assert {"Right branching 83.3 (66.7–100.0) 80.0 (66.7–100.0)", "PP 1 0.0", "3 2 100.0 (100.0–100.0)"} < set(shown)


def test_a_reversed_relationship_is_listed_as_missed_and_as_invented(evaluated):
    files = GRAPH.format("man", "horse"), GRAPH.format("horse", "man")
    record = json.loads(evaluated(*files, "--json", "--tuples", suffix=".csv")[1])
    assert (record["tuple_f1"], record["set_match"]) == (75, 0)
    assert record["tuples"]["missed"] == [{"tuple": "man, ride, horse", "type": "relationship", "count": 1}]
    shown = rows(evaluated(*files, suffix=".csv")[1])
    assert {"Tuple F1 75.0 1", "Objects 2 100.0 100.0 100.0", "(horse, ride, man) relationship 1"} < set(shown)


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_with_nothing_to_score_it_says_what_each_side_has(evaluated, options):
    gold, predicted = ({"tokens": ["a", "cat"], **own} for own in ({"heads": [2, 0]}, {"triples": [["cat"]]}))
    status, output, errors = evaluated(json.dumps(gold), json.dumps(predicted), *options, suffix=".jsonl")
    assert (status, output) == (1, "")
    assert "the gold has heads, and the predictions have scene graphs" in " ".join(errors.split())


def words_and_spans(tree):
    """Read apart from the product: the words without punctuation, and the spans that are scored."""
    words, opened, spans = [], [], set()
    for tag, word, bracket in re.findall(r"\(([^\s()]+) ([^\s()]+)\)|([()])", tree):
        if bracket == "(":
            opened.append(len(words))
        elif bracket:
            spans.add((opened.pop(), len(words)))
        elif tag not in MARKS:
            words.append(word.lower())
    return words, {(start, end) for start, end in spans if 1 < end - start < len(words)}


def test_right_branching_on_coco_has_the_f1_of_a_scorer_written_apart(data, evaluated):
    gold, lines, counts = (data / "coco_trees/test.trees").read_text(), [], []
    for words, wanted in map(words_and_spans, gold.splitlines()):
        lines.append("".join(f"( {word} " for word in words[:-1]) + words[-1] + " )" * (len(words) - 1) + "\n")
        offered = {(start, len(words)) for start in range(1, len(words) - 1)}
        counts.append((2 * len(wanted & offered), len(wanted) + len(offered)))
    expected = {
        "sentence_f1": 100 * fmean(both / total if total else 1 for both, total in counts),
        "corpus_f1": 100 * sum(both for both, _ in counts) / sum(total for _, total in counts),
    }
    status, output, errors = evaluated(gold, "".join(lines), "--json", "--brackets")
    assert status == 0, errors
    record = json.loads(output)
    assert {name: record[name] for name in expected} == pytest.approx(expected)
    baseline = record["brackets"]["baselines"]["right"]
    assert {name: rate["percent"] for name, rate in baseline.items()} == pytest.approx(expected)


def test_factuals_dev_file_scores_100_against_itself(data, vlparse):
    dev = data / "factual/dev.csv"
    record = json.loads(vlparse("evaluate", "--gold", dev, "--pred", dev, "--json", "--intervals")[1])
    assert (record["tuple_f1"], record["set_match"]) == (100, 100)
    assert record["intervals"]["set_match"]["count"] == len(dev.read_text().splitlines()) - 1
