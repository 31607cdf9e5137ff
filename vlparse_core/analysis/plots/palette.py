"""The colours of plots, on screen and in print."""

from itertools import cycle

from vlparse_core.analysis.plots.plot import Plot
from vlparse_core.render.svg import COLOURS

SCALE = ["#F1ECF8", "#B9A6D6", "#4B2E83"]  # For heat maps, from least to most.
DARK_SCALE = ["#292433", "#6B54A3", "#D3C4F5"]
# For latent symbols, and light enough to carry dark text.
SYMBOL_COLOURS = ("#8FCBF0", "#F5C15C", "#8FD9BE", "#E9AFCE", "#F3EB85", "#BFAEE6", "#F4A98A", "#C5E39B")
_OTHERS = ("#8064B2", "#E0A526", "#56B4E9", "#CC79A7", "#8A8F98", "#8C6239")  # None is a node type's.


def series_colours(plot: Plot) -> dict[str, str]:
    """The colour of each of a plot's series. A node type has its own colour everywhere."""
    types, others = {kind.value: colour for kind, colour in COLOURS.items()}, cycle(_OTHERS)
    return {name: types.get(name) or next(others) for name in plot.series}
