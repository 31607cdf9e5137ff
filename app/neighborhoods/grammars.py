"""Views of one neighborhood's grammar: its phrases, its hypergraph, its yields and its regions."""

from itertools import cycle
from typing import NamedTuple

import pandas as pd
import streamlit as st

from vlparse_app.shell import exports, loaders, navigation, widgets
from vlparse_core.analysis.plots.plot import SYMBOL_COLOURS
from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.neighborhoods.derivations import phrases_by_symbol, regions_by_symbol, salient_symbols
from vlparse_core.neighborhoods.descriptions import as_sentence
from vlparse_core.neighborhoods.yields import MAX_YIELD_WORDS, allowed_words, best_yields, search_remark
from vlparse_core.progress import counted
from vlparse_core.render.grammar import (
    MIN_DRAWN,
    aligned_html,
    drawn_rules,
    hypergraph_dot,
    struck_html,
    symbol_html,
)
from vlparse_core.render.thumbnail import spotlight, with_boxes
from vlparse_core.structure.constituent import Constituent
from vlparse_core.structure.grammar import Grammar, Neighborhood

_MAX_GROUNDED_DESCRIPTIONS = 40  # Each takes a parse with the photo.
_ENOUGH_DESCRIPTIONS = 5  # As many as a photo of Flickr or COCO has.


class OpenNeighborhood(NamedTuple):
    """The neighborhood on the page, with each description's likeliest derivation, or None where pruning left none."""

    neighborhood: Neighborhood
    photo: str | None
    parser: ChartParser
    derivations: list[Constituent | None]

    @classmethod
    def of(cls, neighborhood: Neighborhood, photo: str | None) -> "OpenNeighborhood":
        parser, derivations = ChartParser(neighborhood.grammar), []
        for words in neighborhood.descriptions:
            stop_if_unwanted()
            derivations.append(parser.derivation(words, parser.leaves(words)))
        return cls(neighborhood, photo, parser, derivations)

    @property
    def found_derivations(self) -> list[Constituent]:
        return list(filter(None, self.derivations))

    @property
    def colours(self) -> dict[str, str]:
        """The colours of the most salient symbols, which all views share."""
        return dict(zip(salient_symbols(self.found_derivations), SYMBOL_COLOURS, strict=False))


def stop_if_unwanted() -> None:
    """End the script if its tab has closed or its input has changed. Streamlit does so when the state is read."""
    st.session_state.get("look")


def show_phrase_html(markup: str) -> None:
    st.html(f'<div class="aligned">{markup}</div>')


def show_phrases(opened: OpenNeighborhood) -> None:
    """Show the descriptions coloured by symbol, beside each symbol's phrases."""
    by_symbol, colours = phrases_by_symbol(opened.found_derivations), opened.colours
    order = [*salient_symbols(opened.found_derivations), *by_symbol]
    chosen = _pick_symbols("Symbols to colour", list(by_symbol), list(colours))
    unused = [colour for colour in SYMBOL_COLOURS if colour not in map(colours.get, chosen)]
    spare = cycle(unused + list(SYMBOL_COLOURS))
    colours = {name: colours.get(name) or next(spare) for name in chosen}
    left, right = st.columns([6, 5], gap="medium")
    with left:
        st.markdown("**The descriptions, aligned by their likeliest derivations**")
        pairs = zip(opened.neighborhood.descriptions, opened.derivations, strict=True)
        lines = (
            aligned_html(tree, colours) if tree else struck_html(words, range(len(words))) for words, tree in pairs
        )
        show_phrase_html("".join(f"<p>{line}</p>" for line in lines))
        if None in opened.derivations:
            st.caption("Pruning has put the struck descriptions out of the grammar. Lower t to bring them back.")
    with right:
        if (pixels := widgets.photo_pixels(opened.photo)) is not None:
            st.image(with_boxes(pixels, {}, 330, 200))
        st.markdown("**Each symbol's phrases**")
        with st.container(height=440 if opened.photo else 660, border=False):
            rows = (symbol_html(name, by_symbol[name], colours) for name in dict.fromkeys([*colours, *order]))
            show_phrase_html(f"<table>{''.join(rows)}</table>")


def show_hypergraph(opened: OpenNeighborhood) -> None:
    """Show the most used rules as a graph, and all of them as a table."""
    grammar, bar = opened.parser.grammar, widgets.toolbar("graph bar")
    tops = [symbol for symbol in range(len(grammar.names)) if not grammar.is_tag[symbol]]
    top = bar.selectbox("Beneath", tops, format_func=grammar.names.__getitem__, key=f"top {grammar.names}", width=200)
    most = bar.slider("Rules drawn", 5, 150, 25, 5, key="drawn rules", width=300, persist_state="session")
    st.graphviz_chart(hypergraph_dot(grammar, opened.colours, top, most), width="stretch", height=600)
    st.caption(
        f"The {counted(len(drawn_rules(grammar, top, most)[0]), 'most used rule')} beneath it, of a probability of "
        f"{MIN_DRAWN} or more. A number is a rule, with a solid arrow to its first child and a dashed one to its "
        "second."
    )
    exports.heading("All rules", lambda: _rule_table(grammar))
    figures = {name: st.column_config.NumberColumn(format="%.3g") for name in ("Probability", "Count")}
    st.dataframe(_rule_table(grammar), hide_index=True, column_config=figures)


def show_yields(opened: OpenNeighborhood) -> None:
    """Show the likeliest sentences, each with a button that takes it to the Parse page."""
    bar, neighborhood = st.container(horizontal=True, gap="medium"), opened.neighborhood
    k = bar.number_input("How many", 1, 100, 15, key="yields k", width=130, persist_state="session")
    limits = 1, MAX_YIELD_WORDS
    shortest, longest = bar.slider("Words", *limits, limits, key="lengths", width=240, persist_state="session")
    only = bar.text_input("Only these words", key="only", placeholder="Any", persist_state="session")
    without = bar.text_input("None of these words", key="without", persist_state="session")
    vocabulary = allowed_words(neighborhood.grammar, only, without)
    with st.spinner("Searching…"):
        found = best_yields(opened.parser, k, range(shortest, longest + 1), vocabulary, on_step=stop_if_unwanted)
    rows = [(round(p, 12), words in neighborhood.descriptions, as_sentence(words)) for words, p, _ in found]
    if rows:
        exports.heading("Likeliest sentences", lambda: pd.DataFrame(rows, columns=["Probability", "Seen", "Sentence"]))
    with st.container(key="yields"):
        for (_, is_seen, sentence), one in zip(rows, found, strict=True):
            row = st.container(horizontal=True, vertical_alignment="center", wrap=False)
            row.markdown(f"{one.probability:.3g}", width=70)
            row.markdown(":gray-badge[seen]" if is_seen else ":blue-badge[+ new]", width=60)
            row.markdown(widgets.plain(sentence), width="stretch")
            row.button(
                "Parse",
                key=f"parse {one.words}",
                on_click=navigation.go_to,
                args=("parse",),
                kwargs={"borrowed": (opened.photo, sentence)},
                type="tertiary",
                icon=":material/arrow_forward:",
            )
    too_few = "From so few descriptions, many new sentences make no sense. Add more in the sidebar."
    widgets.remarks([search_remark(found), too_few * (len(neighborhood.descriptions) < _ENOUGH_DESCRIPTIONS)])


def show_regions(opened: OpenNeighborhood) -> None:
    """Show the regions of the photo that each symbol's phrases ground to."""
    photo, derivations = opened.photo, opened.found_derivations[:_MAX_GROUNDED_DESCRIPTIONS]
    if photo is None:
        st.info("Regions need a photo. In the sidebar, close any saved grammar, and choose under “Photo from”.")
        return
    if (pixels := widgets.photo_pixels(photo)) is None:
        return
    parser = loaders.parser(loaders.checkpoints()["default"])
    with st.spinner("Looking at the photo…"):
        parses = []
        for tree in derivations:
            stop_if_unwanted()
            parses.append(parser.parse(photo, tree.tokens()))
        by_symbol = regions_by_symbol(derivations, parses)
    names = _pick_symbols("Symbols", list(by_symbol), [name for name in opened.colours if name in by_symbol])
    st.caption(
        "A phrase grounds where VLGAE puts its head word: one box, or a relationship's two. Each picture is a region "
        f"of one symbol, with its phrases in {counted(len(derivations), 'description')}."
        if by_symbol
        else "No phrase of these descriptions grounds to a region."
    )
    colours = opened.colours
    with st.container(horizontal=True):
        for name in names:
            for boxes, own in by_symbol[name]:
                with st.container(width=262, gap="xsmall"):
                    st.image(spotlight(pixels, boxes, colours.get(name, "#C9CDD3")))
                    show_phrase_html(f"<table>{symbol_html(name, own, colours)}</table>")


def _pick_symbols(label: str, names: list[str], defaults: list[str]) -> list[str]:
    """The symbols that the user chose. The choice lasts as long as the grammar's symbols do."""
    key = f"{label} {names} {defaults}"
    return st.multiselect(label, names, defaults, key=key, label_visibility="collapsed", placeholder=label)


def _rule_table(grammar: Grammar) -> pd.DataFrame:
    columns = {
        "Symbol": [grammar.names[parent] for parent in grammar.rules[:, 0]],
        "Rewrites as": [" ".join(grammar.right_side(rule)) for rule in range(len(grammar.rules))],
    }
    table = pd.DataFrame(columns | {"Probability": grammar.probabilities, "Count": grammar.counts})
    return table.sort_values("Count", ascending=False, kind="stable")
