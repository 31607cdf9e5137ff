"""The pages without a browser."""

import subprocess
import sys
from dataclasses import replace
from importlib.resources import files

import pytest
from streamlit.testing.v1 import AppTest

from vlparse_core.store.run import write_run
from vlparse_core.structure import Failure
from vlparse_core.vision.owlvit import OwlVit

MAIN = str(files("vlparse_app") / "main.py")


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    monkeypatch.setenv("VLPARSE_RUNS", str(tmp_path))
    return tmp_path


def opened(page):
    app = AppTest.from_file(MAIN, default_timeout=120).run()
    app.switch_page(str(files("vlparse_app.pages") / f"{page}.py")).run()
    assert not app.exception
    return app


def test_explore_loads_no_torch():
    script = f"""
import sys
from streamlit.testing.v1 import AppTest
app = AppTest.from_file({MAIN!r}, default_timeout=60).run()
print(len(app.exception) + len(app.error), app.sidebar.selectbox[0].value, "torch" in sys.modules, sep=",")
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "0,built-in samples,False"


def test_explore_explains_a_moved_photo_and_a_failed_input(runs, dog_parse):
    write_run(runs / "mine", [replace(dog_parse, image="gone.jpg"), Failure("b", "The caption is empty.")], None)
    app = opened("explore")
    assert "shown without its photo" in app.warning[0].value
    assert "caption is empty" in app.sidebar.button[1].click().run().warning[0].value
    assert app.sidebar.button[1].click().run().sidebar.number_input[0].value == 1


def test_errors_scores_a_run_with_gold(runs, dog_parse):
    write_run(runs / "mine", [replace(dog_parse, heads=(3, 3, 0, 3, 4, 5, 3))], [dog_parse])
    app = opened("errors")
    assert [(metric.label, metric.value) for metric in app.metric[:2]] == [("DDA", "66.7%"), ("UDA", "83.3%")]
    assert len(app.get("plotly_chart")) == 1


def test_errors_says_what_to_run_when_there_is_no_gold(runs, dog_parse):
    write_run(runs / "mine", [dog_parse], None)
    assert "--gold" in opened("errors").code[0].value


def test_editing_the_caption_does_not_run_the_detector_again(detector, monkeypatch):
    passes, regions = [], OwlVit.regions
    monkeypatch.setattr(OwlVit, "regions", lambda *arguments: passes.append(1) or regions(*arguments))
    app = opened("parse")
    app.text_input[0].set_value("A black helmet.").run()
    assert (len(passes), len(app.exception), len(app.error)) == (1, 0, 0)
    assert "caption is empty" in app.text_input[0].set_value(" ").run().info[0].value
    assert "limit is 250" in app.text_input[0].set_value("dog " * 300).run().error[0].value
