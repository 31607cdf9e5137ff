"""A parse as LaTeX: its tree for the package tikz-dependency, or its brackets for the package forest."""

from collections.abc import Callable, Collection

from vlparse_core.formats.tables import engine_remark, latex_text
from vlparse_core.render.paragraph import sentences_of
from vlparse_core.render.partners import Marks
from vlparse_core.render.score import costliest, score_text
from vlparse_core.render.span_panel import span_levels
from vlparse_core.render.spans import ShownSpan, Verdict
from vlparse_core.render.tree_panel import arc_levels, drawn_arcs, unmoved_arcs
from vlparse_core.structure import ROOT

_WRONG_STYLE, _MISSED_STYLE = "draw=magenta, thick", "draw=orange, dashed, edge below"
_UNMOVED_STYLE = "draw=gray, dotted, edge below"
_LEVEL_HEIGHT = 2.2  # Between levels, in ex.
_FOREST_STYLE = "for tree={parent anchor=south, child anchor=north, inner sep=2pt, s sep=0.3em, l=0, l sep=3ex}"


def trees_tikz(marks: Marks) -> str:
    """Each sentence's tree in the notation of LaTeX's tikz-dependency.

    With gold, wrong arcs are magenta, and the missed ones dashed under the words. An arc that the photo changed is
    labelled, and the words' own is dotted under them.
    """
    return _sentences(marks, "tikz-dependency", _tree_tikz)


def _sentences(marks: Marks, package: str, lines_of: Callable[[Marks, range], list[str]]) -> str:
    """A paragraph for each sentence and one for the score, under comments that say what they need."""
    parse = marks.parse
    trees = ["\n".join(lines_of(marks, words)) for words in sentences_of(parse, marks.view.gold)]
    preamble = [rf"% \usepackage{{{package}}}", *engine_remark("".join(trees))]
    score = [rf"{{\small {score_text(parse)}}}"] if parse.score is not None else []
    return "\n".join([*preamble, "\n\n".join([*trees, *score])]) + "\n"


def _tree_tikz(marks: Marks, words: range) -> list[str]:
    """The lines of one sentence's tree. Notes under a node's head say if it is negated, unsupported or costly."""
    parse = marks.parse
    missed = {child: head for child, head in marks.overlay.missed_arcs.items() if child in words}
    unmoved = {child: head for head, child in unmoved_arcs(marks, words) if missed.get(child) != head}
    own = {child: head for head, child in drawn_arcs(parse, words)}
    rows = [[latex_text(parse.tokens[token - 1]) for token in words]]
    rows += [[rf"{{\tiny {latex_text(parse.tag(token) or '')}}}" for token in words]] if parse.tags else []
    for notes in (
        {node.head: r"\fbox{\tiny negated}" for node in marks.nodes if node.negated},
        {node.head: rf"{{\tiny\itshape {marks.fault(node)}}}" for node in filter(marks.is_struck, marks.nodes)},
        {node.head: rf"{{\tiny $-${100 * (node.cost or 0):.0f}\%}}" for node in reversed(costliest(parse))},
    ):
        if any(token in notes for token in words):
            rows.append([notes.get(token, "{}") for token in words])
    lines = [r"\begin{dependency}[hide label]", r"  \begin{deptext}[column sep=0.3em]"]
    lines += ["    " + r" \& ".join(row) + r" \\" for row in rows]
    lines += [r"  \end{deptext}", *_tikz_edges(own, dict.fromkeys(missed, _WRONG_STYLE), words[0] - 1, marks.moves)]
    for heads, style in ((missed, _MISSED_STYLE), (unmoved, _UNMOVED_STYLE)):
        lines += _tikz_edges(heads, dict.fromkeys(heads, style), words[0] - 1)
    return [*lines, r"\end{dependency}"]


def _tikz_edges(heads: dict[int, int], styles: dict[int, str], before: int, moved: Collection[int] = ()) -> list[str]:
    """The lines for the arcs of a sentence that has so many tokens `before` it. Those to `moved` words say so."""
    heights = arc_levels((head, child) for child, head in heads.items() if head != ROOT)
    lines = []
    for child, head in heads.items():
        style = f", {styles[child]}" if child in styles else ""
        label = ", ".join(["root"] * (head == ROOT) + ["photo"] * (child in moved))
        if head == ROOT:
            top = _LEVEL_HEIGHT * (max(heights.values(), default=0) + 1.5)
            lines.append(rf"  \deproot[edge height={top:.1f}ex, show label{style}]{{{child - before}}}{{{label}}}")
        else:
            top = _LEVEL_HEIGHT * heights[head, child]
            options = f"edge height={top:.1f}ex{style}" + ", show label" * bool(label)
            lines.append(rf"  \depedge[{options}]{{{head - before}}}{{{child - before}}}{{{label}}}")
    return lines


def forests(marks: Marks) -> str:
    """Each sentence's brackets in the notation of LaTeX's forest.

    With gold, wrong ones are magenta and crossed, and the missed ones dashed under the words. A bracket that crosses
    another has no place in a tree, so it stands under the words too.
    """
    return _sentences(marks, "forest", _forest)


def _forest(marks: Marks, words: range) -> list[str]:
    """The lines of one sentence's brackets, with a node or a word on each."""
    nested: list[ShownSpan] = []
    beneath: list[ShownSpan] = []
    spans = marks.of_sentence(words).drawn_spans
    for span in sorted(spans, key=lambda span: (span.verdict == Verdict.WRONG, -len(span.tokens))):
        is_apart = span.verdict == Verdict.MISSED or any(map(span.crosses, nested))
        (beneath if is_apart else nested).append(span)
    if not any(span.tokens == words for span in nested):
        nested.append(ShownSpan(words[0], words[-1]))
    nested.sort(key=lambda span: -len(span.tokens))
    lines, depth = [r"\begin{forest}", f"  {_FOREST_STYLE}"], 1
    for token in words:
        for span in (span for span in nested if span.first == token):
            label = _span_label(span)
            style = ", text=magenta" * (span.verdict == Verdict.WRONG) if label else ", coordinate"
            lines.append(f"{'  ' * depth}[{{{label}}}{style}")
            depth += 1
        ends = sum(span.last == token for span in nested)
        word = latex_text(marks.parse.tokens[token - 1])
        lines.append(rf"{'  ' * depth}[{{\strut {word}}}, tier=word, name=w{token}]{']' * ends}")
        depth -= ends
    for span, level in span_levels(beneath).items():
        style = {Verdict.MISSED: "orange, dashed", Verdict.WRONG: "magenta"}.get(span.verdict, "black")
        left, right = (
            f"([yshift={0.8 - _LEVEL_HEIGHT * level:.1f}ex]w{token}.south {side})"
            for token, side in ((span.first, "west"), (span.last, "east"))
        )
        label = rf" node[fill=white, inner sep=1pt] {{\scriptsize {label}}}" if (label := _span_label(span)) else ""
        lines.append(rf"  \draw[{style}] {left} ++(0, 0.8ex) -- {left} --{label} {right} -- ++(0, 0.8ex);")
    return [*lines, r"\end{forest}"]


def _span_label(span: ShownSpan) -> str:
    return r"$\times$" * (span.verdict == Verdict.WRONG) + latex_text(span.label)
