"""What an annotator reads first."""

import streamlit as st

from vlparse_app.shell import widgets
from vlparse_core.annotation.refinement.examples import worked_examples

_TASK = """
Each caption comes with a guess at its tree, its scene graph and the links between them. **Put right what is wrong,
then save.** Save a sample that is right, too. Nobody who corrects a sample sees another's answer to it.
"""
_TYPES = """
- An :blue[**object**] is a thing that the caption names. Leave it without a box if it cannot be seen.
- An :orange[**attribute**] says what one object is like or does: “red”, “two”, “smiling”.
- A :green[**relationship**] leads from a subject to another object: “holds”, “on”, “next to”.
- Tick **Negated** on an attribute or a relationship that the caption denies: “not red”, “with no hat”.
- Other words, such as “a”, “and” and “is”, have no type.
"""
_TREE = """
- Every word hangs from one **head**, and one word of each sentence, usually its main verb, from the **root**.
- A verb heads its subject and object, a noun its modifiers, and a preposition its noun. Where the trees follow another
  convention throughout, keep to theirs.
- Each word has a part-of-speech **tag**. Words that are tagged as punctuation are not scored.
- The words of one node, such as “next to”, are **part of** its last word. A pronoun or a later mention is part of the
  object that it stands for.
"""


def instructions() -> None:
    """Show the task, the conventions and the worked examples."""
    st.markdown(_TASK)
    for column, text in zip(st.columns(2), (_TYPES, _TREE), strict=True):
        column.markdown(text)
    examples = {f"{number}\\. {one.title}": one for number, one in enumerate(worked_examples(), 1)}
    words, picture = st.columns([1, 3])
    example = examples[words.radio("**Worked examples**", examples)]
    words.markdown(example.text)
    shown = words.segmented_control(
        "Show", ("Before", "After"), default="Before", required=True, key=example.title, label_visibility="collapsed"
    )
    with picture:
        parse = example.before if shown == "Before" else example.after
        widgets.linked_view(parse, widgets.photo_pixels(parse.image))
