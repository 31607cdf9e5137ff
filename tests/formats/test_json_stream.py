"""Records read alike in every layout that JSON is written in."""

import json
import os
import random
import threading

import pytest

from vlparse_core import VlparseError
from vlparse_core.formats.jsonl import numbered_records, parse_record
from vlparse_core.formats.text import PIECE

RECORDS = [
    {"id": name, "text": 'a "}, {" ] \\ é', "nodes": [{"id": 1, "box": [1.5, 2]}, {"id": 2}], "last": True}
    for name in ("first", "second", "third")
]
INDENTED = {
    "lines": lambda records: "".join(json.dumps(one) + "\n" for one in records),
    "indented": lambda records: json.dumps(records, indent=2),
    "tabs": lambda records: json.dumps(records, indent="\t", ensure_ascii=False) + "\n",
    "an item a line": lambda records: "[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n",
    "jq": lambda records: "".join(json.dumps(one, indent=2) + "\n" for one in records),
}
LAYOUTS = INDENTED | {
    "one line": json.dumps,
    "no indent": lambda records: json.dumps(records, indent=0),
    "cuddled": lambda records: "[" + ", ".join(json.dumps(one, indent=2) for one in records) + "]",
    "two arrays": lambda records: json.dumps(records[:1], indent=1) + "\n" + json.dumps(records[1:]),
}


@pytest.fixture
def read(tmp_path):
    """The records of a text, with a message in the place of each bad one."""

    def outcome(number, text):
        try:
            return parse_record(text)
        except VlparseError as error:
            return f"{number}: {error}"

    def read(text):
        (tmp_path / "a.json").write_bytes(text.encode())
        return [outcome(*record) for record in numbered_records(tmp_path / "a.json")]

    return read


def damaged(text, record, old, new):
    before, name, after = text.partition(f'"{RECORDS[record]["id"]}"')
    return before + name + after.replace(old, new, 1)


def good(outcomes):
    return [one if isinstance(one, dict) else None for one in outcomes]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_records(read, layout):
    assert read("\ufeff\n" + LAYOUTS[layout](RECORDS).replace("\n", "\r\n")) == RECORDS


@pytest.mark.parametrize("layout", LAYOUTS)
def test_records_may_be_longer_than_what_is_read_at_once(read, layout):
    chance = random.Random(0)
    records = [{"text": "é" * chance.choice([0, 9, PIECE]), "row": [-1e-9] * chance.randrange(3000)} for _ in range(20)]
    assert read(LAYOUTS[layout](records)) == records


def test_a_value_may_be_cut_anywhere_by_the_end_of_a_piece(read):
    record = {"a": [-1.5e-7, None, False, '\\"😀']}
    for shift in range(60):
        assert read("[{}," + " " * (2 * PIECE - shift - 4) + json.dumps(record) + "]") == [{}, record]


def test_a_record_is_numbered_by_its_first_line(tmp_path):
    (tmp_path / "a.json").write_text('\n[\n {\n  "a": 1\n },\n\n {"a": 2}, {"a": 3}\n]')
    assert list(numbered_records(tmp_path / "a.json")) == [(3, '{\n  "a": 1\n }'), (7, '{"a": 2}'), (7, '{"a": 3}')]


@pytest.mark.parametrize("record", range(3))
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("old", "new"), [("true", "True"), (",", ""), ("true", "true,"), ("1.5", "9" * 5000)], ids=len)
def test_a_record_whose_brackets_close_costs_only_itself(read, layout, record, old, new):
    expected = [None if one is RECORDS[record] else one for one in RECORDS]
    assert good(read(damaged(LAYOUTS[layout](RECORDS), record, old, new))) == expected


@pytest.mark.parametrize("record", range(3))
@pytest.mark.parametrize("layout", INDENTED)
@pytest.mark.parametrize(("old", "new"), [('"text"', '"text'), ("1.5", "[1.5"), ("true", '{"a": 1'), ('"box": [', "")])
def test_indents_show_where_a_record_with_open_brackets_ends(read, layout, record, old, new):
    expected = [None if one is RECORDS[record] else one for one in RECORDS]
    assert good(read(damaged(LAYOUTS[layout](RECORDS), record, old, new))) == expected


def test_a_record_without_its_opening_brace_costs_only_itself(read):
    text = json.dumps(RECORDS, indent=2).replace('  {\n    "id": "second"', '    "id": "second"')
    assert good(read(text)) == [RECORDS[0], None, RECORDS[2]]


def test_a_fault_is_placed_by_the_line_and_column_of_the_file(read):
    assert (
        read('[\n {"a": 1},\n {\n  "a": oops\n }\n]')[1] == "3: This is not JSON. Expecting value at line 4, column 8."
    )
    assert read('[{"a": 1}, {"a": oops}]')[1] == "1: This is not JSON. Expecting value at line 1, column 18."


@pytest.mark.parametrize("layout", ["one line", "no indent"])
def test_a_file_is_refused_where_the_next_record_cannot_be_told(read, layout):
    with pytest.raises(VlparseError, match=r"a\.json, line \d+: This is not JSON.* next record starts cannot be told"):
        read(damaged(LAYOUTS[layout](RECORDS), 1, "1.5", "[1.5"))


def test_two_missing_quotes_do_not_hide_the_records_between_them(read):
    with pytest.raises(VlparseError, match="next record starts cannot be told"):
        read('[{"id": "a}, {"id": "b"}, {"id": "c}, {"id": "d"}]')


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_that_was_cut_short_keeps_its_whole_records(read, layout):
    text = LAYOUTS[layout](RECORDS)
    assert good(read(text[: text.rindex("box")])) == [*RECORDS[:2], None]


def test_an_array_that_is_never_closed_is_named(read):
    assert read('[\n{"a": 1},\n') == [{"a": 1}, "2: The list has no closing ]. The file may have been cut short."]


@pytest.mark.parametrize("item", ["null", "[1, 2]", '"text"', "None"])
@pytest.mark.parametrize("gap", [" ", "\n"])
def test_an_item_that_is_no_object_keeps_its_place(read, item, gap):
    assert good(read(f'[{gap}{item},{gap}{{"a": 1}},{gap}{item}{gap}]')) == [None, {"a": 1}, None]


@pytest.mark.parametrize("first", ["[1, 2]", "[]", "[INFO] Loading", "{", '{"a": [', "A title"])
def test_a_bad_first_line_does_not_change_how_json_lines_are_read(read, first):
    assert good(read(f"{first}\n{INDENTED['lines'](RECORDS)}")) == [None, *RECORDS]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("last", ["```", "]"])
def test_a_stray_line_before_or_after_the_records_costs_only_itself(read, layout, last):
    text = f"\n```json\n{LAYOUTS[layout](RECORDS).rstrip()}\n{last}\n"
    first, *records, after = read(text)
    assert (first.partition(":")[0], records, after.partition(":")[0]) == ("2", RECORDS, str(text.count("\n")))


@pytest.mark.parametrize("text", ["", "\ufeff", " \n\n", "[]", "[\n]\n"])
def test_an_empty_file_has_no_records(read, text):
    assert read(text) == []


def test_another_encoding_is_refused_with_its_line(tmp_path):
    (tmp_path / "a.json").write_bytes(b"[\n" + b'{"a": 1},\n' * 9000 + b'{"a": "\xe9"}]')
    with pytest.raises(VlparseError, match="line 9002: this is not UTF-8"):
        list(numbered_records(tmp_path / "a.json"))


@pytest.mark.parametrize("layout", ["lines", "indented", "one line", "jq"])
def test_the_first_record_comes_before_the_file_ends(tmp_path, layout):
    os.mkfifo(pipe := tmp_path / "pipe")
    has_first, waits = threading.Event(), []

    def write():
        with pipe.open("w") as file:
            file.write(LAYOUTS[layout](RECORDS * 1000))
            waits.append(has_first.wait(10))

    (writer := threading.Thread(target=write)).start()
    records = numbered_records(pipe)
    first = parse_record(next(records)[1])
    has_first.set()
    assert (first, len(list(records))) == (RECORDS[0], 2999)
    writer.join()
    assert waits == [True]
