"""The `python -m` commands that the shipped weights' cards give."""

import runpy
import sys

import pytest


@pytest.mark.parametrize("name", ["tagger", "constituency", "background"])
def test_a_trainer_starts(name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, "--help"])
    with pytest.raises(SystemExit) as stop:
        runpy.run_module(f"vlparse_core.training.{name}", run_name="__main__")
    assert stop.value.code == 0
    assert "DATA's" in capsys.readouterr().out
