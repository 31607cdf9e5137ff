"""Views of one neighborhood's grammar: its phrases, its hypergraph, its yields and its regions."""

from itertools import cycle
from typing import NamedTuple

import pandas as pd
import streamlit as st

from vlparse_app.neighborhoods.sidebar import Grounding
from vlparse_app.shell import exports, loaders, places, widgets
from vlparse_core.analysis.plots.palette import SYMBOL_COLOURS
from vlparse_core.neighborhoods.chart import ChartParser
from vlparse_core.neighborhoods.derivations import phrases_by_symbol, regions_by_symbol, telling_symbols
from vlparse_core.neighborhoods.groundings import as_sentence
from vlparse_core.neighborhoods.yields import LONGEST_YIELD, allowed_words, best_yields, remark
from vlparse_core.progress import counted
from vlparse_core.render.hypergraph import FAINTEST, aligned_html, drawn_rules, hypergraph_dot, marked_html, symbol_html
from vlparse_core.render.thumbnail import spotlight, with_boxes
from vlparse_core.structure.constituent import Constituent
from vlparse_core.structure.grammar import Grammar

_MOST_GROUNDED = 40  # Descriptions. Each takes a parse with the photo.
_ENOUGH = 5  # Descriptions, as many as a photo of Flickr or COCO has.


class Shown(NamedTuple):
    grounding: Grounding
    parser: ChartParser
    derivations: list[Constituent | None]

    @classmethod
    def of(cls, grounding: Grounding) -> "Shown":
        parser, descriptions = ChartParser(grounding.neighborhood.grammar), grounding.neighborhood.descriptions
        return cls(grounding, parser, [parser.derivation(words, parser.leaves(words)) for words in descriptions])

    @property
    def derived(self) -> list[Constituent]:
        return list(filter(None, self.derivations))

    @property
    def colours(self) -> dict[str, str]:
        return dict(zip(telling_symbols(self.derived), SYMBOL_COLOURS, strict=False))


def aligned(markup: str) -> None:
    st.html(f'<div class="aligned">{markup}</div>')


def phrases(shown: Shown) -> None:
    by_symbol, colours = phrases_by_symbol(shown.derived), shown.colours
    order = [*telling_symbols(shown.derived), *by_symbol]
    chosen = _pick_symbols("Symbols to colour", list(by_symbol), list(colours))
    unused = [colour for colour in SYMBOL_COLOURS if colour not in map(colours.get, chosen)]
    spare = cycle(unused + list(SYMBOL_COLOURS))
    colours = {name: colours.get(name) or next(spare) for name in chosen}
    left, right = st.columns([6, 5], gap="medium")
    with left:
        st.markdown("**The descriptions, aligned by their likeliest derivations**")
        pairs = zip(shown.grounding.neighborhood.descriptions, shown.derivations, strict=True)
        lines = (
            aligned_html(tree, colours) if tree else marked_html(words, range(len(words))) for words, tree in pairs
        )
        aligned("".join(f"<p>{line}</p>" for line in lines))
        if None in shown.derivations:
            st.caption("Pruning has put the struck descriptions out of the grammar. Lower t to bring them back.")
    with right:
        if (pixels := widgets.photo_pixels(shown.grounding.photo)) is not None:
            st.image(with_boxes(pixels, {}, 330, 200))
        st.markdown("**Each symbol's phrases**")
        with st.container(height=440 if shown.grounding.photo else 660, border=False):
            rows = (symbol_html(name, by_symbol[name], colours) for name in dict.fromkeys([*colours, *order]))
            aligned(f"<table>{''.join(rows)}</table>")


def hypergraph(shown: Shown) -> None:
    grammar, bar = shown.parser.grammar, widgets.toolbar("graph bar")
    tops = [symbol for symbol in range(len(grammar.names)) if not grammar.is_tag[symbol]]
    top = bar.selectbox("Beneath", tops, format_func=grammar.names.__getitem__, key=f"top {grammar.names}", width=200)
    most = bar.slider("Rules drawn", 5, 150, 25, 5, key="drawn rules", width=300, persist_state="session")
    st.graphviz_chart(hypergraph_dot(grammar, shown.colours, top, most), width="stretch", height=600)
    st.caption(
        f"The {counted(len(drawn_rules(grammar, top, most)[0]), 'most used rule')} beneath it, of a probability of "
        f"{FAINTEST} or more. A number is a rule, with a solid arrow to its first child and a dashed one to its second."
    )
    exports.heading("All rules", lambda: _rules(grammar))
    figures = {name: st.column_config.NumberColumn(format="%.3g") for name in ("Probability", "Count")}
    st.dataframe(_rules(grammar), hide_index=True, column_config=figures)


def yields(shown: Shown) -> None:
    bar, (neighborhood, photo) = st.container(horizontal=True, gap="medium"), shown.grounding
    k = bar.number_input("How many", 1, 100, 15, key="yields k", width=130, persist_state="session")
    least, most = bar.slider(
        "Words", 1, LONGEST_YIELD, (1, LONGEST_YIELD), key="lengths", width=240, persist_state="session"
    )
    only = bar.text_input("Only these words", key="only", placeholder="Any", persist_state="session")
    without = bar.text_input("None of these words", key="without", persist_state="session")
    found = best_yields(shown.parser, k, range(least, most + 1), allowed_words(neighborhood.grammar, only, without))
    rows = [(round(p, 12), words in neighborhood.descriptions, as_sentence(words)) for words, p, _ in found]
    if rows:
        exports.heading("Likeliest sentences", lambda: pd.DataFrame(rows, columns=["Probability", "Seen", "Sentence"]))
    with st.container(key="yields"):
        for (_, is_seen, sentence), one in zip(rows, found, strict=True):
            row = st.container(horizontal=True, vertical_alignment="center", wrap=False)
            row.markdown(f"{one.probability:.3g}", width=70)
            row.markdown(":gray-badge[seen]" if is_seen else ":blue-badge[+ new]", width=60)
            row.markdown(widgets.plain(sentence), width="stretch")
            sent = {"borrowed": (photo, sentence)}
            row.button(
                "Parse",
                key=f"parse {one.words}",
                on_click=places.go_to,
                args=("parse",),
                kwargs=sent,
                type="tertiary",
                icon=":material/arrow_forward:",
            )
    few = "From so few descriptions, many new sentences make no sense. Add more in the sidebar."
    widgets.remarks([remark(found), few * (len(neighborhood.descriptions) < _ENOUGH)])


def regions(shown: Shown) -> None:
    photo, derivations = shown.grounding.photo, shown.derived[:_MOST_GROUNDED]
    if photo is None:
        st.info("Regions need a photo. In the sidebar, close any saved grammar, and choose under “Photo from”.")
        return
    if (pixels := widgets.photo_pixels(photo)) is None:
        return
    parser = loaders.parser(loaders.checkpoints()["default"])
    with st.spinner("Looking at the photo…"):
        by_symbol = regions_by_symbol(derivations, [parser.parse(photo, tree.tokens()) for tree in derivations])
    names = _pick_symbols("Symbols", list(by_symbol), [name for name in shown.colours if name in by_symbol])
    st.caption(
        "A phrase grounds where VLGAE puts its head word: one box, or a relationship's two. Each picture is a region "
        f"of one symbol, with its phrases in {counted(len(derivations), 'description')}."
        if by_symbol
        else "No phrase of these descriptions grounds to a region."
    )
    colours = shown.colours
    with st.container(horizontal=True):
        for name in names:
            for boxes, own in by_symbol[name]:
                with st.container(width=262, gap="xsmall"):
                    st.image(spotlight(pixels, boxes, colours.get(name, "#C9CDD3")))
                    aligned(f"<table>{symbol_html(name, own, colours)}</table>")


def _pick_symbols(label: str, names: list[str], usual: list[str]) -> list[str]:
    """The choice lasts as long as the grammar's symbols do."""
    key = f"{label} {names} {usual}"
    return st.multiselect(label, names, usual, key=key, label_visibility="collapsed", placeholder=label)


def _rules(grammar: Grammar) -> pd.DataFrame:
    columns = {
        "Symbol": [grammar.names[parent] for parent in grammar.rules[:, 0]],
        "Rewrites as": [" ".join(grammar.right_side(rule)) for rule in range(len(grammar.rules))],
    }
    table = pd.DataFrame(columns | {"Probability": grammar.probabilities, "Count": grammar.counts})
    return table.sort_values("Count", ascending=False, kind="stable")
