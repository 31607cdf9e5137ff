"""Measures what the photo says, and writes the tables into the docs: `python -m benchmarks.checks DATA WORK`.

DATA is the folder that VLPARSE_DATA names. WORK keeps the photos' features, so a second call runs no detector.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.checks.ablations import ablations
from benchmarks.checks.figures import Figure, Versus
from benchmarks.checks.measuring import Checks
from benchmarks.checks.validation import validation
from benchmarks.tables import markdown, write_table
from vlparse_core import Parser, VlparseError

Row = Figure | Versus | Mapping[str, Figure]
CHECKS: dict[str, Callable[[Checks], Mapping[str, Row]]] = {
    check.__name__: check
    for check in (
        Checks.attachments,
        Checks.shapes,
        Checks.presence,
        Checks.contrasts,
        Checks.sides,
        Checks.instances,
        Checks.retrieval,
        validation,
        ablations,
    )
}


def table(name: str, figures: Mapping[str, Row]) -> str:
    """A check's figures in Markdown, each with its interval and its count."""
    rows = []
    for title, own in figures.items():
        if isinstance(own, Versus):
            cells = {"`score`": _cell(own.score), "SigLIP's cosine": _cell(own.cosine), "gain": _cell(own.gain, "+")}
            rows.append({name: title, **cells, "count": f"{own.cosine.items:,}"})
        elif isinstance(own, Figure):
            rows.append({name: title, "%": _cell(own), "count": f"{own.items:,}"})
        else:
            rows.append({"without": title} | {key: _cell(one._replace(interval=None)) for key, one in own.items()})
    return markdown(rows)


def _cell(figure: Figure, sign: str = "") -> str:
    if figure.percent is None:
        return "none"
    interval = " to ".join(f"{end:{sign}.1f}" for end in figure.interval or ())
    return f"{figure.percent:{sign}.1f}" + (f" ({interval})" if interval else "")


def main(
    data: Path,
    work: Path,
    checkpoint: Annotated[str, typer.Option(help="Another one's tables are printed and not written.")] = "default",
    split: Annotated[str, typer.Option(help="Of Flickr and the shapes. Tables of dev are only printed.")] = "test",
    only: Annotated[list[str] | None, typer.Option(help=f"One of {', '.join(CHECKS)}. May be repeated.")] = None,
    photos: Annotated[int | None, typer.Option(min=2, help="Take each check's first photos, and only print.")] = None,
    features: Annotated[Path | None, typer.Option(help="A feature cache to use in place of those in WORK.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Keep every model in true float32.")] = False,
) -> None:
    if unknown := sorted(set(only or ()) - CHECKS.keys()):
        raise typer.BadParameter(f"There is no check {unknown[0]!r}. Choose from {', '.join(CHECKS)}.")
    if split not in ("dev", "test"):
        raise typer.BadParameter(f"The split is {split!r}. Choose dev or test.")
    try:
        checks = Checks(Parser.load(checkpoint, exact=exact), data, work, split, photos, features)
        for name in only or CHECKS:
            print(f"{(written := table(name, CHECKS[name](checks)))}\n", flush=True)
            if (checkpoint, split, photos) == ("default", "test", None):
                write_table(name, written)
    except VlparseError as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    typer.run(main)
