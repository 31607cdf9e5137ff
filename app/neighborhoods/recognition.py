"""Views of recognition: the verdicts on a typed sentence, and sweeps."""

from collections import Counter
from typing import TYPE_CHECKING

import streamlit as st

from vlparse_app.neighborhoods.grammars import OpenNeighborhood, show_phrase_html
from vlparse_app.shell import exports, loaders, settings, widgets
from vlparse_app.shell.plots import show_plot
from vlparse_core.analysis.plots.curves import sweep_plots
from vlparse_core.neighborhoods.derivations import explain_sentence
from vlparse_core.neighborhoods.descriptions import as_sentence, read_description, words_of
from vlparse_core.neighborhoods.sweep import SWEEP
from vlparse_core.render.grammar import derivation_dot, struck_html
from vlparse_core.shipped import ASSETS
from vlparse_core.structure.grammar import Words

if TYPE_CHECKING:
    from vlparse_core.neighborhoods.recogniser import Recogniser

_SUFFIX = ".sweep.json"


def show_verdicts(opened: OpenNeighborhood) -> None:
    """Show whether this grammar and the default recogniser accept a typed sentence, and why."""
    descriptions = opened.neighborhood.descriptions
    initial_text = "".join(as_sentence(words) for words, _ in Counter(descriptions).most_common(1))
    typed = st.text_input(
        "Sentence",
        initial_text,
        key=f"query from {initial_text}",
        placeholder="Type a sentence, then press Enter",
        label_visibility="collapsed",
        icon=":material/edit:",
        persist_state="session",
    )
    if not typed.strip():
        return
    words = words_of(read_description(typed))
    own, default = st.columns([3, 2], gap="medium")
    with own:
        verdict = explain_sentence(opened.parser, words)
        _headline("This grammar", verdict.derivation is not None)
        st.markdown(widgets.plain(verdict.reason))
        if verdict.derivation:
            st.graphviz_chart(derivation_dot(verdict.derivation, opened.colours), width="content")
        else:
            show_phrase_html(f"<p>{struck_html(words, verdict.misfits)}</p>")
    with default, st.spinner("Asking the default recogniser. Its first new word loads an encoder…"):
        recogniser = loaders.computed(_recogniser, descriptions)
        evidence = recogniser.evidence(words)
        _headline("The default recogniser", evidence.score >= 0.5)
        st.markdown(
            f"Its score is {evidence.score:.3f}, and it accepts from 0.5. "
            "It has the same descriptions, but no S, k or t."
        )
        for rows in filter(None, (evidence.tests, evidence.relations)):
            st.table([{name: widgets.plain(cell) for name, cell in row.items()} for row in rows], border="horizontal")
        factors = [
            {
                "Word": widgets.plain(word),
                "Times as likely here as anywhere": f"{factor:,.0f}" if factor >= 10 else f"{factor:.2g}",
            }
            for word, factor in dict(recogniser.word_factors(words)).items()
        ]
        st.table(factors, border="horizontal")


def show_sweeps() -> None:
    """Show the plots and the table of the sweep that is chosen in the sidebar."""
    folders = settings.runs_folder(), ASSETS / "sweeps"
    files = [path for folder in folders for path in sorted(folder.glob(f"*{_SUFFIX}"))]
    sweep = SWEEP.read(st.sidebar.selectbox("Sweep", files, format_func=lambda path: path.name.removesuffix(_SUFFIX)))
    if not settings.is_demo():
        st.sidebar.caption("For one of your own:")
        command = f"vlparse neighborhood sweep descriptions.tsv --output {settings.runs_folder() / f'mine{_SUFFIX}'}"
        st.sidebar.code(command, "bash", wrap_lines=True)
    widgets.remarks([sweep.summary])
    plots = sweep_plots(sweep)
    for pair in (plots[:2], plots[2:]):
        for column, plot in zip(st.columns(2, gap="medium"), pair, strict=True):
            with column:
                show_plot(plot)
    exports.text_table("Every setting", sweep.table())


def _headline(who: str, is_accepted: bool) -> None:
    st.markdown(f"**{who}** " + (":green-badge[✓ accepts]" if is_accepted else ":red-badge[✗ rejects]"))


def _recogniser(descriptions: tuple[Words, ...]) -> "Recogniser":
    from vlparse_core.neighborhoods.recogniser import Recogniser, shipped_background

    return Recogniser(shipped_background(), descriptions)
