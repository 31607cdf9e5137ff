import nltk
import pytest

from tests.neighborhoods.examples import FIGURE_1_TEXT, FIGURE_2
from vlparse_core.neighborhoods.descriptions import read_grounding, words_of
from vlparse_core.neighborhoods.sweep import SWEEP


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "figure1.mrg").write_text(FIGURE_1_TEXT)
    (tmp_path / "dog.tsv").write_text("".join(f"dog\t{one}\n" for one in FIGURE_2))
    cooks = [
        f"{who} is {verb} an onion." for who in ("A woman", "A cook", "The lady") for verb in ("slicing", "dicing")
    ]
    (tmp_path / "both.tsv").write_text((tmp_path / "dog.tsv").read_text() + "".join(f"cook\t{one}\n" for one in cooks))
    return tmp_path


@pytest.fixture
def recognize(vlparse, folder):
    def run(train, queries, *options):
        (folder / "queries.tsv").write_text("\n".join(queries))
        status, out, said = vlparse("neighborhood", "recognize", "--train", train, "--queries", "queries.tsv", *options)
        return status, [line.split("\t") for line in out.splitlines()], said

    return run


def test_from_the_users_trees_to_yields_verdicts_and_nltk(vlparse, folder):
    assert vlparse("neighborhood", "induce", "figure1.mrg", "--output", "g.json", "-t", 0.001)[0] == 0
    lines = vlparse("neighborhood", "generate", "g.json", "--without", "Guy")[1].splitlines()
    assert sorted(lines) == ["0.25\tnew\tThe man plays the keyboard.", "0.25\tseen\tThe man plays the piano."]
    assert "no sentence within" in vlparse("neighborhood", "generate", "g.json", "--longest", 4)[2]
    assert vlparse("neighborhood", "explain", "g.json", "The guy plays the piano!")[1].startswith("Accepted")
    assert "has no “tuba”" in vlparse("neighborhood", "explain", "g.json", "the guy plays the tuba")[1]
    vlparse("neighborhood", "export", "g.json", "--output", "g.pcfg")
    assert len(nltk.PCFG.fromstring((folder / "g.pcfg").read_text()).productions()) == 11


def test_induce_takes_one_grounding_of_a_table_and_asks_which(vlparse):
    assert "--grounding dog" in vlparse("neighborhood", "induce", "both.tsv", "--output", "g.json")[2]
    assert (
        "from 6 descriptions"
        in vlparse("neighborhood", "induce", "both.tsv", "--output", "g.json", "--grounding", "Cook")[2]
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'A dog runs.\r\n"Outside, a dog barks."\r\n'),
        ("a.csv", 'My dog\nExported today\n\n"Sentence",\nA dog runs.\nOutside a dog barks.\n'),
        ("a.csv", "dog, A dog runs.\ndog, Outside, a dog barks.\n"),
        ("a.txt", "dog,A dog runs.\ndog,Outside, a dog barks.\n"),
        ("a.txt", "my dog\tA dog runs.\nmy dog\tOutside, a dog barks.\n"),
        ("a.txt", "A dog runs.\nOutside, a dog barks."),
        ("a.txt", "\nText\nA dog runs.\nOutside, a dog barks."),
        ("a.mrg", "(S\t(NP (DT A) (NN dog))\n\t(VBZ runs))\n(S\t(RB Outside) (DT a) (NN dog) (VBZ barks))"),
    ],
)
def test_one_groundings_descriptions_read_alike_as_a_list_or_a_table(folder, name, text):
    (folder / name).write_text(text, newline="")
    read = [" ".join(words_of(one)) for one in read_grounding(folder / name, None, [])]
    assert read == ["a dog runs", "outside a dog barks"]


@pytest.mark.parametrize(("name", "message"), [("dog.tsv", "holds a table"), ("figure1.mrg", "holds trees already")])
def test_syntax_refuses_what_is_no_list_of_sentences(vlparse, name, message):
    assert message in vlparse("syntax", "--input", name, "--output", "out.mrg")[2]


def test_a_line_that_cannot_be_parsed_is_named_and_the_rest_are_kept(vlparse, folder):
    (folder / "a.txt").write_text("A dog runs.\n?!\n" + "dog " * 101 + "\n(S (NN dog)\n")
    status, _, said = vlparse("neighborhood", "induce", "a.txt", "--output", "g.json")
    assert status == 3
    assert all(
        part in said
        for part in (
            "from 1 description.",
            ".txt, line 2: There are no",
            ".txt, line 3: The sentence has 101",
            ".txt, line 4",
        )
    )


@pytest.mark.parametrize(
    ("top", "cause"),
    [
        ("Bild,Beschreibung\n", "line 1: This seems to be a header"),
        ("grounding,sentence,by\ndog,A dog, wet,me\n", "line 2: it has 4 cells"),
    ],
)
def test_a_row_of_a_table_that_is_no_description_is_named_and_the_rest_are_kept(folder, top, cause):
    (folder / "a.csv").write_text(f"{top}dog,A dog runs.\ndog,A dog barks.\n")
    problems = []
    assert read_grounding(folder / "a.csv", None, problems) == ["A dog runs.", "A dog barks."]
    assert [cause in problem for problem in problems] == [True]


def test_too_many_rounds_are_refused_before_the_file_is_read(vlparse):
    status, _, said = vlparse("neighborhood", "induce", "absent.txt", "--output", "g.json", "-S", 7)
    assert (status, "runs from 0 to 6" in said) == (1, True)


def test_a_query_with_too_many_cells_is_rejected_in_its_place(recognize):
    queries = ["grounding,sentence,by", "cook,The lady, slicing,me", "cook,The lady is slicing an onion.,me"]
    status, rows, said = recognize("both.tsv", queries, "--method", "tfidf")
    assert (status, [row[3] for row in rows], "line 2, rejected: it has 4" in said) == (3, ["reject", "accept"], True)


@pytest.mark.parametrize("options", [(), ("--finite-state",)])
@pytest.mark.slow
def test_recognize_works_with_a_single_grounding(recognize, options):
    queries = [
        "dog\tThe puppy pops some balloons.",
        "dog\tA man is playing a guitar.",
        "DOG\tballoons a popping is dog",
    ]
    status, rows, _ = recognize("dog.tsv", queries, *options)
    assert status == 0
    assert ["\t".join(row[:2]) for row in rows] == queries
    assert [(float(score) >= 0.5, verdict) for _, _, score, verdict in rows] == [
        (True, "accept"),
        *[(False, "reject")] * 2,
    ]


@pytest.mark.slow
def test_a_query_that_cannot_be_judged_is_rejected_in_its_place(recognize):
    status, rows, said = recognize(
        "dog.tsv", ["cat\tA cat.", "dog\t...", "dog\t" + "dog " * 500, "dog\tA dog pops balloons."]
    )
    assert status == 3
    assert [row[2:] for row in rows[:3]] == [["0", "reject"]] * 3
    assert rows[3][3] == "accept"
    assert "line 1, rejected: No descriptions have the grounding 'cat'" in said


@pytest.mark.parametrize("method", ["grammar", "tfidf", "top1"])
def test_the_papers_methods_tell_two_groundings_apart(recognize, method):
    queries = ["cook\tThe lady is slicing an onion.", "cook\tA dog pops balloons."]
    assert [row[3] for row in recognize("both.tsv", queries, "--method", method)[1]] == ["accept", "reject"]


@pytest.mark.parametrize(
    ("options", "message"), [(("-S", 3), "--method grammar"), (("--method", "top1"), "two or more")]
)
def test_options_that_cannot_work_are_refused(recognize, options, message):
    status, rows, said = recognize("dog.tsv", ["dog\ta dog"], *options)
    assert (status, rows) == (1, [])
    assert message in said


@pytest.mark.slow
def test_the_sweep_has_table_2s_rows_and_the_baselines(vlparse, folder):
    status, out, _ = vlparse("neighborhood", "sweep", "both.tsv", "--output", "a.sweep.json", "--with-default")
    sweep = SWEEP.read(folder / "a.sweep.json")
    assert (status, sweep.descriptions, sweep.true, sweep.false) == (0, 8 + 4, 7, 3)
    settings = {(row.induction.rounds, row.induction.k, row.induction.t) for row in sweep.rows if row.induction}
    assert len(settings) == 12 + 6
    assert sweep.rows[0].recognition.f == pytest.approx(200 * 7 / 17)
    assert all(name in out for name in ("accept everything", "tf-idf, top 3", "default recogniser"))
