"""Parse: a model, or two, on photos and captions of your own, and what if things were otherwise."""

import warnings
from dataclasses import replace
from functools import partial

import streamlit as st

from vlparse_app.parse import captions as fields
from vlparse_app.parse import inputs, pairs_view, two_models, what_if
from vlparse_app.parse.scoring import Parses, is_outside
from vlparse_app.parse.wishes import WhatIf
from vlparse_app.shell import exports, loaders, navigation, reattachments, settings, widgets
from vlparse_app.shell.uploads import NamedPhoto
from vlparse_core.formats.jsonl import to_line
from vlparse_core.inference.outside.answers import GROUNDED, BorrowedParse
from vlparse_core.render.photo_panel import fitted_size, jpeg_url
from vlparse_core.render.view import View, ungrounded_below
from vlparse_core.structure import Box, Constraints, JointParse
from vlparse_core.syntax.language import LanguageWarning, is_foreign, language_warning

warnings.filterwarnings("ignore", category=LanguageWarning)  # The page shows it.
parses = Parses.begin()
photos, first = inputs.pick_photos()
bar = widgets.toolbar()
captions = fields.pick_captions(bar, st.empty(), first)
models = loaders.models()
names = list(dict.fromkeys([*settings.outside_models(), *models]))
checkpoint = st.sidebar.selectbox("Checkpoint", names, key="checkpoint", **navigation.IN_URL)
about = "A second model on the same photo and caption, with their differences highlighted."
rival = st.sidebar.selectbox(
    "Compare with", names, None, key="second model", placeholder="No other model", help=about, **navigation.IN_URL
)
about = (
    "A word whose alignment scores less than this is shown without a box. That score says how sure the choice among "
    "boxes is. Whether the thing is there at all is its support, and an object that is not there has no box anyway."
)
least = st.sidebar.slider("Ungrounded below", 0.0, 1.0, 0.0, 0.05, key="least", help=about, persist_state="session")


def parsed(photo: NamedPhoto, caption: str, model: str = checkpoint) -> JointParse:
    parser = parsers[model]
    words, sentences = inputs.words_of(caption)
    make = partial(parser.parse, photo.source, words, sentences=sentences, score=False)
    with st.spinner("Looking at the photo…"):
        parse = parses.get(parser, (photo, words, sentences), make)
    if not is_outside(parser) and is_foreign(parse.tokens, parser.config.language):
        foreign.add(caption)
        remark.warning(language_warning(parser.config.language, len(foreign), len(set(captions))))
    if isinstance(parse, BorrowedParse) and len(parsers) == 1:
        borrowed.caption(GROUNDED)
    return parse


def obeying(photo: NamedPhoto, constraints: Constraints) -> JointParse:
    if photo == given and not constraints:
        return before
    if photo.source is not None and not has_photos:
        loaders.parser(models[checkpoint])  # A photo has been swapped in, so the detector may have to be downloaded.
    make = partial(parser.what_if, photo.source, before.tokens, constraints, before.sentences, score=False)
    return parses.get(parser, (photo, before.tokens, before.sentences, constraints), make)


if not captions:
    parses.forget_others()
    if (pixels := photos[0].drawable()) is not None:
        st.info("The caption is empty. Describe the photo in the box above, then press Enter.")
        frame = Box(0, 0, *fitted_size(pixels, 600, 450))
        st.image(jpeg_url(pixels, frame), width=round(frame.width) or 1)
    if photos[0].source is not None and not isinstance(models[checkpoint], str):
        parses.look_ahead(loaders.parser(models[checkpoint], for_photos=False), photos[0].source)
    st.stop()

pairs = inputs.paired(photos, captions)
has_photos = any(photo.source is not None for photo in photos)
parsers = {name: loaders.parser(models[name], for_photos=has_photos) for name in (checkpoint, rival) if name}
parser = parsers[checkpoint]
if rival == checkpoint:
    st.sidebar.caption("That is the same model. Choose another to compare it with.")
remark, borrowed = st.empty(), st.empty()  # They hold their places, so that the picture beneath is not made anew.
foreign, chosen = set[str](), "1"
if len(pairs) > 1:
    numbers = ["All"] * (len(parsers) == 1) + [str(number) for number in range(1, len(pairs) + 1)]
    place = bar if fields.has_two() and len(pairs) == 2 else st.container()
    chosen = place.segmented_control(
        "Pair",
        numbers,
        default=numbers[0],
        required=True,
        key=f"pair among {numbers}",
        label_visibility="collapsed",
        persist_state="session",
    )
taller = 55 * (len(pairs) > 1) + (fields.BOX_HEIGHT - 40) * fields.is_paragraph(first)

if chosen == "All":
    shown = pairs_view.show(pairs, parsed, parses, least, taller)
    with bar.popover("Export"):
        exports.save("Save all as JSON", lambda: "".join(to_line(parse) + "\n" for parse in shown), "parses.jsonl")
        st.caption("For a picture, choose its number first.")
        parses.warn_if_unscored()
    parses.fill_in()
    st.stop()

given, caption = pairs[int(chosen) - 1]
photo = given
pixels, view = photo.drawable(), View(candidates=3)
if len(parsers) == 2:
    two_models.show(
        list(parsers), lambda name: ungrounded_below(parsed(photo, caption, name), least), pixels, bar, taller
    )
    parses.fill_in()
    st.stop()

parse = before = parsed(photo, caption)
taller += 72 * bool(foreign) + 38 * isinstance(parse, BorrowedParse)  # The warning, and whose the boxes are.
if bar.toggle("What if", key="what_if", persist_state="session"):
    steps = WhatIf.of(photo, caption, captions)
    with st.spinner("Decoding again…"):
        parse = steps.decode(obeying)
        boxes = steps.candidates(parse, obeying)
    if steps.photo != photo:
        photo, pixels = steps.photo, steps.photo.drawable()
    what_if.controls(steps, parse, list(dict.fromkeys([*photos, *inputs.samples()])), boxes)
    view = what_if.changes(steps, before, parse)
    taller += reattachments.explain(st.empty(), parse)
    awaiting = replace(view, awaits_score=parses.awaits_score(parse))
    what_if.picture(steps, parse := ungrounded_below(parse, least), pixels, awaiting, boxes, taller)
else:
    taller += reattachments.explain(st.empty(), parse)
    awaiting = replace(view, awaits_score=parses.awaits_score(parse))
    widgets.linked_view(parse := ungrounded_below(parse, least), pixels, awaiting, 170 + taller)
if parser.features.extractor is None:
    st.caption("This checkpoint sees no photos, so it grounds no word.")
elif photo.source is None:
    st.caption("There is no photo, or it has moved, so the words are parsed alone.")

own = {
    "own_caption": " ".join(caption.split()),
    "own_photo": photo.source,
    "own_checkpoint": checkpoint,
    "own_run": None,
    "own_words": (caption, parse.as_pair()),
}
bar.button(
    "Posteriors",
    on_click=navigation.go_to,
    args=("posteriors",),
    kwargs=own,
    help="Of this photo and caption, without any wishes.",
)
with bar.popover("Export"):
    exports.save_picture(exports.pick_format(), parse, pixels, view, "parse")
    exports.save("Save as JSON", lambda: to_line(parse) + "\n", "parse.jsonl")
    parses.warn_if_unscored()
parses.fill_in()
