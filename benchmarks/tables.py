"""Runs every table of results, and writes it into the docs and the cards: `python -m benchmarks.tables DATA WORK`.

DATA is the folder that VLPARSE_DATA names. WORK keeps features, checkpoints, runs and figures, so a second call does
only what is missing. After a change to the code, delete all of it but the features.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.arc_plot import arc_plot
from benchmarks.grammars import WITHOUT
from benchmarks.table_rows import BY_LENGTH, TABLES
from benchmarks.table_runs import Bench

ROOT = Path(__file__).parent.parent
PAGES = ("docs/results.md", *(f"checkpoints/{name}/README.md" for name in ("default", "label-free", "induced")))
_END = "<!-- end -->"
DDA = {"dda": "DDA Flickr", "coco dda": "DDA COCO"}
_TREES = {"uda": "UDA Flickr", "dda": "DDA Flickr", "coco uda": "UDA COCO", "coco dda": "DDA COCO"}
GROUNDING = {name: name for name in ("object", "attribute", "relationship", "first", "second")}
_FRENCH: list[tuple[str, str, dict[str, bool]]] = [
    ("Left branching", "left", {}),
    ("Right branching", "right", {}),
    ("DMV", "dmv", {}),
    ("DMV with `--tree-prior`", "dmv", {"tree_prior": True}),
]


def markdown(rows: Sequence[Mapping[str, str]]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def write_table(name: str, table: str) -> None:
    """Put a table between its markers, on each page that has them."""
    for page in (ROOT / page for page in PAGES):
        before, start, rest = page.read_text(encoding="utf-8").partition(f"<!-- table: {name} -->")
        if start:
            page.write_text(f"{before}{start}\n\n{table}\n\n{rest[rest.index(_END) :]}", encoding="utf-8")


def report_table(name: str, table: str, split: str) -> None:
    """Print a table, and write it into the docs if it is of the test split."""
    print(f"{name}\n{table}\n", flush=True)
    if split == "test":
        write_table(name, table)


def model_table(bench: Bench, table: str) -> str:
    """One of `TABLES` in Markdown, with a row for each model and a column for each metric."""
    columns = _TREES if table == "trees" else ({"all": "all"} if "grounding" in table else DDA) | GROUNDING
    rows = []
    for row in TABLES[table]:
        cells = {title: f"{bench.figures(row)[metric]:.1f}" for metric, title in columns.items()}
        rows.append({"without" if "without" in table else "model": row.title, **cells})
    return markdown(rows)


def words_table(bench: Bench, models: Mapping[str, str]) -> str:
    """The figures of words alone, with a row for each figure and a column for each model, given by its title."""
    columns = {title: bench.words_alone(model) for title, model in models.items()}
    names = next(iter(columns.values()))
    return markdown(
        [{"figure": name} | {title: f"{own[name]:.1f}" for title, own in columns.items()} for name in names]
    )


def vision_table(bench: Bench) -> str:
    """The table of `does-vision-help`, followed by its verdict."""
    effect = bench.vision()
    return f"{markdown(effect['rows'])}\n\n**{effect['verdict']}**"


def french_table(bench: Bench) -> str:
    runs = {title: bench.french(preset, **settings) for title, preset, settings in _FRENCH}
    return markdown(
        [{"model": title, "UDA": f"{run['uda']:.1f}", "DDA": f"{run['dda']:.1f}"} for title, run in runs.items()]
    )


def length_table(bench: Bench) -> str:
    """The table of DDA by arc length. On the test split, this also writes its plot."""
    lines = {row.title.replace("`", ""): bench.figures(row)["lengths"] for row in BY_LENGTH}
    if bench.split == "test":
        (ROOT / "docs" / "images" / "arc_length.svg").write_text(arc_plot(lines), encoding="utf-8")
    return markdown(
        [{"DDA at length": name, **{n: f"{dda:.0f}" for n, dda in own.items()}} for name, own in lines.items()]
    )


def main(
    data: Path,
    work: Path,
    split: Annotated[str, typer.Option(help="Tables of dev are printed and not written.")] = "test",
    only: Annotated[list[str] | None, typer.Option(help="A table's name. May be repeated.")] = None,
) -> None:
    makers: dict[str, Callable[[Bench], str]] = {table: partial(model_table, table=table) for table in TABLES}
    makers |= {"lengths": length_table, "vision": vision_table, "french": french_table}
    makers["words"] = partial(words_table, models={f"`{name}`": name for name in ("default", "supervised")})
    makers["grammar without"] = partial(words_table, models={"Nothing": "default"} | {name: name for name in WITHOUT})
    bench = Bench(data, work, split)
    for name in only or makers:
        report_table(name, makers[name](bench), split)


if __name__ == "__main__":
    typer.run(main)
