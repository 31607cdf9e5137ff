"""The views of the Posteriors page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import exp
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from vlparse_app.shell import exports, loaders, reattachments, widgets
from vlparse_app.shell.plots import show_plot
from vlparse_core import VlparseError
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.analysis.plots import posteriors as beliefs
from vlparse_core.evaluation.disagreements import differing_heads
from vlparse_core.formats.photo import PhotoSource
from vlparse_core.inference.outside.answers import GROUNDED, BorrowedParse
from vlparse_core.render.legend import absent_objects
from vlparse_core.render.linked_view import marks_of
from vlparse_core.render.photo_cache import DrawablePhoto
from vlparse_core.render.thumbnail import regions_picture
from vlparse_core.render.view import Panel, View
from vlparse_core.structure import Box, JointParse
from vlparse_core.structure.sentence import Span, by_sentence
from vlparse_core.syntax.sentences import split_text

if TYPE_CHECKING:
    from vlparse_core.inference.posteriors import GrammarTables, Posteriors

LONGEST = 80  # Tokens. A heat map of more cannot be read.
_GRAMMAR_CAPTIONS = 200
_HEIGHT = 495


@dataclass(frozen=True)
class PairToParse:
    """A caption and photo to parse again. `stored` is the run's own parse of it, and `features` is the run's cache.

    The views show the sentence `number` of the caption's `sentences`, from 1.
    """

    checkpoint: Path | str
    photo: PhotoSource | None
    pixels: DrawablePhoto | None
    caption: str | Sequence[str]
    stored: JointParse | None = None
    gold: JointParse | None = None
    tags: Sequence[str] | None = None
    boxes: Sequence[Box] | None = None
    features: str | None = None
    sentences: Sequence[Span] | None = None
    number: int = 1

    @property
    def name(self) -> str:
        """The name of the checkpoint or the outside model."""
        return self.checkpoint if isinstance(self.checkpoint, str) else self.checkpoint.name

    def posteriors(self) -> "Posteriors":
        parser = loaders.parser(self.checkpoint, for_photos=self.pixels is not None)
        if self.features:
            parser.features.read_cache(Path(self.features))
        photo = self.photo if self.pixels is not None else None
        with st.spinner("Filling the chart…"):
            found = parser.posteriors(photo, self.caption, self.tags, self.boxes, self.sentences, self.number)
        _check_length(found.decoded.parse)
        if self.stored and (heads := differing_heads(self.stored, found.decoded.parse)):
            st.caption(f"Parsed again with {widgets.plain(self.name)}. Heads unlike the run's: {len(heads)}.")
        return found


def pick_sentence(pair: PairToParse) -> PairToParse:
    """Show the caption or, of several sentences, a choice among them, and return the pair with that one chosen."""
    tokens, spans = split_text(pair.caption) if isinstance(pair.caption, str) else (pair.caption, pair.sentences)
    if not spans:
        st.markdown(widgets.plain(pair.caption if isinstance(pair.caption, str) else " ".join(tokens)))
        return pair
    texts = [" ".join(own) for own in by_sentence(tokens, spans)]
    number = st.selectbox(
        "Sentence of the caption",
        range(1, len(spans) + 1),
        format_func=lambda number: f"Sentence {number} of {len(spans)}: {texts[number - 1]}",
        key=f"sentence of {hash(tuple(texts))}",
        label_visibility="collapsed",
        persist_state="session",
    )
    stored, gold = (one and one.sentence(spans[number - 1]) for one in (pair.stored, pair.gold))
    return replace(pair, stored=stored, gold=gold, number=number)


def arcs(pair: PairToParse, is_stored: bool) -> None:
    """Plot the posterior of every arc. `is_stored` asks for the run's own posteriors, which need no model."""
    stored = pair.stored if is_stored else None
    parse = stored if stored and stored.head_posteriors else pair.posteriors().decoded.parse
    _check_length(parse)
    if not parse.head_posteriors:
        raise VlparseError(f"The posteriors of arcs need `arc_scores`, which {pair.name} does not return.")
    if stored and parse is not stored:
        st.caption(f"The run has no posteriors, so these are those of {widgets.plain(pair.name)}.")
    reattachments.explain(st.empty(), parse)
    show_plot(beliefs.arc_posteriors(parse, pair.gold), height=_HEIGHT)


def spans(pair: PairToParse) -> None:
    """Plot each span's posterior or inside score."""
    kinds = ("Posterior", "Inside score, as a log")
    about = "The chance that a span is one word's whole subtree, or the total score of the subtrees over it."
    kind = st.sidebar.radio("Each span shows", kinds, help=about)
    found = pair.posteriors()
    values = found.forest.span_posteriors() if kind == kinds[0] else found.forest.inside()
    show_plot(
        beliefs.span_plot(found.decoded.parse, found.decoded.positions.tokens, values, kind),
        height=_HEIGHT,
    )


def trees(pair: PairToParse) -> None:
    """Show the trees' entropy, and the k best trees or samples."""
    is_best = st.sidebar.radio("Trees", ("The k best", "Samples"), horizontal=True) == "The k best"
    count = st.sidebar.slider("How many", 1, 20, 5)
    seed = 0 if is_best else st.sidebar.number_input("Seed", 0, 2**31, 0)
    found = pair.posteriors()
    parse, entropy = found.decoded.parse, found.forest.entropy()
    listed = found.best_trees(count) if is_best else found.samples(count, seed)
    figures = {"Entropy": f"{entropy:.2f} nats", "As if among": f"{exp(entropy):,.1f} trees"}
    for name, tree in (("Probability of the parse", parse), ("Of the gold tree", pair.gold)):
        if tree and (probability := found.probability(tree.heads)) is not None:
            figures[name] = _probability(probability)
    reattachments.explain(st.empty(), parse)
    row = st.container(horizontal=True, key="tiles")
    for name, text in figures.items():
        row.metric(name, text)
    rows = [(place, probability, " ".join(map(str, heads))) for place, (heads, probability) in enumerate(listed, 1)]
    exports.heading(
        "The likeliest trees" if is_best else "Sampled trees",
        lambda: pd.DataFrame(rows, columns=["Tree", "Probability", "Heads"]),
    )
    for place, (heads, probability) in enumerate(listed, 1):
        tree = replace(parse.without_estimates(), heads=heads, head_posteriors=None)
        moved = differing_heads(parse, tree)
        alike = "It is the parse's tree." if heads == parse.heads else "Only punctuation has another head."
        words = f"Highlighted: {len(moved)} with another head than in the parse." if moved else alike
        st.markdown(f"**{place}.** Probability {_probability(probability)}. {words}")
        widgets.linked_view(
            tree, None, View(gold=pair.gold, marked=moved, panels=[Panel.TREE]), key=f"tree {place}", hint=""
        )


def regions(pair: PairToParse) -> None:
    """Plot each word's distribution over the likeliest regions, beside the photo."""
    found = pair.posteriors()
    parse = found.decoded.parse
    by_token = {token: own for token, own in found.region_posteriors().items() if parse.alignment(token).boxes}
    if parse.has_boxes and found.decoded.box_scores is None:
        st.info(widgets.plain(f"{pair.name} gives its own boxes, and no scores of every word and region."))
        return
    if not by_token or pair.pixels is None:
        st.info("Word-to-region scores need a photo, a checkpoint that sees photos, and a word that names an object.")
        return
    shown, proposals = beliefs.likeliest_regions(by_token), parse.proposals or ()
    scores, photo = st.columns([3, 2], vertical_alignment="center")
    with scores:
        show_plot(beliefs.region_scores(parse, by_token, shown), height=420)
    photo.image(regions_picture(pair.pixels, [proposals[index] for index in shown]), width="stretch")
    st.caption(
        f"The {len(shown)} likeliest of {len(proposals)} regions, for each word alone. "
        "The parse may choose otherwise, since it weighs a caption's boxes together."
    )
    if isinstance(parse, BorrowedParse):
        st.caption(GROUNDED)
    if absent := absent_objects(marks_of(parse, None)):
        st.caption(widgets.plain(f"A word's scores sum to 1 even if it is {absent}."))


def grammar(checkpoint: Path | str, name: str, run: OpenRun) -> None:
    """Plot the checkpoint's attach, stop and root probabilities."""
    with st.spinner("Reading the grammar…"):
        weights = loaders.parser(checkpoint, for_photos=False).checkpoint.get("sha256")
        try:
            tables = loaders.computed(_grammar, checkpoint, weights, run)
        except VlparseError as error:  # There is no grammar to show, which is no fault.
            st.info(widgets.plain(str(error)))
            return
    side = st.sidebar.radio("Attach on the", ("left", "right"), 1, horizontal=True)
    valence = st.sidebar.radio("As the head's child", ("first", "later"), horizontal=True)
    attach, stop = st.columns([3, 2])
    with attach:
        show_plot(beliefs.attach_plot(tables.likely_attachments(side, valence), side), name, 470)
    with stop:
        show_plot(beliefs.stop_plot(tables.stop), name, 470)
    st.caption(
        f"Means over the {tables.words.sum():,} words of the run's first captions, without photos, since a neural "
        "grammar's probabilities depend on the caption. The tree prior is left out, and so are heads that almost "
        "always stop. Besides tags, AUX and HELPED are the two words of “is running”, COMPOUND is “tennis” in “tennis "
        "ball”, and OF is “of”. Click a tag's cell for its sentences."
    )
    show_plot(beliefs.root_plot(tables.root), name)


def _grammar(checkpoint: Path | str, weights: str | None, run: OpenRun) -> "GrammarTables":
    if not (parses := run.captions(_GRAMMAR_CAPTIONS)):
        raise VlparseError("This run has no parsed caption to read the grammar on. Choose another.")
    parser = loaders.parser(checkpoint, for_photos=False)
    sentences = (one.sentence(span) for one in parses for span in one.sentence_spans)
    return parser.grammar((one.tokens, tags_of(run, one)) for one in islice(sentences, _GRAMMAR_CAPTIONS))


def tags_of(run: OpenRun, parse: JointParse) -> list[str] | None:
    """The tags with which to parse a sentence again. Those of an outside model may be of any set, and are not used."""
    return None if "code" in run.stored.checkpoint else run.tags_of(parse)


def _check_length(parse: JointParse) -> None:
    if len(parse.tokens) > LONGEST:
        raise VlparseError(f"This sentence has {len(parse.tokens)} tokens, and this page shows up to {LONGEST}.")


def _probability(probability: float) -> str:
    return f"{probability:.3f}" if probability >= 0.001 or not probability else f"{probability:.0e}"
