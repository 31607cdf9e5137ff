"""Two models on one photo and caption, in one picture that marks where they differ."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.shell import exports, widgets
from vlparse_app.shell.faults import show_fault
from vlparse_core import VlparseError
from vlparse_core.annotation.refinement.editable import word_name
from vlparse_core.evaluation.disagreements import differing_alignments, differing_heads
from vlparse_core.formats.jsonl import to_line
from vlparse_core.inference.outside.answers import GROUNDED, BorrowedParse
from vlparse_core.render.figures import PDF_WIDTHS, FigureFormat, picture_file
from vlparse_core.render.pair_view import pair_slides, pair_view
from vlparse_core.render.photo_cache import DrawablePhoto
from vlparse_core.structure import JointParse

_MOST_NAMED = 8


def show(
    names: Sequence[str],
    parsed: Callable[[str], JointParse],
    pixels: DrawablePhoto | None,
    bar: DeltaGenerator,
    taller: int,
) -> None:
    """Show what two models make, by their names. If one fails, the other's parse is shown alone.

    `taller` is the height, in pixels, of any further controls above them.
    """
    parses: dict[str, JointParse] = {}
    with st.container():  # It holds its place, so that the picture beneath is not made anew.
        for letter, name in zip("AB", names, strict=True):
            try:
                parses[f"{letter}: {name}"] = parsed(name)
            except VlparseError as error:
                show_fault(f"Model {letter} has no parse. {error}", st.warning)
        said = [*_differences(*parses.values())] if len(parses) == 2 else [f"This is {name}." for name in parses]
        said += [f"{name[0]}: {GROUNDED}" for name, one in parses.items() if isinstance(one, BorrowedParse)]
        widgets.remarks(said)
    if len(parses) < 2:
        for parse in parses.values():
            widgets.linked_view(parse, pixels, around=200 + taller)
        return
    (first, a), (second, b) = parses.items()
    pair = a, b, (_short(first), _short(second)), pixels
    widgets.picture(slides := pair_slides(*pair), 200 + taller, "two models")

    def file(kind: FigureFormat) -> bytes | str:
        return slides.html() if kind == FigureFormat.HTML else picture_file(pair_view(*pair), kind, PDF_WIDTHS["page"])

    with bar.popover("Export"):
        for kind in (FigureFormat.SVG, FigureFormat.PNG, FigureFormat.PDF, FigureFormat.HTML):
            exports.save(kind.upper(), partial(file, kind), f"two-models{kind.suffix}")
        named = [replace(parse, id=name) for name, parse in parses.items()]
        exports.save("Save both as JSON", lambda: "".join(to_line(one) + "\n" for one in named), "parses.jsonl")


def _differences(a: JointParse, b: JointParse) -> Iterator[str]:
    """Sentences on the heads and the boxes, where both parses have those."""
    for what, has_both, tokens in (
        ("heads", a.has_tree and b.has_tree, differing_heads(a, b)),
        ("boxes", a.has_boxes and b.has_boxes, differing_alignments(a, b)),
    ):
        if tokens:
            more = f" and {len(tokens) - _MOST_NAMED} more" * (len(tokens) > _MOST_NAMED)
            yield f"Their {what} differ for {', '.join(word_name(a, token) for token in tokens[:_MOST_NAMED])}{more}."
        elif has_both:
            yield f"Their {what} agree."


def _short(name: str) -> str:
    """A lettered name without its folders, since the picture would cut off its end."""
    return name[:3] + name[3:].replace("\\", "/").rpartition("/")[2]
