"""Posteriors: one sentence's distributions over trees and regions, and the grammar that a checkpoint has learned."""

from dataclasses import replace

import numpy as np
import streamlit as st

from vlparse_app.posteriors import views
from vlparse_app.shell import loaders, viewing, widgets
from vlparse_app.shell.faults import show_fault
from vlparse_app.shell.outside_models import own_model
from vlparse_core.structure import Failure


def leave_parse() -> None:
    st.session_state.own_caption = ""


name, run = widgets.pick_run()
stored, state = run.stored, st.session_state
own = own_model(stored) or loaders.own_checkpoint(stored)
choices = {"the run's own": own} if own else {}
choices |= loaders.models()
if "own_photo" in state and state.get("own_run") not in (None, name):  # Choosing a run leaves what came from Parse.
    leave_parse()
state.own_run, is_from_parse = name, "own_photo" in state and state.get("own_caption") != ""
key = "checkpoint from Parse" if is_from_parse else f"checkpoint of {name}"
if (asked := state.pop("own_checkpoint", None)) in choices:
    state[key] = asked
chosen = st.sidebar.selectbox("Checkpoint", choices, key=key, persist_state="session")
if own is None and "code" in stored.checkpoint:
    absent = f"{stored.checkpoint.get('name')} made this run, and is only used if the app is started with --model."
    st.sidebar.caption(widgets.plain(f"{absent} What the run does not store comes from this checkpoint."))
elif own is None:
    st.sidebar.caption(
        "The checkpoint that made this run is not here. What the run does not store comes from this one."
    )
bar = widgets.toolbar()
show = widgets.pick_view(bar, ("Arcs", "Spans", "Trees", "Regions", "Grammar"), "show")
if show == "Grammar":
    views.grammar(choices[chosen], name, run)
    st.stop()

typed = st.sidebar.text_input("Or a caption of your own", key="own_caption", persist_state="session").strip()
if not typed:
    state.pop("own_photo", None)
if "own_photo" in state:  # It came from Parse.
    bar.caption("This pair comes from Parse, and not from the run.", width="stretch")
    bar.button("Show the run", on_click=leave_parse, help="Parse keeps your photo and caption.")
    pair = views.PairToParse(choices[chosen], state.own_photo, widgets.photo_pixels(state.own_photo), typed)
    if (own_words := state.get("own_words")) and own_words[0].split() == typed.split():
        pair = replace(pair, caption=own_words[1].tokens, sentences=own_words[1].sentences)
else:
    if not len(stored):
        st.info("This run has no sentences.")
        st.stop()
    number = widgets.step_through(bar, np.arange(len(stored)), len(stored), widgets.is_new_listing("run", name))
    bar.caption(f"of {len(stored):,}", width="stretch")
    sentence = loaders.sentence(run, number, show in ("Arcs", "Trees") and viewing.wants_gold(bar, run, "verdicts"))
    parse = sentence.parse
    if isinstance(parse, Failure):
        show_fault(f"This input was not parsed. {parse.error}", st.warning)
        st.stop()
    pair = views.PairToParse(
        choices[chosen],
        sentence.image,
        widgets.photo_pixels(sentence.image),
        typed or parse.tokens,
        None if typed else parse,
        None if typed else sentence.gold,
        None if typed else views.tags_of(run, parse),
        parse.proposals if stored.prediction.get("given_boxes") else None,
        stored.prediction.get("features"),
        None if typed else parse.sentences,
    )

pair = views.pick_sentence(pair)
if show == "Arcs":
    views.arcs(pair, is_stored=chosen == next(iter(choices)))
else:
    {"Spans": views.spans, "Trees": views.trees, "Regions": views.regions}[show](pair)
