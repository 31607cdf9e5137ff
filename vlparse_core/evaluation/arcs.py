"""Arcs: their lengths, their accuracy by length, and prepositional attachment."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, count

import pandas as pd

from vlparse_core.evaluation.join import Joined
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.structure import ROOT, JointParse
from vlparse_core.structure.sentence import PREPOSITION_TAGS
from vlparse_core.structure.tree import children

ROOT_BIN = "root"
ATTACHMENT = "attachment"
_PREPOSITIONS = PREPOSITION_TAGS | {"ADP"}
LONGEST_ARC = 8


class Words:
    """A sentence's tokens without its punctuation."""

    def __init__(self, parse: JointParse) -> None:
        is_word = [not parse.is_punctuation(token) for token in range(1, len(parse.tokens) + 1)]
        self.tokens = list(compress(count(1), is_word))
        self._up_to = [0, *accumulate(is_word)]

    def arc_length(self, head: int, child: int) -> int:
        """In words, and 0 for the root's arc."""
        return 0 if head == ROOT else max(abs(self._up_to[child] - self._up_to[head]), 1)


def arc_table(joined: Sequence[Joined]) -> pd.DataFrame:
    """A row for each scored gold arc. Punctuation and unknown heads are not scored."""
    arcs = Scoring.of_joined(joined).arcs
    return pd.DataFrame({name: arcs[name] for name in arcs.columns})


def attachment_outcomes(joined: Sequence[Joined]) -> Iterator[tuple[int, str, bool]]:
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


def accuracy_by_arc_length(arcs: pd.DataFrame, longest: int = LONGEST_ARC) -> pd.DataFrame:
    """Percentages of gold arcs recovered, a row per length; arcs of `longest` or more share a row."""
    table = arcs.groupby(arcs.length.clip(upper=longest)).agg(
        arcs=("directed", "size"), dda=("directed", "mean"), uda=("undirected", "mean")
    )
    table[["dda", "uda"]] *= 100
    return table.rename(index=lambda length: length_bin(length, longest))


def length_bin(length: int, longest: int = LONGEST_ARC) -> str:
    return f"{longest}+" if length >= longest else str(length or ROOT_BIN)
