import json
import random
from dataclasses import replace

import pytest

from vlparse_core.formats.jsonl import to_record
from vlparse_core.render.linked_view import linked_view
from vlparse_core.store.run import Run
from vlparse_core.structure import Alignment, Box, Failure, NodeType

DOG, GRASS, SKY = Box(10, 10, 50, 50), Box(0, 40, 100, 100), Box(100, 0, 200, 40)
TEXT = "a brown dog sits on grass."
DOG_TREE = ("a brown dog sits on grass", (3, 3, 4, 0, 4, 5))
MEN_TREE = ("a man in a t - shirt and a man .", (2, 0, 2, 7, 7, 7, 3, 2, 10, 2, 2))
TSV = """1\ta\tDT\t3\timg 0
2\tbrown\tJJ\t3\tattr 1|obj 1
3\tdog\tNN\t4\tobj 1|obj 2
4\tsits\tVBZ\t0\t
5\ton\tIN\t4\trel 1-0
6\tgrass\tNN\t5\tobj 2|obj 0
"""


def grounded(*spans, **more):
    return {"image": "dog.png", "text": TEXT, "spans": spans} | more


def test_parses_come_in_whole_and_in_the_captions_order(imported, written, gold, tmp_path):
    status, _, parses = imported(written("theirs.jsonl", *map(to_record, reversed(gold))))
    run = Run.open(tmp_path / "run")
    assert (status, parses, run.gold(), run.note) == (0, gold, gold, "Imported from theirs.jsonl. Drawn.")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: "My parser\nID\tFORM\tLEMMA\n" + text.upper(),
    ],
)
def test_trees_in_another_order_case_and_tokenisation_score_in_full(imported, written, conll, scores, gold, saved):
    status, errors, parses = imported(written("trees.txt", saved(f"{conll(*MEN_TREE)}\n{conll(*DOG_TREE)}")))
    assert (status, scores()["dda"]) == (0, 100)
    assert [(one.id, one.tokens, one.image) for one in parses] == [(one.id, one.tokens, one.image) for one in gold]
    assert "carried over to their captions' own tokens: 2" in errors


def test_what_did_not_match_is_listed_and_a_missing_caption_counts_as_wrong(imported, written, conll, scores, tmp_path):
    status, errors, parses = imported(written("t.conllu", conll(*DOG_TREE), *[conll("a cow", (2, 0))] * 11))
    assert (status, parses[1]) == (3, Failure("men#0", "t.conllu has no prediction for it."))
    assert scores()["dda"] == pytest.approx(100 * 6 / 14, abs=0.01)
    assert "t.conllu, line 8: 'a cow' is none of the captions." in errors
    problems = json.loads((tmp_path / "run/run.json").read_text())["problems"]
    assert (len(problems), problems[-1]) == (12, "men#0: t.conllu has no prediction for it.")


def test_a_bad_sentence_is_listed_once_and_its_caption_counts_as_wrong(imported, written, conll, scores, tmp_path):
    beheaded = conll(*MEN_TREE).partition("\n")[2]
    status, errors, parses = imported(written("t.conllu", conll(*DOG_TREE), beheaded))
    cause = "t.conllu, line 8: The tokens are not numbered 1, 2, 3 and so on. This should be 1."
    assert (status, parses[1], errors.count(cause)) == (3, Failure("men#0", cause), 1)
    assert scores()["dda"] == pytest.approx(100 * 6 / 14, abs=0.01)
    assert json.loads((tmp_path / "run/run.json").read_text())["problems"] == [cause]


def test_a_system_s_own_failure_keeps_its_cause(imported, written, gold):
    _, _, parses = imported(written("p.jsonl", to_record(gold[0]), {"id": "men#0", "error": "Out of memory."}))
    assert parses[1] == Failure("men#0", "Out of memory.")


def test_the_first_photos_can_be_taken_from_a_whole_file(imported, written, gold, tmp_path):
    status, _, parses = imported(written("p.jsonl", *map(to_record, gold)), "--photos", 1)
    assert (status, parses, Run.open(tmp_path / "run").gold()) == (0, gold[:1], gold[:1])


def test_a_gold_file_without_ids_gives_the_captions(imported, written, conll, scores):
    truth = written("gold.conllx", conll("Dogs run", (2, 0)), conll("Cats sit", (2, 0)))
    theirs = written("t.conllx", conll("cats sit", (0, 1)), conll("dogs run", (2, 0)))
    assert (imported(theirs, onto=("--gold", truth))[0], scores()) == (0, {"dda": 50, "uda": 75})


def test_a_file_alone_becomes_a_run_in_its_own_order(imported, written, tmp_path):
    line = {"tokens": ["a", "b"], "heads": [2, 1], "image": "dog.png"}
    status, errors, (first, second, third) = imported(
        written("p.jsonl", grounded({"phrase": "dog", "boxes": [DOG]}), "{", line), onto=()
    )
    assert (status, first.alignment(3).boxes, type(second)) == (3, (DOG,), Failure)
    assert (third.heads, third.image, errors.count("not JSON")) == ((2, 1), str(tmp_path / "dog.png"), 1)
    assert all("<svg" in linked_view(parse, None) for parse in (first, third))


def test_the_papers_indices_become_the_proposals_boxes(imported, written, scores):
    offers = written("boxes.jsonl", {"image": "dog", "boxes": [[0, 40, 100, 60], [10, 10, 40, 40], [100, 0, 100, 40]]})
    status, _, (parse,) = imported(written("p.tsv", TSV), "--proposals", offers, "--boxes", "xywh", "--photos", 1)
    assert (status, parse.heads, parse.proposals) == (0, (3, 3, 4, 0, 4, 5, 4), (GRASS, DOG, SKY))
    assert parse.candidates[5] == (Alignment(NodeType.OBJECT, (SKY,)), Alignment(NodeType.OBJECT, (GRASS,)))
    assert [scores()[name] for name in ("object", "attribute", "relationship")] == [50, 100, 100]
    assert scores("--lenient")["object"] == 100


@pytest.mark.parametrize(
    ("text", "offer", "status", "message"),
    [
        (TSV, None, 0, "without --proposals only the trees were taken"),
        (TSV, {"image": "dog", "boxes": [DOG]}, 3, "names proposal 1, but its photo has 1"),
        (TSV, {"image": "cow", "boxes": [DOG]}, 1, "names none of the captions' photos"),
        (TSV.replace("1-0", "1-2").replace("|obj 0", ""), {"image": "dog", "boxes": [DOG, SKY]}, 1, "count from 1"),
        (TSV.replace("rel 1-0", "rel 1"), None, 1, "'rel 1' is not a candidate"),
    ],
)
def test_indices_that_cannot_be_followed_leave_the_tree_or_stop(imported, written, text, offer, status, message):
    options = ("--proposals", written("boxes.jsonl", offer)) if offer else ()
    found, errors, parses = imported(written("p.tsv", text), "--photos", 1, *options)
    assert (found, message in errors) == (status, True)
    assert parses is None if status == 1 else (parses[0].heads[:3], parses[0].alignments) == ((3, 3, 4), None)


@pytest.mark.parametrize(
    ("options", "box", "size"),
    [
        ((), [10, 10, 50, 50], {}),
        ((), [20, 40, 100, 200], {"width": 400, "height": 400}),
        (("--boxes", "xywh"), [10, 10, 40, 40], {}),
        (("--boxes", "CXCYWH", "--units", "0-1"), [0.15, 0.3, 0.2, 0.4], {}),
        (("--boxes", "yxyx", "--units", "0-1000"), [100, 50, 500, 250], {}),
        (("--units", "percent"), [5, 10, 25, 50], {}),
    ],
)
def test_every_convention_gives_the_same_pixels(imported, written, options, box, size):
    path = written("g.jsonl", grounded({"phrase": "dog", "boxes": [box]}, **size))
    status, _, (parse,) = imported(path, "--photos", 1, *options)
    assert (status, parse.alignment(3).boxes) == (0, (DOG,))


@pytest.mark.parametrize(
    ("box", "advice"),
    [
        ([120, 50, 70, 45], "--boxes xywh --units pixels"),
        ([0.1, 0.2, 0.9, 0.8], "--boxes xyxy --units 0-1,"),
        ([100, 200, 900, 800], "--boxes xyxy --units 0-1000"),
    ],
)
def test_boxes_of_another_convention_are_refused_with_the_ones_that_fit(imported, written, box, advice):
    status, errors, parses = imported(written("g.jsonl", grounded({"phrase": "dog", "boxes": [box]})))
    assert (status, advice in errors, parses) == (1, True, None)


def test_a_bad_line_of_proposals_costs_no_other(imported, written):
    offers = written("boxes.jsonl", "{", {"image": "dog", "boxes": [GRASS, DOG, SKY]})
    status, errors, (parse,) = imported(written("p.tsv", TSV), "--proposals", offers, "--photos", 1)
    assert (status, parse.alignment(3).boxes, "boxes.jsonl, line 1: This is not JSON" in errors) == (3, (DOG,), True)


def test_shares_of_a_missing_photo_cost_no_other_caption(imported, written):
    span = {"phrase": "dog", "boxes": [[0.05, 0.1, 0.25, 0.5]]}
    path = written("g.jsonl", grounded(span, image="lost.png"), grounded(span))
    status, errors, parses = imported(path, "--units", "0-1", onto=())
    assert (status, [parse.alignment(3).boxes for parse in parses]) == (3, [(), (DOG,)])
    assert "g.jsonl, line 1: Boxes in 0-1 need the photo's size" in errors


def test_one_box_inside_out_keeps_its_rank_and_is_mentioned(imported, written):
    spans = [{"phrase": "dog", "boxes": [[50, 10, 10, 50], DOG]}, {"phrase": "grass", "boxes": [GRASS, SKY] * 5}]
    spans.append({"phrase": "a", "boxes": [[x, 0, 200, 100] for x in range(10)]})
    status, errors, (parse,) = imported(written("g.jsonl", grounded(*spans)), "--photos", 1)
    assert (status, [one.boxes[0].area for one in parse.candidates[2]]) == (0, [0, 1600])
    assert "1 of 14 boxes are inside out" in errors


@pytest.mark.parametrize(
    "lines",
    [
        lambda dog, grass: [grounded(dog | {"phrase": "A Brown dog"}, grass | {"Phrase": "grass"})],
        lambda dog, grass: [grounded(dog | {"char_range": [0, 11]}, grass | {"char_range": [20, 26]})],
        lambda dog, grass: [
            grounded(dog | {"token_range": [1, 3]}, grass | {"token_range": [6, 6]}, tokens=TEXT.split())
        ],
        lambda dog, grass: [
            {"image_id": "dog", "caption": TEXT, "phrase": phrase} | span
            for phrase, span in (("grass", grass), ("a brown dog", dog))
        ],
    ],
)
def test_spans_are_ranked_by_score_and_scored_as_phrases(imported, written, scores, lines):
    path = written("g.jsonl", *lines({"boxes": [SKY, DOG], "scores": [0.1, 0.9]}, {"boxes": [SKY, GRASS]}))
    status, _, (parse,) = imported(path, "--photos", 1)
    assert (status, set(parse.heads), parse.alignment(3)) == (0, {None}, Alignment(NodeType.OBJECT, (DOG,), 0.9))
    assert [(node.tokens, node.box) for node in parse.scene_graph] == [((1, 2, 3), DOG), ((6,), SKY)]
    merged = scores("--phrases")["phrases"]["merged"]
    assert (merged["recall@1"]["percent"], merged["recall@5"]["percent"]) == (50, 100)


def test_a_repeated_phrase_takes_its_places_in_turn_and_a_bad_span_costs_no_other(imported, written):
    spans = [("a man", DOG), ("a woman", DOG), ("a man", SKY), ("shirt", GRASS)]
    line = grounded(
        *({"phrase": phrase, "boxes": [box]} for phrase, box in spans), image="men", text="A man in a t shirt and a man"
    )
    status, errors, (_, parse) = imported(written("g.jsonl", line))
    assert (status, [parse.alignment(token).boxes for token in (2, 5, 8)]) == (3, [(DOG,), (GRASS,), (SKY,)])
    assert "g.jsonl, line 1: The phrase 'a woman' is not in the caption" in errors


def test_a_tree_beside_the_spans_is_kept(imported, written):
    line = grounded({"phrase": "dog", "boxes": [DOG]}, tokens=DOG_TREE[0].split(), heads=DOG_TREE[1])
    assert imported(written("g.jsonl", line))[2][0].heads == (3, 3, 4, 0, 4, 5, 4)


def test_fractions_in_a_file_of_parses_are_doubted_and_cannot_be_converted(imported, written, gold):
    speck = Alignment(NodeType.OBJECT, (Box(0.1, 0.1, 0.5, 0.5),))
    path = written("p.jsonl", to_record(replace(gold[0], alignments=(speck,) * 7)))
    assert "are for a grounder's spans" in imported(path, "--units", "0-1")[1]
    assert "these do not seem to be" in imported(path)[1]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", (), "holds no prediction"),
        ("[\n]", (), "holds no prediction"),
        ([{"coco_id": 1, "obj": [], "rel": [], "txt2sg": []}], (), "authors' eval.py"),
        (grounded({"phrase": "cow", "boxes": [DOG]}), (), "'cow' is not in the caption"),
        ({"tokens": ["a", "cow"], "heads": [2, 0]}, (), "No prediction fits a caption"),
        ({"tokens": TEXT.split(), "phrases": []}, (), "Nothing is predicted here"),
        ({"tokens": ["a"] * 251, "heads": [0] * 251}, (), "the limit is 250"),
        (grounded({"token_range": [0, 2], "boxes": []}, tokens=TEXT.split()), (), "starts at 0"),
        (grounded({"phrase": "dog", "boxes": [DOG], "scores": []}), (), "1 boxes but 0 scores"),
        (grounded(), ("--split", "test"), "has no split 'test'"),
    ],
)
def test_a_file_that_cannot_be_used_leaves_the_earlier_run(imported, written, gold, content, options, message):
    imported(written("good.jsonl", *map(to_record, gold)))
    status, errors, parses = imported(written("bad.jsonl", content), *options)
    assert (status, message in errors, parses) == (1, True, gold)


def test_flickrs_trees_shuffled_in_lower_case_and_without_ids_find_their_captions(data, imported, written, scores):
    blocks = (data / "flickr/dev.conllu").read_text().lower().strip().split("\n\n")
    random.Random(0).shuffle(blocks)
    bare = ("".join(f"{row}\n" for row in block.split("\n") if not row.startswith("#")) for block in blocks)
    status, _, parses = imported(written("bare.conllu", *bare), onto=("--gold", data / "flickr/dev.conllu"))
    assert (status, len(parses), scores()["dda"], set(scores().values())) == (0, 2500, 100, {100})


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", ["p.json", "p.out"])
def test_an_array_of_predictions_serves_as_their_lines_do(imported, written, gold, indent, name):
    records = [to_record(gold[1]), {"tokens": ["odd"]}, grounded({"phrase": "dog", "boxes": [DOG]})]
    text = json.dumps(records, indent=indent)
    status, errors, (dog, men) = imported(written(name, text))
    assert (status, dog.alignment(3).boxes, men) == (3, (DOG,), gold[1])
    line = text[: text.index('"odd"')].count("\n") - 1 if indent else 1
    assert f"{name}, line {line}: Nothing is predicted here" in errors


def test_empty_phrases_and_second_detections_leave_the_score_whole(imported, written, scores):
    spans = [("", SKY, 0.95), ("a brown dog", SKY, 0.3), ("gr ##ass [SEP]", GRASS, 0.8), ("a brown dog", DOG, 0.9)]
    line = grounded(*({"phrase": phrase, "boxes": [box], "scores": [score]} for phrase, box, score in spans))
    status, errors, _ = imported(written("g.jsonl", line), "--photos", 1)
    assert (status, scores()["object"]) == (3, 100)
    assert "1 of the inputs failed" in errors
    assert "g.jsonl, line 1, span 1: A span needs its `phrase`" in errors


def test_the_authors_proposals_give_the_papers_indices_their_boxes(imported, written):
    offers = written("boxes.json", json.dumps({"men": [], "dog": [GRASS, DOG, SKY]}, indent=1))
    status, _, (parse,) = imported(written("p.tsv", TSV), "--proposals", offers, "--photos", 1)
    assert (status, parse.proposals, parse.alignment(3).boxes) == (0, (GRASS, DOG, SKY), (DOG,))


def test_a_box_that_several_captions_have_counts_once(imported, written):
    spans = [{"phrase": "a", "boxes": [[50, 10, 10, 50], *([x, 0, 200, 100] for x in range(9))]}]
    lines = grounded(*spans), grounded(*spans, image="men.png", text="A man in a T-shirt and a man.")
    assert "1 of 10 boxes are inside out" in imported(written("g.jsonl", *lines))[1]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"id": "cow#0"}, "No id is on both sides"), ({"tokens": tuple("abcdefg")}, "'a b c d e f g' in the gold")],
)
def test_gold_that_is_not_the_datasets_is_refused(imported, written, gold, change, message):
    other = written("gold.jsonl", to_record(replace(gold[0], **change)))
    status, errors, parses = imported(written("p.jsonl", *map(to_record, gold)), "--gold", other)
    assert (status, message in errors, parses) == (1, True, None)


def test_many_problems_are_counted_in_full_and_shown_in_part(imported, written, gold):
    errors = imported(written("p.jsonl", *map(to_record, gold), *[{"tokens": ["odd"]}] * 13))[1]
    assert ("13 of the inputs failed" in errors, errors.count("Nothing is"), "and 3 more." in errors) == (
        True,
        10,
        True,
    )


def test_an_id_in_another_unicode_form_is_the_golds(imported, written):
    tree = {"tokens": ["Dogs", "run"], "heads": [2, 0]}
    truth = written("gold.jsonl", *(tree | {"id": name} for name in ("caf\u00e9", "b", "th\u00e9")))
    theirs = [tree | {"id": "b", "heads": [0, 1]}, tree | {"id": "cafe\u0301"}, {"id": "the\u0301", "error": "No."}]
    _, _, (cafe, b, tea) = imported(written("p.jsonl", *theirs), onto=("--gold", truth))
    assert (cafe.heads, b.heads, tea) == ((2, 0), (0, 1), Failure("th\u00e9", "No."))


@pytest.mark.parametrize(
    "path",
    [
        "images/cafe\u0301 1.png",
        "/home/ann/work/images/caf\u00e9 1.png",
        "C:\\work\\images\\caf\u00e9 1.png",
        "file:///Users/ann/images/cafe%CC%81%201.png",
        "/data/local-files/?d=images/caf%C3%A9%201.png",
    ],
)
def test_a_file_alone_finds_its_photo_by_another_machines_path(imported, written, tmp_path, path):
    (tmp_path / "images").mkdir()
    photo = (tmp_path / "dog.png").rename(tmp_path / "images/caf\u00e9 1.png")
    line = grounded({"phrase": "dog", "boxes": [[0.05, 0.1, 0.25, 0.5]]}, image=path)
    status, _, (parse,) = imported(written("g.jsonl", line), "--units", "0-1", onto=())
    assert (status, photo.samefile(parse.image), parse.alignment(3).boxes) == (0, True, (DOG,))
