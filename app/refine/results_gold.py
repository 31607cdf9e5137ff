"""The one click on Results that makes a refinement the gold of its run or its dataset."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from vlparse_app.shell import giving_gold, loaders
from vlparse_core import VlparseError
from vlparse_core.annotation.giving_gold import give_gold
from vlparse_core.annotation.gold_sources import refined_gold
from vlparse_core.annotation.refinement.origin import origin_dataset, origin_run
from vlparse_core.store.refinement import Refinement
from vlparse_core.store.run import is_built_in


def offer(refinement: Refinement, needed: int | None, is_ready: bool) -> None:
    """Show a run and a dataset to choose, each with its button. `needed` replaces the number of annotators."""
    runs, datasets = loaders.readable_runs(), giving_gold.datasets()
    st.subheader("Score against this gold", anchor=False)
    st.caption("A sample's tree, graph and boxes take the place of its sentence's gold ones, even if it has no boxes.")
    left, right = (column.container(gap="xsmall") for column in st.columns(2, border=True))
    run = _pick(left, "Run", list(runs), origin_run(refinement, runs), refinement)
    dataset = _pick(right, "Dataset", list(datasets), origin_dataset(refinement, datasets), refinement)

    def to_run(before: str = "") -> None:
        giving_gold.give_to_run(str(run), refined_gold(refinement, needed), before=before)

    def to_dataset() -> str | None:
        said = giving_gold.described(give_gold(datasets[str(dataset)], refined_gold(refinement, needed)))
        if not run:
            return f"{said} To score on it, predict a run of this dataset on Runs."
        try:
            to_run(f"{said}\n\n")
        except VlparseError as error:
            return f"{said} The run did not take it. {error}"
        return None

    label, can = "Make it the run's gold", is_ready and run
    giving_gold.action_button(left, label, "gold of run", to_run, disabled=not can, type="primary")
    is_copied = run and is_built_in(runs[run].folder)
    left.caption("It is built in, so a copy takes the gold." if is_copied else "Any gold that this replaces is kept.")
    label, can = "Make it the dataset's gold", is_ready and dataset
    giving_gold.action_button(right, label, "gold of dataset", to_dataset, disabled=not can)
    right.caption("Its later runs are scored on it" + (", and so is the run that is chosen here." if run else "."))


def _pick(
    place: DeltaGenerator, label: str, names: list[str], likely: str | None, refinement: Refinement
) -> str | None:
    """One of the names, or None. It is `likely` until the user chooses."""
    key = f"{label} for the gold of {refinement.folder} {likely}"
    st.session_state.setdefault(key, likely)
    return place.selectbox(
        label, names, None, key=key, placeholder=f"Choose a {label.lower()}" if names else "None yet"
    )
