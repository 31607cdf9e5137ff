"""Agreement with the reference trees, on the pages."""

import re
from dataclasses import replace

from tests.app.test_pages import labelled, said, view
from tests.planted import gold, perfect, planted
from vlparse_core.store.run import write_run
from vlparse_core.structure import JointParse

BUTTON = "Score its agreement with supervised"


def speaks_of_accuracy(app):
    widgets = (*app.metric, *app.toggle, *app.slider, *app.multiselect, *app.text_input, *app.button)
    texts = [said(app), *(f"{one.label} {one.help}" for one in widgets), *(one.label for one in app.expander)]
    texts += [one.value.to_csv() for one in (*app.dataframe, *app.table)]
    return re.findall(r"(?i)accura\w*|gold|wrong|error|\b[DU]DA\b|heads right", " ".join(texts))


def test_one_click_scores_a_run_with_no_gold_and_every_view_says_agreement(runs, opened, monkeypatch):
    write_run(runs / "other", perfect()[:12], gold()[:12])
    write_run(runs / "mine", [replace(one, heads=(*range(2, len(one.heads) + 1), 0)) for one in planted()[:12]], None)
    app = labelled(opened("errors").button, BUTTON).click().run()
    assert app.metric[0].label == "Directed agreement"
    monkeypatch.setattr("vlparse_app.shell.loaders.parser", None)  # No later visit needs the model.
    app = opened("errors", against="other")
    assert "in agreement with supervised" in said(app)
    for tab in app.segmented_control(key="tab").options:
        assert speaks_of_accuracy(view(app, "tab", tab)) == []
    app = opened("explore").toggle(key="gold").set_value(True).run()
    assert "Differences in this sentence" in app.main.expander[0].label
    for name in ("Table", "Gallery", "Sample", "Sentence"):
        assert speaks_of_accuracy(view(app, "view", name)) == []


def test_a_run_with_gold_has_the_choice_and_a_link_alone_parses_nothing(runs, opened):
    write_run(runs / "mine", planted()[:12], gold()[:12])
    app = view(opened("errors"), "tab", "Phrases")
    app.session_state.agreement = True  # As a link sets it, with no click.
    assert ([one.label for one in app.run().button], len(app.metric)) == ([BUTTON], 0)
    accuracy = app.toggle(key="agreement").set_value(False).run().metric[0].value
    assert app.toggle(key="agreement").set_value(True).run().metric[0].label == "Directed agreement"
    assert not app.exception
    tile = app.toggle(key="agreement").set_value(False).run().metric[0]
    assert (tile.label, tile.value) == ("DDA", accuracy)


def test_a_run_in_another_language_is_told_why_not(runs, opened):
    write_run(runs / "mine", [JointParse(tokens=("ein", "Hund", "auf", "einer", "Wiese"), heads=(2, 0, 2, 5, 3))], None)
    app = opened("errors")
    assert ("knows English alone" in said(app), len(app.button)) == (True, 0)
