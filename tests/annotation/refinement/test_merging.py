"""From answers to gold, through the store and the commands."""

import json
from dataclasses import replace

import pytest

from tests.formats.reading import read_parses
from vlparse_core.annotation.refinement import answering, edits
from vlparse_core.annotation.refinement.editable import as_editable
from vlparse_core.annotation.refinement.gold import as_gold
from vlparse_core.annotation.refinement.merging import merged_gold, sample_statuses, scores
from vlparse_core.annotation.refinement.starting import start_refinement
from vlparse_core.errors import VlparseError
from vlparse_core.formats.by_suffix import write_parses
from vlparse_core.store.dataset import Contents, Dataset, write_dataset
from vlparse_core.store.refinement import Refinement
from vlparse_core.structure import Box, BoxedPhrase, Failure, JointParse, NodeType, Pair, Scene, SceneObject


@pytest.fixture
def source(tmp_path, dog_parse):
    """Three captions, of which the first and the last share a photo."""
    photos = {"a": "one.jpg", "b": "two.jpg", "c": "one.jpg"}
    write_parses(tmp_path / "in.jsonl", [replace(dog_parse, id=name, image=photo) for name, photo in photos.items()])
    return tmp_path / "in.jsonl"


@pytest.fixture
def refinement(source, tmp_path):
    return start_refinement(source, tmp_path / "refinement", annotators=2)[0]


def answer(refinement, sample, name, *changes):
    draft = as_editable(refinement.sample(sample))
    for edit, *arguments in changes:
        draft = edit(draft, *arguments)
    answering.save_answer(refinement, sample, name, draft)
    return draft


@pytest.fixture
def disputed(refinement):
    """Sample 1 has two answers that differ in a head and in the relationship's direction. Returns the second."""
    answer(refinement, 1, "first")
    return answer(refinement, 1, "second", (edits.attach, 5, 3), (edits.set_links, 5, [(6, 3)]))


def stages(refinement, **options):
    return [standing.stage for standing in sample_statuses(refinement, **options)]


def settle(refinement, name, draft):
    answering.save_settlement(refinement, sample_statuses(refinement)[0], name, draft)


def test_samples_go_photo_by_photo_and_the_gold_in_the_sources_order(refinement):
    assert [refinement.sample(number).id for number in (1, 2, 3)] == ["a", "c", "b"]
    assert vars(refinement.place(2)) == {"photo": 1, "photos": 2, "caption": 2, "captions": 2}
    for sample in (3, 2, 1):
        answer(refinement, sample, "first")
    assert [parse.id for parse in merged_gold(refinement, sample_statuses(refinement, needed=1)).values()] == [
        "a",
        "b",
        "c",
    ]


def test_a_sample_waits_for_two_different_people(refinement):
    answer(refinement, 1, "First one", (edits.attach, 5, 3))
    answer(refinement, 1, " first  ONE")
    assert stages(refinement)[0] == "too few answers"
    assert [answering.to_answer(sample_statuses(refinement), name) for name in ("First one", "x")] == [
        [2, 3],
        [1, 2, 3],
    ]
    answer(refinement, 1, "second")
    assert (stages(refinement)[0], answering.to_answer(sample_statuses(refinement), "x")) == ("agreed", [2, 3])


def test_a_draft_that_fails_a_check_is_not_stored(refinement):
    for change in ((edits.attach, 4, 6), (edits.retype, 4, NodeType.RELATIONSHIP)):
        with pytest.raises(VlparseError):
            answer(refinement, 1, "first", change)
    assert refinement.answers() == []


def test_only_a_third_person_settles_and_only_once(refinement, disputed):
    seen = sample_statuses(refinement)
    assert [answering.to_settle(seen, name) for name in ("first", "second", "third")] == [[], [], [1]]
    with pytest.raises(VlparseError, match="Ask a third person"):
        settle(refinement, "SECOND", disputed)
    settle(refinement, "third", disputed)
    with pytest.raises(VlparseError, match="since it was opened"):
        answering.save_settlement(refinement, seen[0], "fourth", disputed)
    assert stages(refinement)[0] == "settled"
    assert merged_gold(refinement, sample_statuses(refinement))[1].heads == (3, 3, 4, 0, 3, 5, 4)


def test_a_changed_answer_opens_a_settled_sample_again_and_a_repeated_one_does_not(refinement, disputed):
    settle(refinement, "third", disputed)
    answer(refinement, 1, "first")
    assert stages(refinement)[0] == "settled"
    answer(refinement, 1, "first", (edits.attach, 2, 6))
    assert stages(refinement)[0] == "unsettled"


def test_each_annotator_is_scored_against_the_merged_gold(refinement, disputed):
    settle(refinement, "third", disputed)
    samples = sample_statuses(refinement)
    first, second = (
        {name: (rate.right, rate.count) for name, rate in score.rates.items()}
        for score in scores(samples, merged_gold(refinement, samples))
    )
    # Of six words, the first has one head wrong; of four aligned words, the swapped relationship.
    assert [first[name] for name in ("dda", "all", "relationship", "second")] == [(5, 6), (3, 4), (0, 1), (0, 1)]
    assert [second[name] for name in ("dda", "all", "relationship", "second")] == [(6, 6), (4, 4), (1, 1), (1, 1)]


def test_leaving_somebody_out_hands_their_samples_to_others_until_they_are_taken_back(refinement, disputed):
    refinement.set_left_out("second", True)
    assert answering.to_answer(sample_statuses(refinement), "third") == [1, 2, 3]
    answer(refinement, 1, "third", (edits.attach, 2, 6))
    refinement.set_left_out("second", False)
    assert stages(refinement)[0] == "agreed"
    assert stages(refinement, without=["Second"])[0] == "unsettled"
    with pytest.raises(VlparseError, match="Nobody called 'secnod'"):
        sample_statuses(refinement, without=["secnod"])


def test_a_settler_who_is_left_out_takes_their_settlement_along(refinement, disputed):
    settle(refinement, "third", disputed)
    assert stages(refinement, without=["third"])[0] == "unsettled"


def test_gold_drops_what_the_source_said_of_the_parts_that_changed(dog_parse):
    phrases = (BoxedPhrase((1, 2, 3), 3, (Box(10, 10, 50, 50),)), BoxedPhrase((6,), 6, (Box(0, 40, 100, 100),)))
    relations = ("det", "amod", "nsubj", "root", "prep", "pobj", "punct")
    start = replace(dog_parse, relations=relations, boxed_phrases=phrases)
    box = Box(1, 2, 3, 4)
    gold = as_gold(start, edits.set_box(edits.set_box(edits.attach(as_editable(start), 5, 3), 3, box), 6, None))
    assert gold.relations == ("det", "amod", "nsubj", "root", None, "pobj", "punct")
    assert [phrase.boxes for phrase in gold.boxed_phrases] == [(box,)]
    assert [alignment and alignment.boxes for alignment in gold.alignments] == [None, (box,), (box,), *[None] * 4]


def test_one_person_corrects_exports_and_scores_the_source(vlparse, source, tmp_path):
    folder, gold = tmp_path / "alone", tmp_path / "gold.jsonl"
    assert vlparse("annotate", "start", source, "--output", folder, "--annotators", 1, "--photos", 1)[0] == 0
    answer(Refinement.open(folder), 1, "first", (edits.attach, 5, 3), (edits.set_box, 6, Box(0, 0, 9, 9)))
    status, _, said = vlparse("annotate", "merge", folder, "--output", gold)
    assert (status, "1 of 2 samples" in said) == (0, True)
    figures = json.loads(vlparse("evaluate", "--gold", gold, "--pred", source, "--json")[1])
    assert [figures[name] for name in ("dda", "object", "relationship")] == pytest.approx([500 / 6, 50, 0], abs=0.01)


def test_merge_writes_nothing_until_a_sample_is_ready(vlparse, refinement, disputed, tmp_path):
    merge = ("annotate", "merge", refinement.folder, "--output", tmp_path / "gold.conllu")
    status, _, said = vlparse(*merge)
    assert (status, "(unsettled): sample 1." in " ".join(said.split())) == (1, True)
    assert not merge[-1].exists()
    assert vlparse(*merge, "--without", "first", "--annotators", 1)[0] == 0
    assert [parse.heads for parse in read_parses(merge[-1])] == [(3, 3, 4, 0, 3, 5, 4)]


def test_merge_does_not_write_over_the_source_or_the_answers(vlparse, refinement, source):
    answer(refinement, 1, "first")
    for path in (source, *refinement.folder.iterdir()):
        before = path.read_bytes()
        assert vlparse("annotate", "merge", refinement.folder, "--annotators", 1, "--output", path)[0] == 1
        assert path.read_bytes() == before


def test_status_shows_progress_and_names_as_typed(vlparse, refinement):
    answer(refinement, 1, "[red]first")
    answer(refinement, 1, "[/b]")
    shown = vlparse("annotate", "status", refinement.folder)[1]
    assert "agreed 1, settled 0, unsettled 0, too few answers 2" in shown
    assert all(text in shown for text in ("[red]first", "[/b]", "100.0% (6 of 6)"))


def test_start_lists_a_failed_input_and_never_replaces_a_refinement(vlparse, dog_parse, tmp_path):
    write_parses(tmp_path / "in.jsonl", [dog_parse, Failure("lost", "The caption is empty.")])
    start = ("annotate", "start", tmp_path / "in.jsonl", "--output", tmp_path / "refinement")
    status, _, said = vlparse(*start)
    assert (status, "lost: The caption is empty." in said) == (3, True)
    answer(Refinement.open(start[-1]), 1, "first")
    assert vlparse(*start)[0] == 1
    assert len(Refinement.open(start[-1]).answers()) == 1


def test_a_datasets_silver_is_refined_into_its_gold(vlparse, dog_parse, tmp_path):
    folder, box = tmp_path / "dataset", Box(1, 1, 9, 9)
    pairs = [Pair(name, tokens=dog_parse.tokens, image="one.jpg") for name in ("dog", "old", "bare")]
    old = JointParse(id="old", tokens=dog_parse.tokens, heads=(0, 1, 2, 3, 4, 5, 6))
    scene = Scene(image="one.jpg", objects=(SceneObject(id="1", label="dog", box=box),))
    write_dataset(folder, Contents({"dev": pairs}, {"dev": [old]}, {"dev": [dog_parse]}, {"dev": [scene]}))
    refinement, *_ = start_refinement(folder, tmp_path / "refinement", annotators=1)
    assert [refinement.sample(number).heads for number in (1, 2, 3)] == [dog_parse.heads, old.heads, (None,) * 7]
    assert refinement.sample(3).proposals == (box,)
    answer(refinement, 1, "first", (edits.attach, 5, 3))
    assert vlparse("annotate", "merge", refinement.folder, "--output", folder)[0] == 0
    assert [parse.heads for parse in Dataset.open(folder).gold("dev")] == [(3, 3, 4, 0, 3, 5, 4), old.heads]


def test_a_second_round_starts_from_the_gold_and_silver_fills_only_its_gaps(dog_parse, tmp_path):
    chain = (0, 1, 2, 3, 4, 5, 6)
    tree = JointParse(id="dog", tokens=dog_parse.tokens, heads=chain)
    pairs = [Pair(name, tokens=dog_parse.tokens, image="one.jpg") for name in ("dog", "tree")]
    gold, silver = [dog_parse, replace(tree, id="tree")], [tree, replace(dog_parse, id="tree")]
    write_dataset(tmp_path / "dataset", Contents({"dev": pairs}, {"dev": gold}, {"dev": silver}))
    refinement, *_ = start_refinement(tmp_path / "dataset", tmp_path / "refinement", annotators=1)
    starts = [(sample.heads, sample.scene_graph) for sample in refinement.samples([1, 2]).values()]
    assert starts == [(dog_parse.heads, dog_parse.scene_graph), (chain, dog_parse.scene_graph)]


def test_gold_finds_its_caption_after_an_import_that_renumbers_them(vlparse, dog_parse, tmp_path):
    folder, dog = tmp_path / "dataset", Pair("one#0", tokens=dog_parse.tokens, image="one.jpg")
    write_dataset(folder, Contents({"dev": [dog]}, silver={"dev": [replace(dog_parse, id=dog.id)]}))
    refinement, *_ = start_refinement(folder, tmp_path / "refinement", annotators=1)
    answer(refinement, 1, "first")
    write_dataset(folder, Contents({"dev": [replace(dog, tokens=("Grass",)), replace(dog, id="one#1")]}))
    assert vlparse("annotate", "merge", refinement.folder, "--output", folder)[0] == 0
    assert [(parse.id, parse.heads) for parse in Dataset.open(folder).gold("dev")] == [("one#1", dog_parse.heads)]
