"""The command `python -m vlparse_core.training.constituency`, which runs `syntax.train_constituency`."""

import typer

from vlparse_core.syntax.train_constituency import main

if __name__ == "__main__":
    typer.run(main)
