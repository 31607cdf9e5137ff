from pathlib import Path

import pytest

from vlparse_core.neighborhoods.descriptions import groundings_in_text, query_words, read_grounding, words_of

SENTENCES = ["A dog runs.", "2 men are fighting.", "Outside, the dog's owner waits."]
WORDS = ["a dog runs", "2 men are fighting", "outside the dog 's owner waits"]


def read(text, name="a.txt"):
    problems = []
    groundings = groundings_in_text(text, Path(name), problems)
    assert (list(groundings), problems) == ([""], [])
    return [" ".join(words_of(one)) for one in groundings[""]]


def items(form):
    counters = zip(SENTENCES, (1, 2, 3), "abc", "ABC", ("i", "ii", "iii"), strict=True)
    return [form.format(s=s, n=n, a=a, A=capital, i=i, z=n - 1, late=n + 8) for s, n, a, capital, i in counters]


INLINE = ["{n}. {s}", "{n}) {s}", "({n}) {s}", "[{n}] {s}", "{n}: {s}", "{a}) {s}", "({a}) {s}", "{A}. {s}", "{i}. {s}"]
INLINE += ["• {s}", "- {s}", "* {s}", '"{s}"', '"{s}",', "“{s}”", "'{s}',", '{n}. "{s}"', "{s}"]
DOWN = ["{n}.\t{s}", "{n}\t{s}", "{z},{s}", "{n} {s}", "{late} - {s}", "#{n} {s}", "**{n}.** {s}", "Caption {n}: {s}"]
DOWN += ["1. {s}", "{a}.\t{s}", "\uf0b7\t{s}", "o\t{s}", "  + {s}", "> {s}", "- [x] {s}", "- {n}. {s}", "1.{n}. {s}"]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize("form", INLINE + DOWN)
def test_a_list_gives_its_sentences_whatever_marks_them(form, name):
    assert read("\n".join(items(form)), name) == WORDS


@pytest.mark.parametrize("form", INLINE)
def test_a_list_along_one_line_gives_its_sentences(form):
    assert read(" ".join(items(form))) == WORDS


@pytest.mark.parametrize(
    "text",
    [
        "Here are three captions:\n\n" + "\n\n".join(items("{n}. {s}")),
        "## Captions of a dog\n" + "\n".join(items("- {s}")),
        "Captions: " + " ".join(items("{n}) {s}")),
        "No.\tSentence\n" + "\n".join(items("{n}\t{s}")),
        "sentence\n" + "\n".join(items("{n}.\t{s}")),
        repr(SENTENCES),
        "```json\n[\n" + ",\n".join(items('  "{s}"')) + "\n]\n```",
        "1.A dog runs\n2. 2 men are\n   fighting\n3.Outside, the dog's\nowner waits",
        "1) a dog runs, 2) 2 men are fighting, 3) outside the dog's owner waits",
        "a dog runs; 2 men are fighting; outside the dog's owner waits",
        "1. (S (DT A) (NN dog) (VBZ runs))\n2. 2 men are fighting\nOutside the dog's owner waits",
    ],
)
def test_titles_frames_and_wrapped_lines_add_no_description(text):
    assert read(text) == WORDS


@pytest.mark.parametrize(
    "lines",
    [
        ["2 men are fighting"],
        ["1 man is running", "2 men are running", "3 men are running"],
        ["2 Men Are Fighting", "2 Boys Are Fighting"],
        ["2 - 3 men fight", "3.5 inch nails lie about", "10:30 is on a clock", "1,000 people march"],
        ["3-year-old boy runs", "4-year-old boy runs"],
        ["J. Smith runs", "A. Lincoln speaks"],
        ["A dog runs", "I see a dog", "a cat naps"],
        ['"Stop" is on a sign', 'A sign says "Stop"'],
        ["A man holds card 1. He drops card 2. It falls.", "A man - a tall one - runs"],
        ["A cat sleeps; it purrs"],
    ],
)
def test_a_description_that_only_looks_marked_keeps_every_word(lines):
    assert read("\n".join(lines)) == [" ".join(words_of(line)) for line in lines]


def test_a_cell_and_a_query_lose_their_markers_too(tmp_path):
    (tmp_path / "a.tsv").write_text("dog\t1. A dog runs.\ndog\t(b) 2 men are fighting.\n")
    assert [" ".join(words_of(one)) for one in read_grounding(tmp_path / "a.tsv", None, [])] == WORDS[:2]
    assert query_words("3) 2 men fight") == ("2", "men", "fight")


def test_numbered_groundings_stay_a_table(tmp_path):
    assert list(groundings_in_text("1\tA dog.\n1\tA pet.\n2\tA cat.", Path("a.txt"), [])) == ["1", "2"]
    assert list(groundings_in_text("video,caption\n1,A dog.\n2,A cat.", Path("a.csv"), [])) == ["1", "2"]
    (tmp_path / "a.tsv").write_text("1\tA dog.\n2\tA cat.")
    assert read_grounding(tmp_path / "a.tsv", "2", []) == ["A cat."]


def test_a_fault_names_the_line_of_its_item():
    groundings_in_text("Captions:\n1. A dog.\n\n2. ?!", Path("a.txt"), problems := [])
    assert problems == ["a.txt, line 4: There are no words."]
