"""Arcs: their lengths, their accuracy by length, and prepositional attachment."""

from collections.abc import Iterator, Sequence

import pandas as pd

from vlparse_core.evaluation.flat.verdicts import GOLD_PREPOSITIONS
from vlparse_core.evaluation.join import Joined
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.structure import JointParse
from vlparse_core.structure.tree import children

ROOT_BIN = "root"
ATTACHMENT = "attachment"
LONGEST_ARC = 8


def word_tokens(parse: JointParse) -> list[int]:
    """Those that are no punctuation."""
    return [token for token in range(1, len(parse.tokens) + 1) if not parse.is_punctuation(token)]


def arc_table(joined: Sequence[Joined]) -> pd.DataFrame:
    """A row for each scored gold arc. Punctuation and unknown heads are not scored."""
    arcs = Scoring.of_joined(joined).arcs
    return pd.DataFrame({name: arcs[name] for name in arcs.columns})


def attachment_outcomes(joined: Sequence[Joined]) -> Iterator[tuple[int, str, bool]]:
    """Whether each prepositional phrase has its gold head. Its top is the preposition or, as in UD, the noun."""
    for sentence, (gold, predicted) in enumerate(joined):
        tops = set()
        for token, head in enumerate(gold.heads, 1):
            if gold.tag(token) in GOLD_PREPOSITIONS and head is not None:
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
