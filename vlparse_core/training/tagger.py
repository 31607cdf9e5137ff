"""The command `python -m vlparse_core.training.tagger`, which runs `syntax.train_tagger`."""

import typer

from vlparse_core.syntax.train_tagger import main

if __name__ == "__main__":
    typer.run(main)
