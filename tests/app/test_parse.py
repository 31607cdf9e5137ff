"""The Parse page without a browser, mostly over made-up parses whose scores come when a test says."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event
from types import SimpleNamespace

import pytest

from tests.app.test_pages import labelled, said
from tests.doubted import doubted
from vlparse_app.parse import scoring
from vlparse_app.shell import demo
from vlparse_core import VlparseError
from vlparse_core.errors import SetupError
from vlparse_core.render.linked_view import DrawnParse

PORTRAIT = "A rocket stands opposite a flag to the left of a woman."


class MadeUpParser:
    """Gives the worked parse, with a red helmet if the caption says so. Only the astronaut moves an arc."""

    def __init__(self):
        self.config = SimpleNamespace(language="en", gives_support=True)
        self.features, self.checkpoint = SimpleNamespace(extractor="made up"), {"sha256": "made up"}
        self.may_score, self.problem, self.parsed, self.asked = Event(), None, 0, 0

    def parse(self, photo, caption, sentences=None, *, score):
        assert not score
        self.parsed += 1
        parse, colour = doubted(), "red" if "red" in caption else "green"
        graph = [replace(node, cost=None, label=colour if node.id == 9 else node.label) for node in parse.scene_graph]
        own = {"tokens": (*parse.tokens[:8], colour, *parse.tokens[9:]), "scene_graph": tuple(graph), "score": None}
        if photo != parse.image:
            graph[3] = replace(graph[3], support=0.9)
            own |= {
                "heads": (*parse.heads[:6], 6, *parse.heads[7:]),
                "reattachments": None,
                "scene_graph": tuple(graph),
            }
        return DrawnParse(**vars(parse) | own, photo=photo)

    def what_if(self, photo, caption, constraints, sentences=None, *, score):
        if constraints.forbidden:
            raise VlparseError("No tree obeys.")
        return self.parse(photo, caption[8:], score=score)

    def scored(self, parse):
        self.asked += 1
        self.may_score.wait()
        if self.problem:
            raise SetupError(self.problem)
        graph = tuple(replace(node, cost=0.55 * (node.id == 6)) for node in parse.scene_graph)
        return replace(
            parse, score=0.3 if parse.tokens[8] == "red" else 0.6 if parse.reattachments else 0.8, scene_graph=graph
        )


@pytest.fixture
def made_up(monkeypatch):
    parser = MadeUpParser()
    monkeypatch.setattr("vlparse_app.shell.loaders.parser", lambda *_, **__: parser)
    with ThreadPoolExecutor(1) as scorer:
        monkeypatch.setattr(scoring, "_SCORER", scorer)
        yield parser
        parser.may_score.set()


def scored(app, parser):
    """The page once its scores have come, as a browser would ask for it."""
    parser.may_score.set()
    scoring._SCORER.submit(int).result()
    parser.may_score.clear()
    return app.run()


def pictures(place):
    return [data["svg"] for one in place.get("bidi_component") if "svg" in (data := json.loads(one.proto.json))]


def test_the_parse_is_drawn_before_its_score_and_is_not_made_again_for_it(made_up, opened):
    app = opened("parse")
    (early,) = pictures(app)
    assert ("score …" in early, "not in the photo" in early, "55%" in early) == (True, True, False)
    assert "The score is on its way" in said(app)
    (late,) = pictures(scored(app, made_up))
    assert ("score 0.60" in late, "bus −55%" in late, "on its way" in said(app)) == (True, True, False)
    assert pictures(app.slider(key="least").set_value(0.6).run())[0].count("mark box") == 0
    assert (made_up.parsed, made_up.asked) == (1, 1)


def test_exports_hold_the_score(made_up, opened, monkeypatch):
    files = {}
    monkeypatch.setattr("vlparse_app.shell.exports.save", lambda label, make, name, **_: files.update({name: make()}))
    app = opened("parse")
    assert b">score" not in files["parse.svg"]
    scored(app, made_up)
    assert (json.loads(files["parse.jsonl"])["score"], b"score 0.60" in files["parse.svg"]) == (0.6, True)
    scored(app.text_area[0].set_value("A red helmet.").run(), made_up)
    assert [json.loads(line)["score"] for line in files["parses.jsonl"].splitlines()] == [0.6, 0.3]


def test_without_siglip_the_page_says_so_once_and_does_not_try_again(made_up, opened):
    made_up.problem = "Run `vlparse prepare`."
    app = scored(opened("parse").text_area[0].set_value("A red helmet.").run(), made_up)
    scored(labelled(app.text_input, "Caption").set_value("Another.").run(), made_up)
    assert said(app).count("Captions get no score here. Run “vlparse prepare”.") == made_up.asked == 1
    assert [">score" in svg for svg in pictures(app)] == [False, False]
    assert not (app.error or app.warning)


def test_the_demo_starts_without_siglip(made_up, monkeypatch, capsys):
    monkeypatch.setattr(demo, "model_folder", str)
    made_up.problem = "There is no connection."
    made_up.may_score.set()
    demo.warm_up()
    assert (made_up.asked, "no score. There is no connection." in capsys.readouterr().err) == (1, True)


@pytest.mark.parametrize("lack", ["photo", "support"])
def test_no_score_is_asked_for_where_there_can_be_none(made_up, opened, lack):
    made_up.config.gives_support = False
    app = opened("parse")
    if lack == "photo":
        made_up.config.gives_support = True
        app.selectbox(key="sample").set_value("no photo").run()
    assert (">score" in pictures(app)[0], scored(app, made_up) and made_up.asked) == (False, 0)


def test_a_second_caption_starts_as_a_copy_and_shows_beside_the_first(made_up, opened):
    app = labelled(opened("parse").text_input, "Caption").set_value("A green helmet.").run()
    labelled(app.toggle, "Compare captions").set_value(True).run()
    assert [one.value for one in app.text_input] == ["A green helmet."] * 2
    scored(labelled(app.text_input, "Second caption").set_value("A red helmet.").run(), made_up)
    (left,), (right,) = filter(None, map(pictures, app.columns))
    assert ("score 0.60" in left, "score 0.30" in right) == (True, True)

    labelled(app.toggle, "Paragraph").set_value(True).run()
    assert [one.value for one in app.main.text_area] == ["A green helmet.", "A red helmet."]
    (alone,) = pictures(labelled(app.segmented_control, "Pair").set_value("2").run())
    assert "score 0.30" in alone
    assert "score 0.60" in pictures(scored(labelled(app.toggle, "Compare captions").set_value(False).run(), made_up))[0]


def test_the_page_says_why_the_photo_moved_a_word(made_up, opened):
    reason = "it fits “woman holding helmet” 12 times as well as “bus holding helmet”."
    assert f"The photo moved “holding” from “bus” to “woman”: {reason}" in said(app := opened("parse"))
    assert "moved" not in said(app.selectbox(key="sample").set_value("cat").run())


def test_a_swapped_photo_says_what_it_changes_and_a_refusal_outlasts_the_scores_coming(made_up, opened):
    app = scored(opened("parse").toggle(key="what_if").set_value(True).run(), made_up)
    scored(app.selectbox(key="Swap the photo").set_value(1).run(), made_up)
    changes = "This photo changes the tree. New heads: “holding”. Now supported: “bus”. The score was 0.60."
    assert (changes in said(app), "score 0.80" in pictures(app)[0]) == (True, True)
    app.selectbox(key="Choose a word").set_value(7).run()
    assert "taken back. No tree obeys." in said(app.selectbox(key="Forbid a head").set_value(2).run().run())
    assert "taken back" not in said(labelled(app.button, "Undo").click().run())


def test_the_portraits_photo_moves_a_word_on_parse_and_on_posteriors_and_its_mirror_image_does_not(detector, opened):
    app = opened("parse").selectbox(key="sample").set_value("portrait").run()
    reason = "The photo moved “to” from “stands” to “flag”: it fits “flag to the left of woman”"
    assert reason in said(app)
    app.toggle(key="what_if").set_value(True).run()
    swap = app.selectbox(key="Swap the photo")
    swapped = said(swap.set_value(swap.options.index("portrait-mirrored")).run())
    assert ("This photo changes the tree. New heads: “to”." in swapped, reason in swapped) == (True, False)

    app = opened("posteriors", show="Trees")
    app.session_state.own_photo = "sample:portrait"
    assert reason in said(app.text_input(key="own_caption").set_value(PORTRAIT).run())
    app.text_input(key="own_caption").set_value("A woman near a zebra on a sunny day.").run()
    assert "not in the photo: zebra." in said(app.segmented_control(key="show").set_value("Regions").run())
    plot = app.get("plotly_chart")[0].proto.spec
    assert ("5 zebra" in plot, "9 day" in plot) == (True, False)
