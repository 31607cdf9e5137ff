import pytest

from vlparse_core import VlparseError
from vlparse_core.formats.descriptions import Description, by_grounding, find_grounding, read_descriptions
from vlparse_core.neighborhoods.descriptions import read_grounding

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


@pytest.mark.parametrize("name", [None, "caf\u00e9", "CAFE\u0301"])
def test_unicode_form_does_not_tell_groundings_apart(tmp_path, name):
    (tmp_path / "a.csv").write_text("grounding,sentence\ncaf\u00e9,A man sips.\ncafe\u0301,A man drinks.", "utf-8")
    assert read_grounding(tmp_path / "a.csv", name, []) == ["A man sips.", "A man drinks."]


def test_a_query_finds_its_grounding_in_the_other_unicode_form(tmp_path, vlparse):
    (tmp_path / "a.tsv").write_text("caf\u00e9\tA man drinks tea.\nv2\tA dog runs.\n", "utf-8")
    (tmp_path / "q.tsv").write_text("cafe\u0301\tA man drinks tea.\n", "utf-8")
    options = "--train", tmp_path / "a.tsv", "--queries", tmp_path / "q.tsv", "--method", "top1"
    status, printed, _ = vlparse("neighborhood", "recognize", *options)
    assert (status, printed.split()[-1]) == (0, "accept")


@pytest.mark.parametrize("suffix", [".csv", ".txt"])
@pytest.mark.parametrize("name", [None, "v1"])
@pytest.mark.parametrize(
    "text",
    [
        "grounding\nmy dog\nmy dog\n",
        "My videos\n\nVideo ID\nv1\nv2\n",
        "image\na.jpg\nb.jpg\n",
        "grounding,label\nv1,dog\nv1,cat\n",
        "VideoID,Start,End,Language\nv1,0,10,English\nv1,0,10,English\n",
        "My videos\nvideo;annotator;utterance\nv1;Anna;A dog runs.\nv1;Ben;A dog barks.\n",
        "score\tvideo\n0.5\tv1\n0.7\tv1\n",
        "Film,Anfang,Ende\nv1,0,10\nv1,5,20\n",
        "v1,0.5\nv1,0.7\n",
    ],
)
def test_a_table_with_no_sentence_column_is_refused(tmp_path, text, name, suffix):
    (path := tmp_path / f"a{suffix}").write_text(text)
    with pytest.raises(VlparseError, match=rf"a\{suffix}.* has no sentence column"):
        read_grounding(path, name, [])


@pytest.mark.parametrize(
    "lines",
    [["photo", "A dog runs.", "A dog barks."], ["dog", "picture", "puppy"], ["Photo, blurred", "A dog", "A pet"]],
)
def test_a_list_whose_words_could_name_a_column_stays_a_list(tmp_path, lines):
    (tmp_path / "a.txt").write_text("\n".join(lines))
    assert read_grounding(tmp_path / "a.txt", None, []) == lines


def test_a_grounding_may_be_called_as_a_column_is(tmp_path):
    assert read(tmp_path, "photo\tdog\nphoto\tpuppy\n") == [("photo", "dog"), ("photo", "puppy")]


def test_sentences_under_a_name_of_the_users_own_are_read_and_their_header_is_listed(tmp_path):
    (tmp_path / "a.csv").write_text("video,utterance\nv1,A dog runs.\nv2,A cat sleeps.\n")
    problems = []
    assert read_grounding(tmp_path / "a.csv", "v1", problems) == ["A dog runs."]
    assert ["line 1: This seems to be a header" in problem for problem in problems] == [True]


@pytest.mark.parametrize("header", ["", "video\tcaption\n"])
def test_a_list_in_a_cell_gives_a_description_for_each_sentence(tmp_path, header):
    (tmp_path / "a.tsv").write_text(f"{header}v1\t['A dog runs.' ... 'It barks.']\nv1\t['A pet', 'A pu\n")
    problems = []
    assert read_grounding(tmp_path / "a.tsv", None, problems) == ["A dog runs.", "It barks."]
    assert ("NumPy wrote `...`" in problems[0], "looks like a list" in problems[1]) == (True, True)
