"""One sentence of a run: how to draw it, its picture, and the reasons for its errors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.shell import navigation, widgets
from vlparse_app.shell.navigation import IN_URL
from vlparse_app.shell.slide_show import Lines
from vlparse_app.shell.widgets import plain
from vlparse_core.analysis.open_run import OpenRun, RunSentence
from vlparse_core.analysis.reasons import Mistake
from vlparse_core.evaluation.agreement import worded
from vlparse_core.render.graph_export import graph_dot, graph_page
from vlparse_core.render.linked_view import marks_of
from vlparse_core.render.partners import Marks
from vlparse_core.render.photo_cache import DrawablePhoto
from vlparse_core.render.thumbnail import photo_alone
from vlparse_core.render.view import AlignmentOrder, Panel, View
from vlparse_core.structure import JointParse, NodeType

_NODES = {
    "everything": View(),
    "objects": View(types=(NodeType.OBJECT,)),
    "no attributes": View(types=(NodeType.OBJECT, NodeType.RELATIONSHIP)),
    "around the word": View(around_word=True),
}
LINKED = "linked"
_GRAPHS = (LINKED, "Graphviz", "draggable")
_MOST_REASONS = 3  # Above the picture. The others go beneath it.
_LINE = 23  # Pixels.


def wants_gold(bar: DeltaGenerator, run: OpenRun, key: str = "gold") -> bool:
    """Show the Gold switch. Returns whether it is on, and the run has gold."""
    has_gold = run.gold_table is not None
    about = None if has_gold else "This run has no gold."
    return bar.toggle(run.worded("Gold"), key=key, disabled=not has_gold, help=about, **IN_URL) and has_gold


def pick_display(bar: DeltaGenerator, parse: JointParse, number: int) -> tuple[View, str]:
    """Show the Display menu. Returns the view that it describes, and which way to draw the scene graph."""
    with bar.popover("Display"):
        order = _choice("Alignment order", [order.value for order in AlignmentOrder], "order")
        names = {token: f"{token} {word}" for token, word in enumerate(parse.tokens, 1)}
        word = st.selectbox(
            "Word",
            names,
            None,
            names.__getitem__,
            key=f"word of {number}",
            placeholder="Click one in the picture, or choose",
        )
        top = st.slider("Candidate regions of a word", 0, 10, 3, key="top", **IN_URL)
        if top and not parse.candidates:
            st.caption("This parse has no candidates.")
        nodes = _choice("Scene graph", list(_NODES), "nodes")
        if nodes == "around the word" and not word:
            st.caption("Choose the word above.")
        graph = _choice("Draw the graph", _GRAPHS, "graph")
        implies_spans = st.toggle("Brackets that the tree implies", key="implied", **IN_URL)
        judges_tuples = st.toggle("Judge nodes by their tuples", key="tuples", **IN_URL)
    view = replace(_NODES[nodes], order=AlignmentOrder(order), candidates=top, token=word)
    return replace(view, implies_spans=implies_spans, judges_tuples=judges_tuples), graph


def _choice(label: str, options: Sequence[str], key: str) -> str:
    return st.segmented_control(label, options, default=options[0], required=True, key=key, **IN_URL)


def show_graph_apart(parse: JointParse, pixels: DrawablePhoto | None, view: View, graph: str) -> None:
    """Show a parse's tree and photo, with its scene graph drawn apart from them."""
    widgets.linked_view(parse, None, replace(view, panels=[Panel.TREE]), key="tree", hint="")
    marks = marks_of(parse, view)
    if pixels is None:
        return _graph(marks, graph)
    if parse.sentences:  # A paragraph's graph needs the page's whole width.
        alone, photo = st.container(), st.container()
    else:
        photo, alone = st.columns([2, 3], vertical_alignment="center")
    with photo:
        widgets.picture(photo_alone(marks, pixels), 600, "photo", hint="")
    with alone:
        _graph(marks, graph)


def _graph(marks: Marks, graph: str) -> None:
    is_large = bool(marks.parse.sentences)
    if not marks.parse.scene_graph:
        st.info("This parse has no scene graph.")
    elif graph == "Graphviz":
        st.graphviz_chart(graph_dot(marks), width="stretch", height="content" if is_large else 360)
    else:
        st.iframe(graph_page(marks), height=640 if is_large else 360, alt="The scene graph, with nodes to drag")


def reasons(mistakes: Sequence[Mistake], is_agreement: bool) -> int:
    """Show the reasons for the first few mistakes. Returns their height in pixels."""
    st.container(key="reasons").markdown(_listed(_lines(mistakes[:_MOST_REASONS], is_agreement)))  # Hidden if empty.
    return height_of_reasons(mistakes)


def height_of_reasons(mistakes: Sequence[Mistake]) -> int:
    """The height in pixels of what `reasons` shows."""
    return sum(_LINE * (1 + len(one.reason) // 130) for one in mistakes[:_MOST_REASONS]) + 16 * bool(mistakes)


def notes(sentence: RunSentence, asked: Sequence[Mistake], with_gold: bool) -> dict[str, Lines]:
    """The texts around a sentence's picture: the first `asked` reasons, remarks, and the others under their heading."""
    others = [one for one in sentence.mistakes if one not in asked[:_MOST_REASONS]]
    kind = worded("Other errors" if asked else "Errors", sentence.is_agreement)
    about = [f"Id: {sentence.parse.id}."] * (sentence.parse.id is not None) + what_is_missing(sentence, with_gold)
    return {
        "reasons": _lines(asked[:_MOST_REASONS], sentence.is_agreement),
        "remarks": [("", " ".join(about))],
        "heading": [("", f"{kind} in this sentence: {len(others)}")] if others else [],
        "others": _lines(others, sentence.is_agreement),
    }


def other_reasons(texts: Mapping[str, Lines]) -> None:
    """Show in an expander the mistakes of `notes` that `reasons` left out."""
    for _, heading in texts["heading"]:
        st.container(key="others").expander(heading).markdown(_listed(texts["others"]))


def _lines(mistakes: Sequence[Mistake], is_agreement: bool) -> Lines:
    return [(f"{worded(one.kind, is_agreement).capitalize()}.", one.reason) for one in mistakes]


def _listed(lines: Lines) -> str:
    return "  \n".join(f"**{kind}** {plain(reason)}" for kind, reason in lines)


def what_is_missing(sentence: RunSentence, with_gold: bool) -> list[str]:
    """Remarks on what the sentence lacks, such as a photo, a tree or gold."""
    parse = sentence.parse
    assert isinstance(parse, JointParse)
    lacks = {
        "It has no photo.": not sentence.image,
        "The run grounds none of its words.": not parse.has_boxes,
        "The run has no tree for it.": not parse.has_tree and parse.brackets is None,
        "The gold does not have it.": with_gold and sentence.gold is None,
        "The gold finds no error in it.": sentence.gold is not None and not sentence.mistakes,
    }
    return [worded(text, sentence.is_agreement) for text, holds in lacks.items() if holds]


def links(bar: DeltaGenerator, sentence: RunSentence, has_photo: bool) -> None:
    """Show buttons that lead to this sentence on the Posteriors and Parse pages."""
    parse = sentence.parse
    assert isinstance(parse, JointParse)
    bar.button(
        "Posteriors",
        on_click=navigation.go_to,
        args=("posteriors",),
        kwargs={"own_caption": "", "verdicts": sentence.gold is not None and not sentence.is_agreement},
        type="tertiary",
        icon=":material/grid_on:",
    )
    borrowed = (sentence.image if has_photo else None, " ".join(parse.tokens), parse.as_pair())
    bar.button(
        "What if",
        on_click=navigation.go_to,
        args=("parse",),
        kwargs={"borrowed": borrowed, "what_if": True},
        type="tertiary",
        icon=":material/alt_route:",
    )
