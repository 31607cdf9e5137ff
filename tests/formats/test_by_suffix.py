import json
from dataclasses import replace

import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.reading import read_parses
from tests.formats.samples import parses
from vlparse_core import VlparseError
from vlparse_core.formats.by_suffix import each_pair, write_parses
from vlparse_core.structure import JointParse


@pytest.mark.parametrize("suffix", [".jsonl", ".conllu"])
@settings(max_examples=100)
@given(written=st.lists(parses(), min_size=1, max_size=2))
def test_any_parse_survives_a_round_trip(tmp_path_factory, suffix, written):
    path = tmp_path_factory.getbasetemp() / f"round-trip{suffix}"
    assert write_parses(path, written) == []
    assert read_parses(path) == written


def test_another_reader_finds_the_alignments_in_misc(tmp_path, dog_parse):
    write_parses(tmp_path / "a.conllu", [dog_parse])
    (sentence,) = conllu.parse((tmp_path / "a.conllu").read_text())
    assert (sentence.metadata["sent_id"], sentence[4]["xpos"], sentence[4]["head"]) == ("dog", "IN", 4)
    expected = {"AlignType": "relationship", "AlignBoxes": "10,10,50,50;0,40,100,100", "AlignScore": "0.4"}
    assert sentence[4]["misc"] == expected


def test_edited_columns_are_read_and_a_later_comment_is_refused(tmp_path, dog_parse):
    write_parses(path := tmp_path / "a.conllu", [dog_parse])
    path.write_text(path.read_text().replace("DT\t_\t3", "DT\t_\t2"))
    assert read_parses(path) == [replace(dog_parse, heads=(2, 3, 4, 0, 4, 5, 4))]
    path.write_text(path.read_text().replace('"version": 1', '"version": 4'))
    with pytest.raises(VlparseError, match="Upgrade vlparse"):
        read_parses(path)


@pytest.mark.parametrize("lines", [1, 2])
@pytest.mark.parametrize("extra", [{}, {"meta": {"image": {"width": 1}}}])
def test_json_lines_may_be_named_json(tmp_path, lines, extra):
    (tmp_path / "a.json").write_text(f"{json.dumps(extra | {'tokens': ['Hi'], 'heads': [0]})}\n" * lines)
    assert read_parses(tmp_path / "a.json") == [JointParse(tokens=("Hi",), heads=(0,))] * lines
    assert [pair.tokens for pair in list(each_pair(tmp_path / "a.json"))] == [("Hi",)] * lines


@pytest.mark.parametrize("indent", [None, 2])
def test_vlparse_json_is_known_by_its_content(tmp_path, indent):
    photo = {"image": {"width": 9, "height": 9}, "sentence": {"s": {"text": "Hi", "pos": ["UH"], "dephead": [0]}}}
    (tmp_path / "a.json").write_text(json.dumps({"1": photo}, indent=indent))
    assert [(one.id, one.tokens, one.heads) for one in read_parses(tmp_path / "a.json")] == [("s", ("Hi",), (0,))]
    with pytest.raises(VlparseError, match="Make a dataset of it"):
        list(each_pair(tmp_path / "a.json"))


def test_universal_dependencies_survive_a_round_trip(data, tmp_path):
    trees = read_parses(data / "ud/fr_sequoia-ud-dev.conllu")
    write_parses(tmp_path / "a.conllu", trees)
    assert read_parses(tmp_path / "a.conllu") == trees
    assert "# vlparse" not in (tmp_path / "a.conllu").read_text()


@pytest.mark.parametrize("count", [1, 2])
def test_indented_records_that_start_with_an_object_are_no_vlparse_json(tmp_path, count):
    (tmp_path / "a.json").write_text(json.dumps({"meta": {"by": 1}, "tokens": ["Hi"], "heads": [0]}, indent=2) * count)
    assert read_parses(tmp_path / "a.json") == [JointParse(tokens=("Hi",), heads=(0,))] * count


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"1": PHOTO,\n "1": PHOTO}', "the key '1' stands twice"),
        ('{"1": PHOTO,\n "2" PHOTO}', "Expecting ':' at line 2, column 6"),
        ('{"1": PHOTO\n "2": PHOTO}', "Expecting ',' or '}' at line 2, column 2"),
        ('{"1": PHOTO,\n "2": {"image"', "Expecting ':' delimiter at line 2, column 15"),
        ('{"1": PHOTO}\n{"2": PHOTO}', "Extra data at line 2, column 1"),
        ('{"1": {"obj": [], "rel": [], "txt2sg": []}}', "the VLParse authors' eval.py"),
    ],
)
def test_a_fault_in_the_outer_object_of_vlparse_json_is_named(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text.replace("PHOTO", '{"image": {"width": 9, "height": 9}, "sentence": {}}'))
    with pytest.raises(VlparseError, match=message):
        read_parses(tmp_path / "a.json")


def test_conllu_is_refused_if_no_sentence_has_words(tmp_path):
    with pytest.raises(VlparseError, match="nothing that CoNLL-U can hold"):
        write_parses(tmp_path / "a.conllu", iter([JointParse(tokens=(), heads=())]))
