import pytest

from tests.formats.reading import read_parses
from vlparse_core import VlparseError
from vlparse_core.formats.brackets import read_tagged
from vlparse_core.formats.conll import raw_sentences

CLEAN = """# sent_id = s1
1-2\tdog's\t_\t_\t_\t_\t_\t_\t_\t_
1\tdog\t_\tNOUN\tNN\t_\t0\troot\t_\t_
2\t's\t_\tPART\t_\t_\t_\t_\t_\t_

1\t#\t_\tSYM\tSYM\t_\t0\troot\t_\t_
"""


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "# title\n\n" + CLEAN.replace("\n\n", "\n \n\n"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("# sent_id = s1\n", "").replace("\n\n", "\n# sent_id = s1\n\n"),
        "# sent_id = without rows\n\n" + CLEAN.replace("\n\n", "\n\n# sent_id = without rows\n\n# text = #\n"),
    ],
)
def test_reads_words_ids_and_unknown_heads(tmp_path, text):
    (tmp_path / "a.conllu").write_bytes(text.encode())
    assert [(tree.id, tree.tokens, tree.tags, tree.heads) for tree in read_parses(tmp_path / "a.conllu")] == [
        ("s1", ("dog", "'s"), ("NN", "PART"), (0, None)),
        (None, ("#",), ("SYM",), (0,)),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("2\t's", "3\t's"), "line 4: The tokens are not numbered"),
        (CLEAN.replace("1-2", "2-3").replace("1\tdog", "3\tdog"), "line 3: The tokens are not numbered"),
        (CLEAN.replace("SYM\t_\t0", "SYM\t_\t9"), "line 6: Token 1 has head 9"),
        ("1\tdog\tNN\n", "fewer than seven columns"),
        ("A dog runs.\n", "not CoNLL"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    (tmp_path / "a.conllu").write_text(text)
    with pytest.raises(VlparseError, match=message):
        read_parses(tmp_path / "a.conllu")


def test_a_token_that_holds_spaces_shifts_no_column(tmp_path):
    (tmp_path / "a.conllu").write_text("1\tNew  York\t_\tPROPN\t_\t_\t0\troot\t_\t_\n")
    assert [(tree.tokens, tree.heads) for tree in read_parses(tmp_path / "a.conllu")] == [(("New  York",), (0,))]


def test_a_byte_that_is_not_utf_8_is_placed_far_into_a_file(tmp_path):
    (tmp_path / "a.conllu").write_bytes(b"# text = Caf\xc3\xa9\r\n" * 5000 + b"# text = Caf\xe9\r\n")
    with pytest.raises(VlparseError, match="conllu, line 5001: this is not UTF-8"):
        read_parses(tmp_path / "a.conllu")


def test_every_sentence_of_universal_dependencies_opens(data):
    paths = sorted((data / "ud").rglob("*.conllu"))
    assert len(paths) >= 13
    for path in paths:
        assert [fault for _, fault in raw_sentences(path)] == [""] * path.read_text("utf-8").count("# sent_id")


def test_brackets_give_tagged_words_without_traces(tmp_path):
    (tmp_path / "a.mrg").write_text(
        "( (S (NP-SBJ (-NONE- *))\n  (VB Go) (-LRB- -LRB-)))\n\n( (CODE x))\n(NP (SYM \\))\n"
    )
    assert read_tagged(tmp_path / "a.mrg") == [[("Go", "VB"), ("(", "-LRB-")], [("\\", "SYM")]]
