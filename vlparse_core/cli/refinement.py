"""The commands of a refinement are in `annotate`, and this group adds none."""

from typer import Typer

commands = Typer()
