"""Dependency accuracy: one row for each scored gold arc, and its slice by arc length."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import pandas as pd

from vlparse_core.evaluation.join import Joined
from vlparse_core.evaluation.outcomes import Outcome
from vlparse_core.structure import ROOT
from vlparse_core.structure.sentence import PREPOSITION_TAGS
from vlparse_core.structure.tree import children

ROOT_BIN = "root"
ATTACHMENT = "attachment"
_PREPOSITIONS = PREPOSITION_TAGS | {"ADP"}
_LONGEST = 8


def arc_table(joined: Sequence[Joined]) -> pd.DataFrame:
    """Punctuation and unknown heads are not scored. `length` counts words only, and is 0 for the root's arc."""
    rows = []
    for sentence, (gold, predicted) in enumerate(joined):
        is_word = [not gold.is_punctuation(token) for token in range(1, len(gold.tokens) + 1)]
        words_up_to = [0, *accumulate(is_word)]
        heads = predicted.heads if predicted else (None,) * len(is_word)
        for token, head in enumerate(gold.heads, 1):
            if head is not None and is_word[token - 1]:
                directed = heads[token - 1] == head
                reversed_ = head != ROOT and heads[head - 1] == token
                length = 0 if head == ROOT else max(abs(words_up_to[token] - words_up_to[head]), 1)
                rows.append((sentence, gold.id, token, length, directed, directed or reversed_))
    return pd.DataFrame(rows, columns=["sentence", "id", "token", "length", "directed", "undirected"])


def attachment_outcomes(joined: Sequence[Joined]) -> Iterator[Outcome[str]]:
    """Whether each prepositional phrase has its gold head. Its top is the preposition or, as in UD, the noun."""
    for sentence, (gold, predicted) in enumerate(joined):
        tops = set()
        for token, head in enumerate(gold.heads, 1):
            if gold.tag(token) in _PREPOSITIONS and head is not None:
                if gold.relations and gold.relations[token - 1] == "case":
                    tops.add(head)
                elif children(gold.heads, token):
                    tops.add(token)
        for top in sorted(tops):
            if top and (head := gold.heads[top - 1]) is not None:
                yield sentence, ATTACHMENT, predicted is not None and predicted.heads[top - 1] == head


def accuracy_by_arc_length(arcs: pd.DataFrame, longest: int = _LONGEST) -> pd.DataFrame:
    """Percentages of gold arcs recovered, a row per length; arcs of `longest` or more share a row."""
    table = arcs.groupby(arcs.length.clip(upper=longest)).agg(
        arcs=("directed", "size"), dda=("directed", "mean"), uda=("undirected", "mean")
    )
    table[["dda", "uda"]] *= 100
    return table.rename(index=lambda length: length_bin(length, longest))


def length_bin(length: int, longest: int = _LONGEST) -> str:
    return f"{longest}+" if length >= longest else str(length or ROOT_BIN)
