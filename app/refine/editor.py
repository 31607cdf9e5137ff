"""Editing the open sample: the linked view that takes clicks and drags, and the sidebar's controls for a word.

Each control shows the parse's value, and a change to it is an edit.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from vlparse_app.refine import edit_state
from vlparse_app.refine.edit_state import EditState
from vlparse_app.shell import widgets
from vlparse_app.shell.widgets import plain
from vlparse_core.annotation.refinement import edits
from vlparse_core.annotation.refinement.editable import (
    arguments_of,
    box_of,
    headed_by,
    is_repeated,
    nodes_with,
    sentence_of,
    word_name,
)
from vlparse_core.structure import ROOT, Box, JointParse, NodeType

_ATTACH_HINT = "Drag a word onto its head to re-attach it."


def editor(
    state: EditState, proposals: Sequence[Box], flagged: Iterable[int], answers: Mapping[str, JointParse], above: int
) -> None:
    """Show the open sample for editing, with the `flagged` tokens marked.

    `proposals` are boxes to pick from. The selected word's box in each of the `answers` is drawn beside its own.
    `above` is the height, in pixels, of the notices above the picture.
    """
    parse, token = state.parse, state.selected
    pixels = widgets.photo_pixels(parse.image)
    draws = pixels is not None and token is not None and parse.alignment(token).type in (NodeType.OBJECT, None)
    box, proposals = box_of(parse, token), list(proposals)
    others = {name: box_of(answer, token) for name, answer in answers.items()}
    settings = {
        "content_key": state.key,
        "selected": token,
        "flagged": list(flagged),
        "above": above,
        "draws": draws,
        "box": box,
        "offers": proposals,
        "rivals": [{"name": name, "box": other} for name, other in others.items() if other],
        "hint": _hint(draws, box, proposals),
        "unsaved": edit_state.is_any_unsaved(),
    }
    widgets.editable_view(parse, pixels, None, "editor", partial(_apply, state), **settings)


def _hint(draws: bool, box: Box | None, proposals: Sequence[Box]) -> str:
    if not draws:
        return f"Click a word to select it. {_ATTACH_HINT}"
    if proposals:
        return "Point at the middle of the object, and click the box that lights up."
    if box:
        return "Drag the box or its grips. To draw it afresh, drag from outside it, or hold Shift."
    return f"Drag on the photo to draw this word's box. {_ATTACH_HINT}"


def _apply(state: EditState, change: Mapping[str, Any]) -> None:
    state.selected = change["token"]
    if "head" in change:
        state.edit(edits.attach, change["token"], change["head"])
    elif "box" in change:
        state.edit(edits.set_box, change["token"], Box(*map(float, change["box"])))


_NO_TYPE = "none"


def word_controls(state: EditState, start: JointParse) -> Sequence[Box]:
    """Show the selected word's controls, and return the proposals to pick a box from, if those are asked for.

    `start` is the sample as it came, with its rules and its proposals.
    """
    parse, token = state.parse, state.selected
    if token is None:
        st.caption("Click a word, a box or a node in the picture to change it.")
        return ()
    name = partial(_short_name, parse)
    st.markdown(f"**{plain(word_name(parse, token))}**")
    if start.rewriting:
        rewrite = start.rewriting[token - 1]
        shared = "" if rewrite.parent == token else f", and goes with {word_name(parse, rewrite.parent)}"
        st.caption(plain(f"First typed by the rule “{rewrite.rule}”{shared}"))

    kind = parse.alignment(token).type
    retyped = _bound(state, "type", kind or _NO_TYPE, _retype)
    st.pills("Type", [*NodeType, _NO_TYPE], required=True, label_visibility="collapsed", **retyped)

    heads = [ROOT, *(other for other in sentence_of(parse, token) if other != token or parse.heads[token - 1] == token)]
    attached = _bound(state, "head", parse.heads[token - 1], edits.attach)
    st.selectbox("Head", heads, None, name, placeholder="not given", **attached)
    tagged = _bound(state, "tag", parse.tag(token), edits.set_tag)
    st.selectbox("Tag", edits.tag_choices(start, parse), None, placeholder="none", accept_new_options=True, **tagged)
    node_head = next((node.head for node in nodes_with(parse, token) if node.head != token), None)
    joined = _bound(
        state, "part", node_head, lambda p, t, head: edits.join(p, t, head) if head else edits.retype(p, t, kind)
    )
    about = "Several words can make one node: “tennis” is part of “racket”, “next” of “to”, and “it” of its noun."
    st.selectbox("Part of", edits.joinable(parse, token), None, name, placeholder="no other", help=about, **joined)

    objects = [node.head for node in parse.scene_graph if node.type == NodeType.OBJECT]
    if kind == NodeType.OBJECT:
        return _box_controls(state, start, node_head or token)
    if kind == NodeType.ATTRIBUTE:
        owners = [owner for (owner,) in edits.links_of(parse, node_head or token)]
        relinked = _bound(state, "of", owners, lambda p, t, new: edits.set_links(p, node_head or t, zip(new)))
        st.multiselect("Describes", objects, format_func=name, placeholder="Choose its object", **relinked)
    elif kind == NodeType.RELATIONSHIP:
        _relationship_controls(state, node_head or token, objects)
    _negation_controls(state, node_head or token)
    return ()


def _negation_controls(state: EditState, head: int) -> None:
    """Show a checkbox for each attribute or relationship that the word heads, which says that the caption denies it."""
    nodes = {arguments_of(node): node for node in headed_by(state.parse, head) if node.arguments}
    for link, node in nodes.items():
        which = " → ".join(_short_name(state.parse, end) for end in link)
        label = f"Negated: {plain(which)}" if len(nodes) > 1 else "Negated"
        change = partial(_set_negated, head, link)
        about = "The caption denies it: “not red”, “with no hat”."
        st.checkbox(label, help=about, **_bound(state, f"negated {link}", node.negated, change))


def _set_negated(head: int, link: tuple[int, ...], parse: JointParse, _: int, negated: bool) -> JointParse:
    return edits.set_negated(parse, head, link, negated)


def _box_controls(state: EditState, start: JointParse, head: int) -> Sequence[Box]:
    """Show the controls for the box of the object that `head` heads, and return the proposals if they are asked for."""
    box = box_of(state.parse, head)
    if candidates := edits.candidate_boxes(start, head):

        def choose(parse: JointParse, token: int, index: int | None) -> JointParse:
            return edits.set_box(parse, token, box if index is None else candidates[index])

        chosen = _bound(state, "candidate", candidates.index(box) if box in candidates else None, choose)
        st.pills("Candidate boxes, best first", range(len(candidates)), format_func=lambda at: str(at + 1), **chosen)
    row = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute")
    picks = start.proposals and row.toggle(f"Proposals ({len(start.proposals)})", key=f"picks {state.key} {head} {box}")
    row.button("Remove box", on_click=state.edit, args=(edits.set_box, head, None), disabled=not box, type="tertiary")
    return start.proposals if start.proposals and picks else ()


def _relationship_controls(state: EditState, head: int, objects: Sequence[int]) -> None:
    """Show a row for each relationship that the word heads, and an empty one that adds another."""
    links = edits.links_of(state.parse, head)

    def relink(row: int, keys: Sequence[str]) -> None:
        if None not in (link := tuple(st.session_state[key] for key in keys)):
            state.edit(edits.set_links, head, [*links[:row], link, *links[row + 1 :]])

    st.caption("Subject → object")
    for row, link in enumerate([*links, None]):
        *columns, last = st.columns([5, 5, 1], gap="xxsmall", vertical_alignment="center")
        keys = [f"{role} {state.key} {head} {row} {links}" for role in ("Subject", "Object")]
        for side, (role, column) in enumerate(zip(("Subject", "Object"), columns, strict=True)):
            if link:
                st.session_state[keys[side]] = link[side]
            column.selectbox(
                role if link else f"New {role.lower()}",
                objects,
                0 if link else None,
                partial(_short_name, state.parse),
                keys[side],
                on_change=relink,
                args=(row, keys),
                placeholder=role.lower(),
                label_visibility="collapsed",
            )
        if link:
            drop = partial(state.edit, edits.drop_link, head, link)
            last.button("✕", f"drop {row}", "Drop this relationship", drop, type="tertiary")


def _bound(state: EditState, control: str, value: object, edit: Callable[[JointParse, int, Any], JointParse]) -> Any:
    """A widget's arguments that make it show `value`, and hand its changes to `edit` with the selected word."""
    token = state.selected
    key = f"{control} {state.key} {token}"
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: state.edit(edit, token, st.session_state[key])}


def _retype(parse: JointParse, token: int, choice: Any) -> JointParse:
    return edits.retype(parse, token, None if choice == _NO_TYPE else choice)


def _short_name(parse: JointParse, token: int) -> str:
    """The word as a list in the narrow sidebar shows it, with its number if two entries would read alike."""
    if token == ROOT:
        return "the root"
    word = parse.tokens[token - 1]
    return f"{word} ({token})" if is_repeated(parse, token) else word
