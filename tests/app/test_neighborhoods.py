import json

import pytest
from playwright.sync_api import expect

from tests.app.test_pages import labelled, said, view
from tests.neighborhoods.examples import FIGURE_1_TEXT, FIGURE_2
from vlparse_core.store.dataset import Contents, write_dataset
from vlparse_core.structure import Pair


@pytest.fixture
def figure_1(opened):
    return opened("neighborhoods", t="0.001").sidebar.text_area[0].set_value(FIGURE_1_TEXT).run()


def test_the_sliders_change_the_grammar(figure_1):
    assert "9 symbols and 11 rules, from 2 descriptions" in said(figure_1)
    assert "7 symbols and 10 rules" in said(figure_1.slider(key="rounds").set_value(0).run())
    assert "7 symbols and 11 rules" in said(figure_1.select_slider(key="k").set_value(2).run())


def test_yields_are_marked_and_filtered(figure_1):
    app = view(figure_1, "look", "Yields")
    assert said(app).count("[seen]") == said(app).count("[+ new]") == 2
    app.text_input(key="without").set_value("guy, piano").run()
    assert "[+ new] The man plays the keyboard." in said(app)
    assert "[seen]" not in said(app)
    assert "no sentence within" in said(app.slider(key="lengths").set_range(1, 4).run())


def test_a_typed_sentence_gets_both_verdicts(figure_1):
    app = view(figure_1, "look", "Verdict")
    assert said(app).count("✓ accepts") == 2
    text = said(labelled(app.text_input, "Sentence").set_value("The cat licks the kitten").run())
    assert text.count("✗ rejects") == 2
    assert "in place of “cat”, “licks”, “kitten”" in text


@pytest.mark.parametrize(
    ("text", "message"), [("", "Type a few descriptions"), ("A dog.\n?!", "Descriptions, line 2: There are no words")]
)
def test_unusable_descriptions_get_a_message(opened, text, message):
    assert message in said(opened("neighborhoods").sidebar.text_area[0].set_value(text).run())


def test_a_pasted_table_gives_a_choice_of_groundings(opened):
    app = opened("neighborhoods").sidebar.text_area[0].set_value("dog\tA dog.\ncat\tA cat.\ncat\tThe cat.").run()
    assert "from 1 description." in said(app)
    assert "from 2 descriptions" in said(labelled(app.selectbox, "Grounding").set_value("cat").run())


def test_a_datasets_photo_gives_its_captions_and_their_regions(opened, runs, detector):
    texts = ["a cup of coffee on a saucer", "a red cup sits on a table"]
    pairs = [Pair(str(n), tokens=tuple(text.split()), image="sample:coffee") for n, text in enumerate(texts)]
    write_dataset(runs.parent / "data" / "mine", Contents({"train": pairs}))
    app = opened("neighborhoods", look="Regions")
    assert "Regions need a photo" in said(app)
    app.selectbox(key="photos").set_value("mine").run()
    assert app.sidebar.text_area[0].value.split("\n") == texts
    assert "with its phrases in 2 descriptions" in said(app)
    assert any("a saucer" in one.proto.body for one in app.get("html"))


def test_the_shipped_sweeps_show_as_charts(opened):
    app = opened("neighborhoods", look="Sweep")
    assert len(app.get("plotly_chart")) == 4
    assert "accept everything" in app.table[0].value.Method.tolist()


def test_from_pasted_descriptions_to_a_saved_grammar_and_the_parse_page(serving, page, tmp_path):
    odd = "A <img/src=x> dog bites $a$ balloon\\ & <b>."
    with serving(tmp_path) as address:
        page.goto(f"{address}/neighborhoods")
        page.get_by_label("Descriptions", exact=True).fill("\n".join([*FIGURE_2, odd]))
        page.keyboard.press("Control+Enter")
        expect(page.locator(".aligned p")).to_have_count(14)
        expect(page.locator(".aligned p").last).to_contain_text("<")
        expect(page.locator(".aligned img, .aligned b")).to_have_count(0)
        page.get_by_text("Hypergraph", exact=True).click()
        expect(page.get_by_test_id("stGraphVizChart")).to_contain_text("balloons")

        page.get_by_role("button", name="Export").first.click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Save the grammar as JSON").click()
        download.value.save_as(tmp_path / "dog.json")
        assert len(json.loads((tmp_path / "dog.json").read_text())["descriptions"]) == 14

        page.goto(f"{address}/neighborhoods?look=Yields")
        page.get_by_text("More", exact=True).click()
        page.locator("input[type=file]").set_input_files(tmp_path / "dog.json")
        expect(page.get_by_text("from 14 descriptions")).to_be_visible()
        best = page.locator(".st-key-yields").get_by_text("A dog").first.inner_text()
        page.locator(".st-key-yields").get_by_role("button", name="Parse").first.click()
        expect(page.get_by_label("Caption", exact=True)).to_have_value(best)
        expect(page.locator(".mark.word").first).to_be_visible()
