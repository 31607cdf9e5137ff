"""Plots of a model's posteriors over one sentence's arcs, spans and regions, and of its grammar's probabilities."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from jaxtyping import Float

from vlparse_core.analysis.filters.conditions import where
from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.plots.plot import Mark, Plot
from vlparse_core.evaluation.arcs import word_tokens
from vlparse_core.structure import ROOT, JointParse
from vlparse_core.structure.sentence import PENN_TAGS

_MOST_SYMBOLS = 16


def arc_posteriors(parse: JointParse, gold: JointParse | None = None) -> Plot:
    """A heat map of a parse's arc posteriors, which it must have. The gold's heads are ringed."""
    words, rows = word_tokens(parse), parse.head_posteriors or ()
    marks = [Mark(_name(parse, t), _name(parse, h), rows[t - 1][h]) for t in words for h in (ROOT, *words) if h != t]
    places = [_name(parse, head) for head in (ROOT, *words)]
    arcs = enumerate(gold.heads if gold else (), 1)
    ringed = [
        (_name(parse, t), _name(parse, h or ROOT)) for t, h in arcs if t in words and h != t and h in (ROOT, *words)
    ]
    note = "The gold's heads are ringed." if ringed else ""
    return Plot("Arc posteriors", "cells", "Head", "Posterior", marks, note, "Child", places, 2, ringed)


def span_plot(parse: JointParse, words: Sequence[int], values: Float[np.ndarray, "first last"], of: str) -> Plot:
    """A heat map of a value for each span. `words` are the tokens that enter the chart."""
    names = [_name(parse, token) for token in words]
    spans = zip(*np.triu_indices(len(names)), strict=True)
    marks = [Mark(names[i], names[j], float(values[i, j])) for i, j in spans if np.isfinite(values[i, j])]
    digits = 2 if values.min() >= 0 else 0
    return Plot("Span chart", "cells", "Last word", of, marks, rows="First word", places=names, digits=digits)


def region_scores(
    parse: JointParse, probabilities: Mapping[int, Float[np.ndarray, "box"]], boxes: Sequence[int]
) -> Plot:
    """A heat map of words against the proposals at the indices `boxes`, which are numbered from 1 in that order."""
    marks = [
        Mark(_name(parse, token), str(number), float(own[box]))
        for token, own in probabilities.items()
        for number, box in enumerate(boxes, 1)
    ]
    return Plot("Word-to-region scores", "cells", "Region", "Probability", marks, rows="Word", digits=2)


def likeliest_regions(probabilities: Mapping[int, Float[np.ndarray, "box"]], most: int = 10) -> list[int]:
    """The indices of the proposals that have the highest probability for any word."""
    return np.argsort(-np.max(list(probabilities.values()), 0), kind="stable")[:most].tolist()


def attach_plot(table: pd.DataFrame, side: str) -> Plot:
    """A heat map of attachment probabilities, from a table with a row for each head and a column for each child."""
    heads = table[:_MOST_SYMBOLS]
    marks = [
        Mark(head, child, float(own), filter=_of_tags([child, head], where(direction=side, head_tag=head)))
        for head, row in heads[heads.max().nlargest(_MOST_SYMBOLS).index].iterrows()
        for child, own in row.items()
    ]
    return Plot("Attach", "cells", "Child", "Probability", marks, rows="Head", digits=2)


def stop_plot(table: pd.DataFrame) -> Plot:
    """A heat map of each head's probabilities of taking no further child."""
    marks = [
        Mark(head, case, float(own), filter=_of_tags([head]))
        for head, row in table[:_MOST_SYMBOLS].iterrows()
        for case, own in row.items()
    ]
    return Plot("Stop", "cells", "Side, and which child it would be", "Probability", marks, rows="Head", digits=2)


def root_plot(probabilities: pd.Series) -> Plot:
    """A ranking of the symbols that are likeliest as the root."""
    marks = [
        Mark("Root", tag, float(own), filter=_of_tags([tag], where(head=ROOT)))
        for tag, own in probabilities.nlargest(8).items()
    ]
    return Plot("Root", "ranking", "Symbol", "Probability", marks, digits=2)


def _of_tags(symbols: Sequence[str], conditions: str = "") -> Filter | None:
    """The filter of words with the first symbol as their tag, or None if any of the symbols is no Penn tag."""
    return Filter(tags=(symbols[0],), where=conditions) if PENN_TAGS.issuperset(symbols) else None


def _name(parse: JointParse, token: int) -> str:
    return f"{token} {parse.tokens[token - 1]}" if token else "root"
