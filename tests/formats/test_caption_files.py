import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlparse_core import VlparseError
from vlparse_core.formats.caption_files import read_captions
from vlparse_core.formats.caption_table import ColumnNames

CLEAN = [("a.jpg", "A dog, wet"), ("a.jpg", "A café"), ("b.jpg", "NA")]
RECORDS = [{"image": photo, "caption": text} for photo, text in CLEAN]


def read(folder, text, suffix="csv"):
    path, problems = folder / f"captions.{suffix}", []
    path.write_bytes(text.encode())
    return [(one.photo, one.words) for one in read_captions(path, ColumnNames(), problems)], problems


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("csv", 'image,caption\na.jpg,"A dog, wet"\na.jpg,A café\nb.jpg,NA\n'),
        ("CSV", "\ufeffsep=;\r\nCaption; File Name ;\r\nA dog, wet;a.jpg;\r\n;;\r\nA café;a.jpg;\r\nNA;b.jpg;\r\n"),
        ("csv", 'My photos,\n\n,photo,text\n0, a.jpg, "A dog, wet" \n1,a.jpg,A café\n,photo,text\n0,b.jpg,NA'),
        ("csv", "image_name| comment_number| comment\na.jpg| 0| A dog, wet\na.jpg| 1| A café\nb.jpg| 0| NA"),
        ("csv", 'id,image,caption_1,Caption 2\n1,a.jpg,"A dog, wet",A café\n2,b.jpg,NA'),
        ("csv", """image,captions\na.jpg,"['A dog, wet', 'A café']"\nb.jpg,['NA']"""),
        ("txt", "a.jpg\tA dog, wet\ra.jpg\tA café\rb.jpg\tNA"),
        ("txt", 'a.jpg,"A dog, wet"\na.jpg,A café\nb.jpg,NA'),
        ("jsonl", '{"Image": "a.jpg", "captions": ["A dog, wet", "A café"]}\n\n{"file_name": "b.jpg", "text": "NA"}'),
        ("json", '[{"image": "a.jpg", "caption": ["A dog, wet", "A café"]}, {"image": "b.jpg", "caption": "NA"}]'),
        ("json", '{"a.jpg": ["A dog, wet", "A café"], "b.jpg": "NA"}'),
        ("csv", "image_name| comment_number| comment\na.jpg| 0| A dog, wet\na.jpg| 1   A café\nb.jpg| 0| NA"),
        ("csv", 'image_name,comment_number,comment\na.jpg,0,"A dog, wet"\na.jpg,1   A café,\nb.jpg,0,NA'),
        ("csv", """image,caption\na.jpg,"['A dog, wet'\n 'A café']"\nb.jpg,['NA']"""),
        ("csv", 'comment,comment_number,image,by\n"A dog, wet",0,a.jpg,me\n,1   A café,a.jpg,me\nNA,0,b.jpg,me'),
        ("json", json.dumps(RECORDS, indent=2)),
        ("jsonl", json.dumps(RECORDS, indent=2)),
        ("json", "\n".join(map(json.dumps, RECORDS))),
    ],
)
def test_each_way_of_saving_gives_the_same_captions(tmp_path, suffix, text):
    assert read(tmp_path, text, suffix) == (CLEAN, [])


@pytest.mark.parametrize("separator", ",\t")
def test_stray_quotation_marks_stay_text_and_swallow_no_row(tmp_path, separator):
    rows = [("a.jpg", '"Stop" on a sign'), ("b.jpg", '"Open'), ("c.heic", 'A pizza of 12"'), ("d.jpg", '"Open')]
    assert read(tmp_path, "\n".join(map(separator.join, [("image", "caption"), *rows]))) == (rows, [])


@given(
    texts=st.lists(st.text("ab ,;|\t\n\"'", min_size=1).map(str.strip).filter(bool), min_size=1),
    separator=st.sampled_from(",;\t|"),
)
def test_whatever_a_csv_writer_saves_is_read(tmp_path_factory, texts, separator):
    rows, saved = [("a.jpg", text) for text in texts], io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([("image", "caption"), *rows])
    captions, problems = read(tmp_path_factory.getbasetemp(), saved.getvalue())
    assert ([words.split() for _, words in captions], problems) == ([text.split() for text in texts], [])


def test_a_row_that_cannot_be_read_for_sure_is_listed_by_its_line(tmp_path):
    captions, problems = read(tmp_path, 'image,caption\na.jpg,"Two\nlines"\nb.jpg,A dog, wet\n,No photo')
    assert captions == [("a.jpg", "Two\nlines")]
    assert [problem[:32] for problem in problems] == [
        "captions.csv, line 4: it has 3 c",
        "captions.csv, line 5: it names n",
    ]


def test_a_photos_number_reads_alike_however_json_writes_it(tmp_path):
    lines = [f'{{"image": {number}, "text": "A dog"}}' for number in ("7", '"7"', "7.0")]
    assert read(tmp_path, "\n".join(lines), "jsonl") == ([("7", "A dog")] * 3, [])


def test_json_lines_keep_given_tokens_and_list_bad_lines(tmp_path):
    lines = ['{"image": "a.jpg", "text": "x", "tokens": ["do", "n\'t"]}', "{", '{"image": "a.jpg", "text": {}}', "{}"]
    captions, problems = read(tmp_path, "\n".join(lines), "jsonl")
    assert captions == [("a.jpg", ("do", "n't"))]
    causes = ("2: This is not JSON", "3: a caption must be a text", "4: Found no")
    assert [cause in problem for cause, problem in zip(causes, problems, strict=True)] == [True] * 3


@pytest.mark.parametrize(("text", "message"), [("\n", "is empty"), ("Title\nx;y\n1;2", "line 2: Found no .* 'x', 'y'")])
def test_a_table_without_its_columns_is_refused(tmp_path, text, message):
    with pytest.raises(VlparseError, match=message):
        read(tmp_path, text)


def test_a_row_that_lacks_a_separator_is_not_said_to_have_an_empty_caption(tmp_path):
    captions, problems = read(tmp_path, "image|year|caption\na.jpg|1999 A dog\nb.jpg 1999 A cat\nc.jpg|1999|\nd.jpg")
    assert captions == [("c.jpg", ""), ("d.jpg", "")]
    assert [problem[:42] for problem in problems] == [f"captions.csv, line {n}: it has too few cells" for n in (2, 3)]


def test_a_json_file_of_one_record_is_no_map_from_photos(tmp_path):
    assert read(tmp_path, json.dumps(RECORDS[0]), "json") == (CLEAN[:1], [])


def test_label_studios_full_json_is_named(tmp_path):
    _, (problem,) = read(tmp_path, '[{"id": 1, "data": {"image": "a.jpg"}, "annotations": []}]', "json")
    assert "Export it as JSON-MIN or CSV" in problem
