"""`vlparse evaluate` and `vlparse compare`, on two copies of the worked example."""

import json
from dataclasses import replace

import pytest

from vlparse_core.formats.jsonl import write_parses
from vlparse_core.store.run import write_run
from vlparse_core.structure import Alignment, NodeType

HEADLINE = ["dda", "uda", "all", "object", "attribute", "relationship", "first", "second"]
ATTACHMENT = {"attachment": 100, "verb_attachment": 100}
TUPLES = {"tuple_f1": 100, "set_match": 100}


@pytest.fixture
def gold(dog_parse):
    return [dog_parse, replace(dog_parse, id="other")]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, gold):
    """The system swaps the relationship of the second sentence."""
    monkeypatch.chdir(tmp_path)
    on = gold[1].alignment(5)
    swapped = Alignment(NodeType.RELATIONSHIP, on.boxes[::-1])
    system = [gold[0], replace(gold[1], alignments=tuple(swapped if a == on else a for a in gold[1].alignments))]
    write_parses(tmp_path / "gold.jsonl", gold)
    write_parses(tmp_path / "system.jsonl", system)
    write_run(tmp_path / "run", system, gold, note="Rule-derived gold.")


@pytest.fixture
def as_json(vlparse):
    def run(*arguments):
        status, output, errors = vlparse(*arguments, "--json")
        assert status == 0, errors
        return json.loads(output)

    return run


def rows(output):
    return [" ".join(line.split()) for line in output.splitlines()]


def test_json_holds_the_percentages_and_nothing_else(as_json):
    expected = dict(zip(HEADLINE, [100, 100, 87.5, 100, 100, 50, pytest.approx(400 / 6), 50], strict=True))
    expected |= ATTACHMENT | TUPLES
    assert as_json("evaluate", "--gold", "gold.jsonl", "--pred", "system.jsonl") == expected
    assert as_json("evaluate", "--pred", "run") == expected


def test_each_option_adds_its_own_key(as_json):
    record = as_json("evaluate", "--pred", "run", "--intervals", "--by-length", "--phrases")
    assert list(record) == [*HEADLINE, *ATTACHMENT, *TUPLES, "intervals", "by_length", "phrases"]
    assert record["intervals"]["relationship"] == {"percent": 50, "interval": [0, 100], "right": 1, "count": 2}
    assert {length: row["arcs"] for length, row in record["by_length"].items()} == {"root": 2, "1": 8, "2": 2}
    assert record["phrases"]["any"]["recall@1"] == {"percent": 100, "interval": [100, 100], "right": 4, "count": 4}


def test_the_table_shows_counts_intervals_and_the_runs_note(vlparse):
    shown = rows(vlparse("evaluate", "--pred", "run")[1])
    assert "Zero-AA, relationships 50.0 0.0 to 100.0 1 2" in shown
    assert shown.count("Rule-derived gold.") == 1


def test_lenient_figures_say_that_they_are(vlparse, as_json):
    record = as_json("evaluate", "--pred", "run", "--lenient")
    assert (record["relationship"], record["lenient"]) == (100, True)
    assert "Second-AA (lenient) 100.0 100.0 to 100.0 2 2" in rows(vlparse("evaluate", "--pred", "run", "--lenient")[1])


def test_partial_gold_is_scored_on_what_it_covers_with_the_counts(tmp_path, vlparse, gold):
    partial = replace(gold[1], heads=(3, 3, *[None] * 5), alignments=(*gold[1].alignments[:3], *[None] * 4))
    write_parses(tmp_path / "partial.jsonl", [partial])
    shown = rows(vlparse("evaluate", "--gold", "partial.jsonl", "--pred", "system.jsonl")[1])
    assert {"DDA 100.0 2 2", "Zero-AA, all 100.0 2 2", "First-AA 100.0 1 1"} < set(shown)
    assert "Gold: 1 sentence. Of 6 words, it gives a head to 2 and an alignment to 2." in shown
    assert "Not scored, for want of gold: 1 predicted sentence." in shown


def test_a_grounder_is_not_shown_a_zero_for_the_trees_that_it_lacks(tmp_path, vlparse, gold):
    write_parses(tmp_path / "boxes.jsonl", [replace(parse, heads=(None,) * 7) for parse in gold])
    assert "DDA no trees 12" in rows(vlparse("evaluate", "--gold", "gold.jsonl", "--pred", "boxes.jsonl")[1])


@pytest.mark.parametrize("command", [("evaluate", "--pred"), ("compare", "run")])
def test_different_tokens_get_an_error_that_names_the_first_such_sentence(tmp_path, vlparse, gold, command):
    write_parses(tmp_path / "other.jsonl", [replace(one, tokens=("The", *one.tokens[1:])) for one in gold[::-1]])
    status, output, errors = vlparse(*command, "other.jsonl", "--gold", "gold.jsonl")
    assert (status, output) == (1, "")
    assert "Sentence dog has the tokens 'A brown dog sits on grass .' in the gold but 'The brown" in errors


def test_compare_gives_b_less_a_on_the_gold_of_either(vlparse, as_json):
    record = as_json("compare", "run", "gold.jsonl", "--phrases")
    assert list(record) == [*HEADLINE, *ATTACHMENT, *TUPLES, "phrases"]
    second = record["second"]
    assert (second["a"], second["b"], second["difference"], second["interval"]) == (50, 100, 50, [0, 100])
    assert second["p"] == pytest.approx(0.5, abs=0.06)  # A quarter of the resamples miss the sentence that differs.
    assert as_json("compare", "gold.jsonl", "run")["second"]["difference"] == -50
    assert "DDA 100.0 100.0 +0.0 +0.0 to +0.0 1.000 12" in rows(vlparse("compare", "run", "gold.jsonl")[1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare", "gold.jsonl", "system.jsonl"], "Give --gold FILE"),
        (["evaluate", "--pred", "system.jsonl"], "Give --gold FILE"),
        (["evaluate", "--pred", "sample:nothing"], "Choose sample:synthetic-shipped or sample:synthetic-trained"),
        (["evaluate", "--pred", "."], "not a run folder"),
    ],
)
def test_a_mistake_names_its_mend(vlparse, arguments, message):
    status, _, errors = vlparse(*arguments)
    assert status == 1
    assert message in errors
