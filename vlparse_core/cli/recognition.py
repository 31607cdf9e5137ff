"""An empty group of commands. `recognize` and `sweep` are in `cli/neighborhood.py`."""

from typer import Typer

commands = Typer()
