"""Parse: the shipped model on a photo and a caption of your own."""

import streamlit as st

from vlparse_app import loaders, widgets
from vlparse_app.download import ensure_downloaded
from vlparse_core.errors import located
from vlparse_core.formats.jsonl import to_line
from vlparse_core.formats.photo import SAMPLE, PhotoSource, read_photo

samples = loaders.sample_captions()
upload = widgets.pick_upload()
sample = st.sidebar.selectbox(
    "Or a sample",
    samples,
    format_func=lambda name: name.removeprefix(SAMPLE),
    key="sample",
    disabled=upload is not None,
    persist_state="session",
)
photo: PhotoSource = upload.getvalue() if upload else sample
caption = st.text_input(
    "Caption",
    "" if upload else samples[sample][0],
    key="caption of upload" if upload else f"caption of {sample}",
    placeholder="Describe the photo, then press Enter",
    label_visibility="collapsed",
    icon=":material/edit:",
    persist_state="session",
)

if not caption.strip():
    with located(upload.name if upload else sample):
        pixels = read_photo(photo)
    st.info("The caption is empty. Describe the photo in the box above, then press Enter.")
    st.image(pixels, width=round(min(600, 450 * pixels.shape[1] / pixels.shape[0])) or 1)
    st.stop()

parser = loaders.parser()
if extractor := parser.sight.extractor:
    ensure_downloaded(extractor.record.model)
with st.spinner("Looking at the photo…"):
    parse = parser.parse(photo, caption)
widgets.linked_view(parse, photo)
st.sidebar.download_button("Save as SVG", parse.svg, "parse.svg", "image/svg+xml", on_click="ignore", width="stretch")
st.sidebar.download_button("Save as JSON", to_line(parse) + "\n", "parse.jsonl", on_click="ignore", width="stretch")
