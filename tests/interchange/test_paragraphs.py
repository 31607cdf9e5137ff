"""Texts of several sentences on their way through datasets, runs and other systems' files."""

import json
import tracemalloc
from dataclasses import replace

import conllu
import pytest
from PIL import Image

from tests.formats.reading import read_parses
from tests.paragraph import paragraph
from vlparse_core.analysis.run_tables import Analysis
from vlparse_core.evaluation.arcs import word_tokens
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.formats.by_suffix import each_pair, each_usable_parse, write_parses
from vlparse_core.formats.caption_files import read_sidecar
from vlparse_core.interchange.projection import project
from vlparse_core.models.config import ModelConfig
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.run import Run, write_run
from vlparse_core.structure import Failure, JointParse
from vlparse_core.training.corpus import read_groups

TEXT, SPANS = "A dog runs. A cat sits on a mat\n\n- **Birds** fly.", ((1, 4), (5, 10), (11, 13))


def certain(parse):
    rows = [
        [float(head == own) for head in (0, *range(first, last + 1))]
        for first, last in parse.sentence_spans
        for own in parse.heads[first - 1 : last]
    ]
    return parse.with_sentence_posteriors(rows)


@pytest.mark.parametrize("name", ["parses.jsonl", "parses.conllu"])
def test_paragraphs_come_back_from_a_file(tmp_path, dog_parse, name):
    unnamed = replace(paragraph(), id=None)
    parses = [certain(paragraph()), dog_parse, unnamed, unnamed, replace(paragraph(9), id=7)]
    write_parses(tmp_path / name, parses)
    assert read_parses(tmp_path / name) == parses
    assert [pair.sentences for pair in each_pair(tmp_path / name)] == [one.sentences for one in parses]


def test_each_sentence_is_a_tree_of_its_own_in_conll_u(tmp_path):
    write_parses(path := tmp_path / "parses.conllu", [paragraph()])
    trees = conllu.parse(path.read_text())
    assert [tree.metadata["sent_id"] for tree in trees] == [f"paragraph-s{number}" for number in (1, 2, 3, 4)]
    assert [tree.to_tree().token["form"] for tree in trees] == ["holds", "stands", "is", "rocket"]
    assert [word["head"] for word in trees[2]] == [2, 3, 0, 3, 3, 3]


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda text: text.split("\n\n", 1)[1], "line 1: This is sentence 2/4 of a caption whose sentences are not"),
        (lambda text: text.replace("rocket\t_\t_\tNN\t_\t0", "rocket\t_\t_\tNN\t_\t9"), "line 48: Token 2 has head 9"),
    ],
)
def test_a_damaged_sentence_costs_its_caption_and_no_other(tmp_path, dog_parse, harm, cause):
    write_parses(path := tmp_path / "parses.conllu", [paragraph(), dog_parse])
    path.write_text(harm(path.read_text()))
    assert list(each_usable_parse(path, problems := [])) == [Failure("paragraph", problems[0]), dog_parse]
    assert cause in problems[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sentences": [[1, 2], [2, 3]]}, "cover tokens 1 to 3 in order"),
        ({"heads": [2, 0, 2]}, "Token 3 has head 2, which lies in another sentence"),
        ({"head_posteriors": [[0, 0, 0.5, 0.5], [1, 0, 0, 0], [1, 0, 0, 0]]}, "must have 0 in head_posteriors"),
    ],
)
def test_sentences_that_do_not_fit_make_a_bad_line(tmp_path, change, cause):
    good = {"tokens": ["Dogs", "run", "Cats"], "heads": [2, 0, 0], "sentences": [[1, 2], [3, 3]]}
    (path := tmp_path / "parses.jsonl").write_text(f"{json.dumps(good)}\n{json.dumps(good | change)}\n")
    assert list(map(type, each_usable_parse(path, problems := []))) == [JointParse, Failure]
    assert cause in problems[0]


def test_a_run_of_long_texts_is_written_and_read_without_their_zeros(tmp_path):
    parse = certain(replace(paragraph(31), scene_graph=(), alignments=None))
    tracemalloc.start()
    write_run(tmp_path / "run", [parse] * 12, None)
    table = Run.open(tmp_path / "run").parse_table
    assert all(one == parse for one in table.each())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 6 * 8 * len(parse.tokens) ** 2  # Half of what the twelve take together.
    assert table.read([0], ("tokens", "tags"))[0].sentences == parse.sentences


@pytest.fixture
def dataset(tmp_path, vlparse):
    (photos := tmp_path / "photos").mkdir()
    Image.new("RGB", (8, 8)).save(photos / "a.png")
    rows = [{"text": TEXT}, {"tokens": ["Dogs", ".", "Cats", "."]}, {"text": "A red fox naps. " * 60}]
    (photos / "captions.jsonl").write_text("".join(json.dumps({"image": "a.png", **row}) + "\n" for row in rows))
    assert vlparse("data", "folder", photos, "--output", tmp_path / "data", "--split", "dev")[0] == 0
    return tmp_path / "data"


def test_a_dataset_splits_its_texts_and_leaves_given_tokens_whole(dataset, parser):
    parses = parser.parse_all([replace(pair, image=None) for pair in Dataset.open(dataset).pairs("dev")])
    assert [one.heads.count(0) for one in parses] == [3, 1, 60]
    assert parses[0].sentences == SPANS


@pytest.mark.parametrize(("name", "layout"), [("captions.jsonl", "folder"), ("captions.conllu", "conllu")])
def test_a_datasets_exported_captions_make_the_same_dataset(dataset, tmp_path, vlparse, name, layout):
    assert vlparse("export", dataset, "--layer", "captions", "--output", tmp_path / name)[0] == 0
    arguments = "--images", tmp_path / "photos", "--output", tmp_path / "again", "--split", "dev"
    assert vlparse("data", layout, tmp_path / name, *arguments)[0] == 0
    assert Dataset.open(tmp_path / "again").pairs("dev") == Dataset.open(dataset).pairs("dev")


def test_another_parsers_sentences_are_imported_as_their_captions(dataset, tmp_path, vlparse):
    rows = enumerate([("A", 3), ("red", 3), ("fox", 4), ("naps", 0), (".", 4)], 1)
    fox = "".join(f"{number}\t{word}\t_\t_\t_\t_\t{head}\n" for number, (word, head) in rows)
    (path := tmp_path / "theirs.conllu").write_text(f"{fox}\n" * 60)
    vlparse("import", path, "--dataset", dataset, "--output", tmp_path / "run")
    parse = Run.open(tmp_path / "run").parses()[2]
    assert (len(parse.sentences), parse.heads[5:10], parse.heads.count(0)) == (60, (8, 8, 9, 0, 9), 60)


def test_a_parse_is_carried_over_to_other_tokens_a_sentence_at_a_time():
    theirs = JointParse(tokens=("t", "-", "shirts", "dry", "Cats", "sit"), heads=(3, 3, 4, 0, 6, 0))
    tokens, spans = ("t-shirts", "dry", ".", "Cats", "sit", "."), ((1, 3), (4, 6))
    assert project(theirs, tokens, spans).heads == (2, 0, 2, 5, 0, 5)
    assert project(replace(theirs, sentences=((1, 4), (5, 6))), tokens).heads == (2, 0, 2, 5, 2, 2)
    one_tree = replace(theirs, heads=(3, 3, 4, 0, 6, 4))
    assert project(one_tree, theirs.tokens, ((1, 4), (5, 6))) == one_tree


@pytest.mark.parametrize(
    ("text", "captions"),
    [("A park:\n- a dog\n- a tree\n", 1), ("# Park\nA dog.\n", 1), ("A dog.\n\nA cat.\n", 2), ("1. Dog\n2. Cat\n", 2)],
)
def test_a_photos_txt_in_markdown_is_one_caption(tmp_path, text, captions):
    (path := tmp_path / "a.txt").write_text(text)
    assert len(read_sidecar(path, "a.png", path.name)) == captions


def test_each_sentence_is_trained_on_as_a_caption(dataset):
    groups = read_groups(Dataset.open(dataset).pairs("dev"), None, ModelConfig(), 5, [])
    assert [len(one.caption.tokens) for group in groups for one in group] == [4, 3, 4, *[5] * 60]


def test_metrics_read_the_posteriors_of_a_stored_text(tmp_path, dog_parse):
    own = certain(paragraph()).sentence_posteriors
    rows = [[(token + column / 100) / 100 for column in range(len(row))] for token, row in enumerate(own)]
    parses = [certain(dog_parse), paragraph().with_sentence_posteriors(rows), certain(dog_parse)]
    write_run(tmp_path / "run", parses, None)
    words = Analysis.in_memory(Pairing.of(None, Run.open(tmp_path / "run").parse_table)).words
    expected = [one.arc_posterior(token) for one in parses for token in word_tokens(one)]
    assert words["posterior"].tolist() == pytest.approx(expected)
