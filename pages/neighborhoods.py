"""Neighborhoods: the grammar of what can be said about one photo or video."""

import streamlit as st

from vlparse_app.neighborhoods import grammars, recognition
from vlparse_app.neighborhoods.sidebar import pick_neighborhood
from vlparse_app.shell import exports, widgets
from vlparse_core.formats.pcfg import to_pcfg
from vlparse_core.render.grammar import hypergraph_dot
from vlparse_core.store.grammar import to_json

views = {
    "Phrases": grammars.show_phrases,
    "Hypergraph": grammars.show_hypergraph,
    "Yields": grammars.show_yields,
    "Verdict": recognition.show_verdicts,
    "Regions": grammars.show_regions,
}
bar = widgets.toolbar()
view = widgets.pick_view(bar, [*views, "Sweep"], "look")
if view == "Sweep":
    recognition.show_sweeps()
    st.stop()

opened = grammars.OpenNeighborhood.of(*pick_neighborhood())
neighborhood = opened.neighborhood
bar.caption(neighborhood.summary, width="stretch")
with bar.popover("Export"):
    exports.save("Save the grammar as JSON", lambda: to_json(neighborhood), "grammar.json")
    exports.save("Save as a PCFG for NLTK", lambda: to_pcfg(neighborhood.grammar), "grammar.pcfg")
    exports.save(
        "Save the hypergraph as DOT", lambda: hypergraph_dot(neighborhood.grammar, opened.colours), "grammar.dot"
    )
views[view](opened)
