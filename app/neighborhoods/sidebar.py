"""The sidebar of the Neighborhoods page: whose descriptions, and how their grammar is induced."""

from collections import defaultdict
from pathlib import Path

import streamlit as st

from vlparse_app.neighborhoods.grammars import stop_if_unwanted
from vlparse_app.shell import loaders, settings, widgets
from vlparse_app.shell.navigation import IN_URL
from vlparse_core.errors import located
from vlparse_core.formats.photo import SAMPLE
from vlparse_core.neighborhoods.descriptions import groundings_in_text
from vlparse_core.neighborhoods.induction import check_description_count, induce
from vlparse_core.shipped import ASSETS
from vlparse_core.store.dataset import DATASET, Dataset
from vlparse_core.store.grammar import from_json
from vlparse_core.structure.grammar import (
    COMPLETE_EM,
    EARLY_EM,
    MAX_ITERATIONS,
    MAX_PARSES,
    MAX_ROUNDS,
    Induction,
    Neighborhood,
)

_NO_PHOTO, _SAMPLES = "no photo", loaders.BUILT_IN
_K_CHOICES = (0, 1, 2, 4, 8, 16, 32)
_T_CHOICES = ("0", "3.1e-7", "4.5e-5", "0.001", "0.01", "0.05", "0.1", "0.2")  # The second and third are the paper's.


def pick_neighborhood() -> tuple[Neighborhood, str | None]:
    """The neighborhood of the sidebar's descriptions or of a saved grammar, and its photo if it has one.

    A saved grammar is kept in the session's state, since a visit to another page empties its widget.
    """
    state = st.session_state
    if "opened grammar" in state:
        name, content = state["opened grammar"]
        st.sidebar.button(widgets.plain(f"Close {name}"), on_click=state.pop, args=("opened grammar",), width="stretch")
        with located(name):
            saved = loaders.computed(from_json, content)
        st.sidebar.caption(
            f"Induced with S = {saved.induction.rounds}, k = {saved.induction.k:g} and t = {saved.induction.t:g}."
        )
        return saved, None

    photo, initial_text = _pick_photo()
    help_text = "One a line, as sentences or as bracketed trees, or a pasted list. Ctrl+Enter applies them."
    text = st.sidebar.text_area(
        "Descriptions", initial_text, 260, key=f"descriptions of {photo}", help=help_text, persist_state="session"
    )
    choice, induction = st.sidebar.empty(), _pick_induction()
    if not text.strip():
        st.info("Type a few descriptions of one photo or video in the sidebar, one a line.")
        st.stop()
    problems: list[str] = []
    groundings = groundings_in_text(text, Path("Descriptions"), problems)
    name = choice.selectbox("Grounding", groundings) if len(groundings) > 1 else next(iter(groundings))
    sources = tuple(groundings[name])
    if problems:
        st.warning(widgets.plain(" ".join(["Left out.", *problems[:3], *["And more."] * (len(problems) > 3)])))
    check_description_count(len(sources))
    with st.spinner("Inducing the grammar…"):
        return loaders.computed(induce, sources, induction, stop_if_unwanted), photo


def _pick_photo() -> tuple[str | None, str]:
    """The chosen photo, if any, and the descriptions to begin with."""
    datasets = {folder.resolve().name: folder for folder in DATASET.find(settings.datasets_folder())}
    source = st.sidebar.selectbox("Photo from", [_NO_PHOTO, _SAMPLES, *datasets], key="photos", persist_state="session")
    if source == _NO_PHOTO:
        return None, (ASSETS / "descriptions.txt").read_text(encoding="utf-8")
    captions = loaders.sample_captions()
    if source != _SAMPLES:
        dataset = Dataset.open(datasets[source])
        split = st.sidebar.selectbox("Split", dataset.splits, key=f"split of {source}", persist_state="session")
        captions = loaders.computed(_captions, dataset, split, DATASET.manifest(dataset.folder).stat().st_mtime)
    if not captions:
        st.sidebar.caption("These captions have no photos.")
        return None, ""
    photo = st.sidebar.selectbox(
        "Photo",
        captions,
        format_func=lambda one: Path(one.removeprefix(SAMPLE)).name,
        key=f"photo of {source}",
        persist_state="session",
    )
    return photo, "\n".join(captions[photo])


def _captions(dataset: Dataset, split: str, written: float) -> dict[str, list[str]]:
    """The captions of each photo. `written` is there to renew the cached result when the dataset changes."""
    captions = defaultdict(list)
    for pair in dataset.pairs(split):
        if pair.image:
            captions[pair.image].append(" ".join(pair.tokens or ()))
    return dict(captions)


def _pick_induction() -> Induction:
    bar, defaults = st.sidebar, Induction()
    rounds = bar.slider("S, rounds of split and merge", 0, MAX_ROUNDS, defaults.rounds, key="rounds", **IN_URL)
    help_text = "A word counted fewer than k times under a tag gives half its mass to other words of its class."
    k = bar.select_slider("k, smoothing", _K_CHOICES, defaults.k, key="k", help=help_text, **IN_URL)
    t = bar.select_slider("t, pruning", _T_CHOICES, key="t", help="Rules of a lower probability are dropped.", **IN_URL)
    more = bar.expander("More")
    seed = more.number_input("Seed", 0, 10**6, key="grammar seed", persist_state="session")
    n_best = more.slider("Parses of each description", 1, MAX_PARSES, key="n best", persist_state="session")
    across = more.toggle("Merge across categories", key="across", persist_state="session")
    help_text = (
        f"With {COMPLETE_EM} the symbols are sharp. With {EARLY_EM}, as in the sweeps, more new sentences parse."
    )
    iterations = more.number_input(
        "Iterations of EM", 1, MAX_ITERATIONS, COMPLETE_EM, key="iterations", help=help_text, persist_state="session"
    )

    def keep() -> None:
        if file := st.session_state["grammar file"]:
            st.session_state["opened grammar"] = file.name, file.getvalue()

    more.file_uploader("Open a saved grammar", "json", key="grammar file", on_change=keep)
    return Induction(rounds, k, float(t), seed, n_best, across, iterations)
