"""A user's text shows as it was typed, on every page."""

import re
from dataclasses import replace
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.planted import gold, perfect, planted
from vlparse_core.annotation.refinement.starting import start_refinement
from vlparse_core.store.notes import Notes
from vlparse_core.store.run import write_run

WORD = '=q1<b>*a*$x$"\\&lt;1q'  # Short enough that no picture cuts it.
NOTE = (
    "# =1+1 <script>window.ran=1</script> <img src=x onerror=window.ran=1> **b** _i_ ~~s~~ `c` [a](b) ![a](b) $x^2$ "
    "$$y$$ \"d\" 's' \\ \\n &amp; :smile: :red[r] :material/home: :streamlit: a -> b <- c <-> d -- e >= f ~= g | h |"
)
# All text, with that of the pictures in their shadow roots.
TEXT = """() => {
  const of = (node) => node.nodeType === 3 ? node.data : ["STYLE", "SCRIPT"].includes(node.nodeName) ? ""
    : [...node.childNodes, ...(node.shadowRoot?.childNodes ?? [])].map(of).join("");
  return of(document.body).replaceAll("\\u2060", "");
}"""


def with_odd_text(parses):
    def odd(parse):
        tokens = tuple(WORD if token in ("star", "circle") else token for token in parse.tokens)
        graph = tuple(replace(node, label=tokens[node.head - 1]) for node in parse.scene_graph)
        return replace(parse, id=f"{WORD} {parse.id}", tokens=tokens, scene_graph=graph)

    return [odd(parses[row]) for row in (6, 0, 1)]


@pytest.fixture(scope="module")
def address(serving, tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    write_run(work / "runs/perfect", with_odd_text(perfect()), with_odd_text(gold()))
    write_run(work / "runs" / WORD, with_odd_text(planted()), with_odd_text(gold()), note=NOTE)
    Notes.of(work / "runs").save_slice(WORD, "words=large")
    start_refinement(work / "runs" / WORD, work / "refinements" / WORD, 1)
    with serving(work) as served:
        yield served


def as_typed(page, place):
    """Waits for the word in that place. Then nowhere on the page may its two ends hold anything else."""
    expect(place.filter(has_text=re.compile("q1.*1q")).first).to_be_attached()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    text = page.evaluate(TEXT)
    assert set(re.findall(".q1.*?1q", text)) == {WORD}
    assert page.evaluate("window.ran") is None
    return text


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).click()


def test_captions_labels_ids_names_and_notes_show_as_typed(address, page):
    page.goto(f"{address}/?gold=true&error=wrong+head&graph=Graphviz")
    text = as_typed(page, page.get_by_test_id("stGraphVizChart").locator("text"))
    assert NOTE in text
    assert f"Id: {WORD}" in text
    for place in (".mark.word", ".mark.box", ".st-key-reasons"):
        expect(page.locator(place, has_text=WORD).first).to_be_attached()
    choose(page, "Gallery")
    as_typed(page, page.locator(".card .reason"))
    choose(page, "Sample")
    as_typed(page, page.locator(".mark.node"))

    go(page, "Errors")
    choose(page, "Slices")
    as_typed(page, page.locator(".ytick"))
    go(page, "Compare")
    as_typed(page, page.get_by_test_id("stMain").locator("strong"))
    choose(page, "Sentence")
    as_typed(page, page.locator(".mark.word"))
    go(page, "Posteriors")
    as_typed(page, page.locator(".ytick"))
    go(page, "Runs")
    as_typed(page, page.get_by_role("heading"))


def test_the_draggable_graph_and_refine_show_labels_and_names_as_typed(address, page):
    page.goto(f"{address}/?graph=draggable")
    canvas = page.frame_locator("iframe").locator("canvas")
    assert canvas.evaluate("() => network.body.data.nodes.map(node => node.label)").count(WORD) == 2
    page.goto(f"{address}/refine?task=Correct&annotator={quote(WORD)}")
    page.locator(".mark.word", has_text=WORD).first.click()
    as_typed(page, page.get_by_test_id("stSidebar").locator("strong"))
