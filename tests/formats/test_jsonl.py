import json
from dataclasses import replace

import pytest

from tests.formats.reading import read_parses
from tests.supported import supported
from vlparse_core import VlparseError
from vlparse_core.formats import by_suffix
from vlparse_core.formats.jsonl import read_pairs, to_record, write_parses
from vlparse_core.structure import Failure, Pair


def test_parses_survive_a_round_trip(tmp_path, dog_parse):
    parses = [dog_parse, Failure(7, "no photo")]
    write_parses(tmp_path / "parses.jsonl", parses)
    assert read_parses(tmp_path / "parses.jsonl") == parses


def test_each_node_has_the_keys_of_its_type(dog_parse):
    extras = [set(node) - {"id", "type", "label", "tokens", "head"} for node in to_record(dog_parse)["scene_graph"]]
    assert extras == [{"of"}, {"box"}, {"subject", "object"}, {"box"}]


def test_an_untidy_file_reads_like_a_clean_one(tmp_path):
    (tmp_path / "p.jsonl").write_bytes(
        b'\xef\xbb\xbf{"ID": 1, "Text": "A dog", "image": "x\\\\a.jpg", "by": 2}\r\n\r\n'
    )
    assert read_pairs(tmp_path / "p.jsonl") == [Pair(1, "A dog", image=str(tmp_path / "x" / "a.jpg"))]


@pytest.mark.parametrize(
    ("line", "name", "cause"),
    [
        ("{oops", None, "not JSON"),
        ("[1]", None, "not an object"),
        ('{"id": "b", "tokens": "a dog"}', "b", "`tokens`: Input should be a valid list"),
        ('{"id": "b", "text": "a", "boxes": [[1, 2, 3]]}', "b", "`boxes[0]"),
        ('{"id": ["b"], "text": "a"}', None, "`id"),
    ],
)
def test_a_bad_line_is_named_and_the_others_kept(tmp_path, line, name, cause):
    (tmp_path / "p.jsonl").write_text(f'{line}\n{{"id": "c", "text": "A cat"}}')
    failure, kept = read_pairs(tmp_path / "p.jsonl")
    assert (failure.id, kept) == (name, Pair("c", "A cat"))
    assert failure.error.startswith("p.jsonl, line 1: ")
    assert cause in failure.error


def test_gold_with_too_few_heads_names_its_line(tmp_path):
    (tmp_path / "g.jsonl").write_text("\n" + json.dumps({"tokens": ["a", "dog"], "heads": [0]}))
    with pytest.raises(VlparseError, match="line 2: There are 2 tokens but 1 heads"):
        read_parses(tmp_path / "g.jsonl")


@pytest.mark.parametrize("box", [[200, 40, 50, 60], [0, 0, float("nan"), 5], [0, 0, 5, float("inf")]])
@pytest.mark.parametrize("key", ["alignments", "scene_graph", "proposals"])
def test_a_box_that_is_not_two_corners_names_its_line(tmp_path, key, box):
    entries = {
        "alignments": {"type": "object", "boxes": [box]},
        "scene_graph": {"id": 1, "type": "object", "label": "dog", "tokens": [1], "head": 1, "box": box},
        "proposals": box,
    }
    (tmp_path / "g.jsonl").write_text(json.dumps({"tokens": ["dog"], key: [entries[key]]}))
    with pytest.raises(VlparseError, match=r"line 1: The box .* is not \[x1, y1, x2, y2\]"):
        read_parses(tmp_path / "g.jsonl")


def test_a_node_names_another_by_a_number_or_a_string(tmp_path, dog_parse):
    (tmp_path / "g.jsonl").write_text(json.dumps(to_record(dog_parse)).replace('"subject": 3', '"subject": "3"'))
    assert read_parses(tmp_path / "g.jsonl") == [dog_parse]


def test_a_parent_outside_the_caption_names_its_line(tmp_path):
    (tmp_path / "g.jsonl").write_text('{"tokens": ["a"], "rewriting": [{"type": null, "parent": 2, "rule": ""}]}')
    with pytest.raises(VlparseError, match="line 1: Each parent in rewriting"):
        read_parses(tmp_path / "g.jsonl")


def test_a_node_type_reads_in_any_letter_case(tmp_path, dog_parse):
    line = json.dumps(to_record(dog_parse))
    (tmp_path / "g.jsonl").write_text(line.replace('"type": "attribute"', '"type": "Attribute "'))
    assert read_parses(tmp_path / "g.jsonl") == [dog_parse]
    (tmp_path / "g.jsonl").write_text(line.replace('"type": "attribute"', '"type": "colour"'))
    with pytest.raises(VlparseError, match="should be 'object', 'attribute' or 'relationship'"):
        read_parses(tmp_path / "g.jsonl")


@pytest.mark.parametrize("name", ["parses.jsonl", "parses.conllu"])
def test_support_and_a_tiny_score_survive_a_round_trip(tmp_path, name):
    by_suffix.write_parses(tmp_path / name, [supported()])
    assert read_parses(tmp_path / name) == [supported()]


def test_a_parsers_output_has_the_keys_of_support_even_where_it_is_unknown(dog_parse):
    certain = tuple(tuple(float(head == own) for head in range(8)) for own in dog_parse.heads)
    record = to_record(replace(dog_parse, head_posteriors=certain))
    assert [record["score"], *(node["support"] for node in record["scene_graph"])] == [None] * 5
    assert "score" not in to_record(dog_parse)


@pytest.mark.parametrize("key", ["score", "reattachments", "support", "cost", "instances"])
@pytest.mark.parametrize(
    "value",
    [-12.3, 17, float("nan"), "high", {"a": 1}, [], [1, 2], [[9, 9, 1, 1]], [{"token": 99, "words_head": 0}]],
    ids=str,
)
def test_a_key_in_another_systems_sense_is_passed_over(tmp_path, dog_parse, key, value):
    record = to_record(dog_parse)
    record |= {key: value, "scene_graph": [node | {key: value} for node in record["scene_graph"]]}
    (tmp_path / "theirs.jsonl").write_text(json.dumps(record))
    assert read_parses(tmp_path / "theirs.jsonl") == [dog_parse]
