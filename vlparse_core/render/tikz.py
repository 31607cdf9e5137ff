"""The tree for LaTeX, in the notation of the package tikz-dependency."""

from vlparse_core.formats.tables import engine_remark, latex_text
from vlparse_core.render.arcs import arc_levels, drawn_arcs
from vlparse_core.render.overlay import Overlay
from vlparse_core.structure import ROOT, JointParse

_WRONG_STYLE, _MISSED_STYLE = "draw=magenta, thick", "draw=orange, dashed, edge below"
_LEVEL_HEIGHT = 2.2  # Between levels, in ex.


def tree_tikz(parse: JointParse, gold: JointParse | None = None) -> str:
    """The tree in the notation of LaTeX's tikz-dependency.

    With gold, wrong arcs are magenta, and the missed ones dashed under the words.
    """
    missed = Overlay.of(parse, gold).missed_arcs
    own = {child: head for head, child in drawn_arcs(parse)}
    rows = [[latex_text(token) for token in parse.tokens]]
    rows += [[rf"{{\tiny {latex_text(tag or '')}}}" for tag in parse.tags]] if parse.tags else []
    lines = [
        r"% \usepackage{tikz-dependency}",
        *engine_remark("".join(parse.tokens)),
        r"\begin{dependency}[hide label]",
        r"  \begin{deptext}[column sep=0.3em]",
    ]
    lines += ["    " + r" \& ".join(row) + r" \\" for row in rows]
    lines += [r"  \end{deptext}", *_tikz_edges(own, dict.fromkeys(missed, _WRONG_STYLE))]
    lines += [*_tikz_edges(missed, dict.fromkeys(missed, _MISSED_STYLE)), r"\end{dependency}"]
    return "\n".join(lines) + "\n"


def _tikz_edges(heads: dict[int, int], styles: dict[int, str]) -> list[str]:
    heights = arc_levels((head, child) for child, head in heads.items() if head != ROOT)
    lines = []
    for child, head in heads.items():
        style = f", {styles[child]}" if child in styles else ""
        if head == ROOT:
            top = _LEVEL_HEIGHT * (max(heights.values(), default=0) + 1.5)
            lines.append(rf"  \deproot[edge height={top:.1f}ex, show label{style}]{{{child}}}{{root}}")
        else:
            top = _LEVEL_HEIGHT * heights[head, child]
            lines.append(rf"  \depedge[edge height={top:.1f}ex{style}]{{{head}}}{{{child}}}{{}}")
    return lines
