"""A checkpoint's trees from words alone, on Flickr and COCO: `python -m benchmarks.trees DATA dev|test`."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import typer

from vlparse_core import Parser
from vlparse_core.analysis.plots.dashboard import ARCS, calibration_figures
from vlparse_core.analysis.run_tables import Analysis
from vlparse_core.cli.figures import print_table
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.calibration import BINS, Calibration
from vlparse_core.evaluation.metrics import metric
from vlparse_core.evaluation.rates import Rate
from vlparse_core.formats.by_suffix import each_parse
from vlparse_core.formats.parse_table import ListedParses
from vlparse_core.prefetch import chunked
from vlparse_core.structure import JointParse, Pair

_GOLD = {"Flickr": "flickr/{}.conllu", "COCO": "coco_trees/{}.conllx"}
_CHUNK = 256


class Split(StrEnum):
    DEV = "dev"
    TEST = "test"


@dataclass(frozen=True)
class TreeFigures:
    """The metrics of trees, by their keys in `evaluate --json`, and the calibration of the chosen heads."""

    rates: dict[str, Rate]
    calibration: Calibration | None

    def cells(self) -> dict[str, str]:
        """The figures as text, by their titles."""
        cells = {
            metric(name).title: f"{rate.percent:.1f} ({rate.right:,} of {rate.count:,})"
            for name, rate in self.rates.items()
        }
        if found := self.calibration:
            cells[f"Calibration error, {BINS} bins"] = f"{found.error:.2f}"
            cells["Wrong heads in the least sure tenth"] = f"{found.least_sure_share or 0:.1f} (of {found.wrong:,})"
        return cells


def tree_figures(gold: Path, parser: Parser) -> TreeFigures:
    """Parse a gold file's tokens, with no photo and none of the gold's tags, and score the trees."""
    trees = [tree for tree in each_parse(gold) if isinstance(tree, JointParse)]
    chunks = chunked((Pair(tree.id, tokens=tree.tokens) for tree in trees), _CHUNK)
    parses = [parse for chunk in chunks for parse in parser.parse_all(chunk)]
    analysis = Analysis.in_memory(Pairing.of(ListedParses(trees), ListedParses(parses)))
    rates = {name: own.rate() for name, own in analysis.totals(analysis.photos) if not metric(name).needs_boxes}
    return TreeFigures({name: rate for name, rate in rates.items() if rate.count}, calibration_figures(analysis, ARCS))


def main(data: Path, split: Split, checkpoint: str = "default") -> None:
    parser = Parser.load(checkpoint, exact=True)
    columns = {name: tree_figures(data / file.format(split), parser).cells() for name, file in _GOLD.items()}
    titles = dict.fromkeys(title for cells in columns.values() for title in cells)
    rows = [{"Figure": title} | {name: cells.get(title, "") for name, cells in columns.items()} for title in titles]
    print_table(rows, f"{checkpoint}, {split}")


if __name__ == "__main__":
    typer.run(main)
