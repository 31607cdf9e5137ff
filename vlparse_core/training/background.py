"""The command `python -m vlparse_core.training.background`, which runs `neighborhoods.train_background`."""

import typer

from vlparse_core.neighborhoods.train_background import main

if __name__ == "__main__":
    typer.run(main)
