"""The calibration of the nodes' support, against the best truth that the gold has."""

from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from vlparse_core.analysis.filters.conditions import meets_conditions
from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.plots.plot import Bin, Mark, Plot, accuracy_bars
from vlparse_core.analysis.run_tables import RIGHT, Analysis

_EDGES = tuple(tenth / 10 for tenth in range(10))
_STATED = "If support is calibrated, the two bars of each bin are level."
_BY_BOXES = (
    "This gold names only things that are there, so the plot shows whether a node's box is right. "
    "That tells whether low support warns of a wrong box. It is no test of calibration."
)


def support_plot(analysis: Analysis) -> Plot:
    """The share of nodes that the photo shows beside their mean support, in bins. A bin leads to all its words.

    Where the gold states no support, a right box stands in for being shown, and negated nodes are left out.
    """
    if len(stated := analysis.supports):
        nodes, among = stated.where(stated.known("support")), "gold_support>=0"
        holds, title, measure, note = nodes["is_shown"], "Calibration of support", "In the photo", _STATED
    else:
        words, among = analysis.words, "iou>=0 negated=no"
        nodes = words.where(words.known("support") & meets_conditions(words, among))
        holds = nodes.among("alignment", [RIGHT])
        title, measure, note = "Support against right boxes", "Box is right", _BY_BOXES
    bins: dict[Hashable, Bin] = {
        key: (f"{low:g}–{high:g}", Filter(where=f"support>={low:g} {f'support<{high} ' * (high < 1)}{among}"))
        for key, (low, high) in enumerate(pairwise((*_EDGES, 1)), 1)
    }
    keys = np.digitize(support := nodes["support"], _EDGES)
    plot = accuracy_bars(title, "Support", analysis.photos.totals_by(keys, nodes["sentence"], holds), bins, measure)
    claimed = [
        Mark("Mean support", x, 100 * float(support[keys == key].mean()), None, wanted)
        for key, (x, wanted) in bins.items()
        if x in plot.xs
    ]
    return replace(plot, value_title="Percent", marks=[*plot.marks, *claimed], note=note)
