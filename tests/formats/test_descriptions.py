import pytest

from vlparse_core import VlparseError
from vlparse_core.formats.descriptions import Description, by_grounding, find_grounding, read_descriptions

ROWS = [("v1", "A dog runs, barks and jumps."), ("v1", '"Stop" is on a sign'), ("v2", "A cat sleeps; it purrs")]
CLEAN = "".join(f"{name}\t{sentence}\n" for name, sentence in ROWS)


def read(tmp_path, text):
    (tmp_path / "a.tsv").write_text(text, encoding="utf-8", newline="")
    return [row[:2] for row in read_descriptions(tmp_path / "a.tsv")]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\t\r\n\t\r\n"),
        "My videos\n\nGrounding\tSENTENCE\n" + CLEAN,
        "My videos\n" + CLEAN,
        CLEAN.replace("\t", ","),
        "video;description\n" + CLEAN.replace("\t", ";"),
        'Caption,Video ID\n"A dog runs, barks\nand jumps.",v1\n"""Stop"" is on a sign",v1\nA cat sleeps; it purrs,v2',
    ],
)
def test_the_ways_to_save_a_table_read_alike(tmp_path, text):
    assert read(tmp_path, text) == ROWS


def test_an_open_quotation_mark_swallows_no_row(tmp_path):
    assert read(tmp_path, 'v1\t"a dog\nv2\ta nail of 5"\n') == [("v1", '"a dog'), ("v2", 'a nail of 5"')]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\n", "is empty"),
        ("a dog runs\na cat sleeps\n", "line 1: expected a grounding"),
        ("v1\ta dog\t1\n", "over two cells"),
        ("a dog runs\tv1\n", "seem to come first"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(VlparseError, match=message):
        read(tmp_path, text)


def test_an_empty_sentence_keeps_its_row_and_a_stray_tab_its_words(tmp_path):
    assert read(tmp_path, "v1\t\nv1\ta\tdog\nv2\ta cat\n") == [("v1", ""), ("v1", "a dog"), ("v2", "a cat")]


def test_letter_case_does_not_tell_groundings_apart():
    groups = by_grounding([Description("Vid1", "a"), Description("vid2", "b"), Description("VID1", "c")])
    assert [one.sentence for one in groups[find_grounding("vid1", groups)]] == ["a", "c"]
    with pytest.raises(VlparseError, match="'vid3'"):
        find_grounding("vid3", groups)


def test_msvds_csv_has_as_many_clips_and_descriptions_as_its_text_file(data):
    typed, plain = (read_descriptions(data / "msvd" / name) for name in ("val.csv", "sents_val_lc_nopunc.txt"))
    assert len({row.grounding for row in typed}) == len({row.grounding for row in plain}) == 100
    assert len(typed) == pytest.approx(len(plain), abs=1)
