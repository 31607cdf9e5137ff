import pytest
from streamlit.runtime.scriptrunner import get_script_run_ctx

from tests.app.test_pages import labelled, said
from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.neighborhoods.split_merge import RefinedGrammar


@pytest.mark.parametrize("text", ["1.\tA dog runs.\n2.\t2 men fight.", "1) A dog runs. 2) 2 men fight."])
def test_a_pasted_numbered_list_gives_its_sentences(opened, text):
    app = opened("neighborhoods", look="Yields", rounds="0").sidebar.text_area[0].set_value(text).run()
    assert "from 2 descriptions" in said(app)
    assert "[seen] A dog runs." in said(app)
    assert "[seen] 2 men fight." in said(app)


@pytest.mark.parametrize(("owner", "step"), [(ChartParser, "outside"), (RefinedGrammar, "expectation")])
def test_a_search_or_an_induction_ends_when_its_tab_closes(opened, monkeypatch, owner, step):
    app, steps, work = opened("neighborhoods", look="Yields"), [], getattr(owner, step)

    def closing(*arguments):
        steps.append(step)
        if len(steps) == 8:
            get_script_run_ctx().script_requests.request_stop()  # As the server does for a tab that has closed.
        return work(*arguments)

    monkeypatch.setattr(owner, step, closing)
    app.sidebar.text_area[0].set_value(f"A dog on a mat sees a {step}.\nA cat sleeps in a box.").run()
    assert len(steps) == 8


def test_the_verdict_shows_who_does_what_to_whom(opened):
    app = opened("neighborhoods", look="Verdict")
    labelled(app.text_input, "Sentence").set_value("An onion is slicing a woman.").run()
    tests, relations = (table.value.values.tolist() for table in app.table[:2])
    assert tests[2][:2] == ["Roles", "✗ no"]
    assert relations[0][0] == "onion → slice → woman"
    assert int(relations[0][3]) > int(relations[0][2]) == 0
