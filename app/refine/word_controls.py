"""The sidebar's controls for the selected word. Each shows the draft's value, and a change to it is an edit."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from vlparse_app.refine.edit_state import Sheet
from vlparse_app.shell.widgets import plain
from vlparse_core.annotation.refinement import edits
from vlparse_core.annotation.refinement.drafts import box_of, is_repeated, nodes_with, tokens_of, word_name
from vlparse_core.structure import ROOT, Box, JointParse, NodeType

_NONE = "none"


def word_controls(sheet: Sheet, start: JointParse) -> Sequence[Box]:
    """`start` is the sample as it came, with its rules and the boxes on offer. Returns those to pick from, if asked."""
    draft, token = sheet.draft, sheet.selected
    if token is None:
        st.caption("Click a word, a box or a node in the picture to change it.")
        return ()
    name = partial(_name, draft)
    st.markdown(f"**{plain(word_name(draft, token))}**")
    if start.rewriting:
        rewrite = start.rewriting[token - 1]
        shared = "" if rewrite.parent == token else f", and goes with {word_name(draft, rewrite.parent)}"
        st.caption(plain(f"First typed by the rule “{rewrite.rule}”{shared}"))

    kind = draft.alignment(token).type
    retyped = _bound(sheet, "type", kind or _NONE, lambda d, t, new: edits.retype(d, t, None if new == _NONE else new))
    st.pills("Type", [*NodeType, _NONE], required=True, label_visibility="collapsed", **retyped)

    heads = [ROOT, *(other for other in tokens_of(draft) if other != token or draft.heads[token - 1] == token)]
    attached = _bound(sheet, "head", draft.heads[token - 1], edits.attach)
    st.selectbox("Head", heads, None, name, placeholder="not given", **attached)
    whole = next((node.head for node in nodes_with(draft, token) if node.head != token), None)
    joined = _bound(
        sheet, "part", whole, lambda d, t, head: edits.join(d, t, head) if head else edits.retype(d, t, kind)
    )
    about = "Several words can make one node: “tennis” is part of “racket”, and “next” of “to”."
    st.selectbox("Part of", edits.joinable(draft, token), None, name, placeholder="no other", help=about, **joined)

    objects = [node.head for node in draft.scene_graph if node.type == NodeType.OBJECT]
    if kind == NodeType.OBJECT:
        return _box_controls(sheet, start, whole or token)
    if kind == NodeType.ATTRIBUTE:
        owners = [owner for (owner,) in edits.links_of(draft, whole or token)]
        relinked = _bound(sheet, "of", owners, lambda d, t, new: edits.set_links(d, whole or t, zip(new)))
        st.multiselect("Describes", objects, format_func=name, placeholder="Choose its object", **relinked)
    elif kind == NodeType.RELATIONSHIP:
        _relationship_controls(sheet, whole or token, objects)
    return ()


def _box_controls(sheet: Sheet, start: JointParse, head: int) -> Sequence[Box]:
    box = box_of(sheet.draft, head)
    if candidates := edits.candidate_boxes(start, head):
        st.pills(
            "Candidate boxes, best first",
            range(len(candidates)),
            format_func=lambda rank: str(rank + 1),
            **_bound(
                sheet,
                "candidate",
                candidates.index(box) if box in candidates else None,
                lambda draft, token, rank: edits.set_box(draft, token, box if rank is None else candidates[rank]),
            ),
        )
    row = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute")
    picks = start.proposals and row.toggle(f"Proposals ({len(start.proposals)})", key=f"picks {sheet.key} {head} {box}")
    row.button("Remove box", on_click=sheet.edit, args=(edits.set_box, head, None), disabled=not box, type="tertiary")
    return start.proposals if start.proposals and picks else ()


def _relationship_controls(sheet: Sheet, head: int, objects: Sequence[int]) -> None:
    """A row for each relationship that the word heads, and an empty one that adds another."""
    links = edits.links_of(sheet.draft, head)

    def relink(row: int, keys: Sequence[str]) -> None:
        if None not in (link := tuple(st.session_state[key] for key in keys)):
            sheet.edit(edits.set_links, head, [*links[:row], link, *links[row + 1 :]])

    st.caption("Subject → object")
    for row, link in enumerate([*links, None]):
        *columns, last = st.columns([5, 5, 1], gap="xxsmall", vertical_alignment="center")
        keys = [f"{role} {sheet.key} {head} {row} {links}" for role in ("Subject", "Object")]
        for side, (role, column) in enumerate(zip(("Subject", "Object"), columns, strict=True)):
            if link:
                st.session_state[keys[side]] = link[side]
            column.selectbox(
                role if link else f"New {role.lower()}",
                objects,
                0 if link else None,
                partial(_name, sheet.draft),
                keys[side],
                on_change=relink,
                args=(row, keys),
                placeholder=role.lower(),
                label_visibility="collapsed",
            )
        if link:
            drop = partial(sheet.edit, edits.drop_link, head, link)
            last.button("✕", f"drop {row}", "Drop this relationship", drop, type="tertiary")


def _bound(sheet: Sheet, control: str, value: object, edit: Callable[[JointParse, int, Any], JointParse]) -> Any:
    """A widget's arguments that make it show `value`, and hand its changes to `edit` with the selected word."""
    token = sheet.selected
    key = f"{control} {sheet.key} {token}"
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: sheet.edit(edit, token, st.session_state[key])}


def _name(draft: JointParse, token: int) -> str:
    """Short, for a narrow sidebar. Two entries of a list must never read alike."""
    if token == ROOT:
        return "the root"
    word = draft.tokens[token - 1]
    return f"{word} ({token})" if is_repeated(draft, token) else word
