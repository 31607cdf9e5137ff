"""What is typed, uploaded and wished on Parse stays, and means what was shown. The detector is made up."""

import json
from importlib.resources import files

import pytest

from tests.app.shell.test_uploads import png
from tests.app.test_pages import labelled, said
from tests.app.test_parse import pictures
from tests.inference.test_evidence import DOGS, LEFT, Planted
from tests.planted import planted
from vlparse_core import Parser
from vlparse_core.inference.features import FeatureProvider
from vlparse_core.store.run import write_run
from vlparse_core.structure import Box

NEARLY_LEFT = Box(LEFT.x1, LEFT.y1, LEFT.x2 + 6, LEFT.y2)


@pytest.fixture
def saved(monkeypatch):
    """What the page's buttons would save, by the file's name."""
    made = {}
    monkeypatch.setattr("vlparse_app.shell.exports.save", lambda _, make, name, *more, **__: made.update({name: make}))
    return lambda: json.loads(made["parse.jsonl"]())


@pytest.fixture
def app(opened, parser, cpu, monkeypatch, saved):
    detector = Planted([*DOGS, ("dog", NEARLY_LEFT)])
    detector.patch_count = 5  # So its patches describe any given box.
    own = Parser(parser._model, FeatureProvider(detector, detector), cpu, {})
    monkeypatch.setattr("vlparse_app.shell.loaders.parser", lambda *_, **__: own)
    return opened("parse")


def typed(app, caption, label="Caption"):
    return labelled(app.text_input, label).set_value(caption).run()


def choose(app, key, value):
    return app.selectbox(key=key).set_value(value).run()


def wishing(app, caption="A dog."):
    return choose(typed(app, caption).toggle(key="what_if").set_value(True).run(), "Choose a word", 2)


def visit(app, page):
    return app.switch_page(str(files("vlparse_app.pages") / f"{page}.py")).run()


def test_a_second_pin_takes_the_candidate_that_was_shown_under_its_number(app, saved):
    wishing(app)
    shown = [one["boxes"][0] for one in saved()["candidates"][1]]
    for rank in (1, 2, 0):
        choose(app, "Pin it to a box", rank)
        assert saved()["candidates"][1] == [{"type": "object", "boxes": [shown[rank]], "score": 1.0}]
        rivals = json.loads(app.get("bidi_component")[0].proto.json)["rivals"]
        assert rivals == [{"name": f"candidate {n + 1}", "box": box} for n, box in enumerate(shown) if n != rank]


def test_a_pin_to_a_box_that_overlaps_the_old_one_is_named(app, saved):
    wishing(app, "The dog on the left.")
    best, *others = (Box(*one["boxes"][0]) for one in saved()["candidates"][1])
    rank = next(rank for rank, box in enumerate(others, 1) if box.iou(best) > 0.9)
    assert "“dog” pinned. New boxes: “dog”" in said(choose(app, "Pin it to a box", rank))


def test_a_swapped_photo_stays_as_the_caption_is_edited_and_wishes_return_with_their_caption(app, saved):
    choose(wishing(app), "Swap the photo", app.selectbox(key="Swap the photo").options.index("coffee"))
    choose(app, "Pin it to a box", 1)
    assert "The earlier caption keeps its wishes" in said(typed(app, "A ball."))
    assert (saved()["image"], "pinned" in said(app)) == ("sample:coffee", False)
    typed(typed(app, ""), "A hat.")
    assert saved()["image"] == "sample:coffee"
    assert "“dog” pinned; the photo coffee" in said(typed(app, "A dog."))
    typed(labelled(app.button, "Reset").click().run(), "A ball.")
    assert saved()["image"] == "sample:astronaut"


def test_each_pair_keeps_its_own_wishes(app, saved):
    choose(wishing(app), "Swap the photo", 1)
    choose(app, "Pin it to a box", 1).text_area[0].set_value("A ball.").run()
    assert "Make a wish" in said(labelled(app.segmented_control, "Pair").set_value("2").run())
    assert saved()["image"] == "sample:astronaut"
    assert "“dog” pinned" in said(labelled(app.segmented_control, "Pair").set_value("1").run())
    assert "“dog” pinned" in said(visit(visit(app, "runs"), "parse"))


def test_what_is_typed_follows_to_an_upload_and_a_samples_own_caption_does_not(app):
    assert "caption is empty" in said(app.file_uploader[0].upload("a.png", png(1)).run())
    typed(app.file_uploader[0].clear().run(), "A dog.")
    typed(labelled(app.toggle, "Compare captions").set_value(True).run(), "A hat.", "Second caption")
    app.text_area[0].set_value("A ball.").run().file_uploader[0].upload("a.png", png(1)).run()
    assert [one.value for one in (*app.text_input, *app.text_area)] == ["A dog.", "A hat.", "A ball."]
    assert len(pictures(app)) == 3
    for is_on in (False, True):
        labelled(app.toggle, "Compare captions").set_value(is_on).run()
    assert [one.value for one in app.text_input] == ["A dog.", "A hat."]


def test_an_upload_after_another_page_joins_the_earlier_one_which_goes_with_its_wishes(app):
    choose(wishing(app.file_uploader[0].upload("first.png", png(1)).run()), "Pin it to a box", 1)
    visit(visit(app, "runs"), "parse").file_uploader[0].upload("second.png", png(2)).run()
    assert all(name in said(app) for name in ("**1.** first.png", "**2.** second.png"))
    labelled(app.button, "Remove first.png").click().run()
    assert app.selectbox(key="Swap the photo").options[:2] == ["second.png", "astronaut"]
    assert [photo.name for photo, _ in app.session_state["wishes by pair"]] == ["second.png"]


@pytest.mark.parametrize("way_out", ["run", "button"])
def test_posteriors_leaves_the_pair_of_parse_for_a_run(app, runs, way_out):
    for name in ("one", "other"):
        write_run(runs / name, planted()[6:7], None)
    app.session_state["run"] = "one"
    visit(labelled(typed(app, "A dog.").button, "Posteriors").click().run(), "posteriors")
    assert ("A dog ." in said(app), "comes from Parse" in said(app)) == (True, True)
    choose(app, "run", "other") if way_out == "run" else labelled(app.button, "Show the run").click().run()
    assert ("A dog ." in said(app), "A large orange star" in said(app)) == (False, True)
    assert labelled(visit(app, "parse").text_input, "Caption").value == "A dog."


def test_a_look_for_a_score_takes_a_new_choice_and_not_one_that_the_page_has_replaced(app, monkeypatch):
    labelled(choose(wishing(app), "Pin it to a box", 1).button, "Undo").click().run()
    monkeypatch.setattr("vlparse_app.parse.what_if.is_look", lambda: True)
    assert "pinned" not in said(choose(app, "Pin it to a box", 1))
    assert "pinned" in said(choose(app, "Pin it to a box", 2))
