"""Texts of several sentences on Parse and Posteriors, without photos."""

from dataclasses import replace

import pytest

from tests.app.test_pages import labelled, said, view
from tests.paragraph import paragraph
from vlparse_core.store.run import write_run
from vlparse_core.structure import Pair

TEXT = "Two dogs run across a wide field of grass. " * 3 + "A red kite flies above the old stone tower."


@pytest.fixture
def app(opened):
    return opened("parse").selectbox(key="sample").set_value("no photo").run()


def test_a_long_caption_moves_to_a_larger_box_and_back(app):
    labelled(app.text_input, "Caption").set_value(TEXT).run()
    assert labelled(app.text_area, "Caption").value == TEXT
    labelled(app.text_area, "Caption").set_value("A dog\nA cat").run()
    labelled(app.toggle, "Paragraph").set_value(False).run()
    assert (labelled(app.text_input, "Caption").value, len(app.exception)) == ("A dog A cat", 0)


def test_a_french_caption_gets_a_warning(app):
    assert "does not look like English" in said(labelled(app.text_input, "Caption").set_value("Un chien court").run())


def test_what_if_offers_the_heads_of_the_words_own_sentence(app):
    labelled(app.text_input, "Caption").set_value("Dogs run. Cats sit.").run()
    app.toggle(key="what_if").set_value(True).run().selectbox(key="Choose a word").set_value(4).run()
    assert len(app.selectbox(key="Force its head").options) == 2
    assert "New heads" in said(app.selectbox(key="Force its head").set_value(0).run())


def test_a_borrowed_caption_keeps_its_sentences_as_far_as_posteriors(app):
    words = Pair(tokens=("Dogs", ".", "Cats", "Birds", "fly"), sentences=((1, 3), (4, 5)))
    app.session_state.borrowed = None, "Dogs . Cats Birds fly", words
    labelled(app.run().button, "Posteriors").click().run()
    options = labelled(app.selectbox, "Sentence of the caption").options
    assert options == ["Sentence 1 of 2: Dogs . Cats", "Sentence 2 of 2: Birds fly"]


def test_posteriors_shows_a_stored_text_a_sentence_at_a_time(runs, opened):
    long = replace(paragraph(9), image=None)
    write_run(runs / "long", [long], [long])
    app = opened("posteriors", run="long")
    labelled(app.selectbox, "Sentence of the caption").set_value(3).run()
    plot = app.get("plotly_chart")[0].proto.spec
    assert "2 helmet" in plot and "woman" not in plot
    assert said(view(app, "show", "Trees")).count("Probability") == 5
    assert len(view(app, "show", "Grammar").get("plotly_chart")) == 3
