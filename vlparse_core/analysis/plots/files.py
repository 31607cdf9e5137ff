"""The plots of the Errors page by name, and as files: pictures, or the tables of their figures."""

import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path

from vlparse_core.analysis.filters.slices import Slices
from vlparse_core.analysis.plots import dashboard
from vlparse_core.analysis.plots.pdf import plot_pdf, plot_png, plot_svg
from vlparse_core.analysis.plots.plot import Plot
from vlparse_core.analysis.run_tables import Analysis
from vlparse_core.errors import VlparseError
from vlparse_core.formats.tables import header_of, to_csv, to_latex
from vlparse_core.render.figures import PDF_WIDTHS
from vlparse_core.store.outputs import OutputFile

SLICES = "slices"
FORMATS: dict[str, Callable[[Plot, float], bytes]] = {
    "pdf": plot_pdf,
    "svg": lambda plot, points: plot_svg(plot, points).encode(),
    "png": plot_png,
    "csv": lambda plot, _: to_csv(plot.table()).encode(),
    "tex": lambda plot, _: to_latex(plot.table()).encode(),
}
_RATE_COLUMNS = ["From", "To", "Count", "Of"]


def plot_name(text: str) -> str:
    """A plot's name as the command line and Python spell it, such as `recall-both`."""
    return "-".join(re.findall(r"[^\W_]+", text.lower()))


def plot_names() -> list[str]:
    """The names of all plots of the Errors page."""
    return [*map(plot_name, dashboard.PLOTS), SLICES]


def named_plot(analysis: Analysis, name: str, slices: Mapping[str, str]) -> Plot:
    """The plot of this name, which has no marks if it does not apply. `slices` are the saved filters' queries."""
    if plot_name(name) == SLICES:
        filters, problems = Slices.read(slices)
        for problem in problems.values():
            warnings.warn(problem, stacklevel=2)
        return dashboard.by_slice(analysis, filters)
    for key, build in dashboard.PLOTS.items():
        if plot_name(key) == plot_name(name):
            return build(analysis).worded(analysis.is_agreement)
    raise VlparseError(f"There is no plot {name!r}. Choose from {', '.join(plot_names())}.")


def plot_file(plot: Plot, kind: str, width: str) -> bytes:
    """The plot in one of `FORMATS`, for the width of a paper's `column` or `page`."""
    for what, given, choices in (("format", kind, FORMATS), ("width", width, PDF_WIDTHS)):
        if given.lower() not in choices:
            raise VlparseError(f"A plot has no {what} {given!r}. Choose from {', '.join(choices)}.")
    return FORMATS[kind.lower()](plot, PDF_WIDTHS[width.lower()])


@dataclass(frozen=True, repr=False)
class DrawnPlot(Plot):
    """A plot that draws itself in a notebook. `table()` has its figures."""

    @classmethod
    def of(cls, plot: Plot) -> "DrawnPlot":
        return cls(**{one.name: getattr(plot, one.name) for one in fields(Plot)})

    def save(self, path: str | Path, width: str = "column") -> None:
        """Write a `.pdf`, `.svg` or `.png` as wide as a `column` or a `page`, or the table as `.csv` or `.tex`."""
        content = plot_file(self, (path := Path(path)).suffix[1:], width)

        def is_ours(head: str) -> bool:
            names = header_of(head)
            return (names[0], names[3:]) == ("Series", _RATE_COLUMNS) or names == header_of(
                content.decode(errors="replace")
            )

        with OutputFile(path, is_own_table=is_ours).writing() as draft:
            draft.write_bytes(content)

    def __repr__(self) -> str:
        return f"<Plot: {self.title}>"

    def _repr_svg_(self) -> str:
        return plot_svg(self, PDF_WIDTHS["page"], on_screen=True)
