"""Captions with Universal Dependencies' tags, in any language. Each tag borrows a Penn tag of its own as its symbol."""

from collections.abc import Sequence

from vlparse_core.structure import NodeType
from vlparse_core.syntax.node_types import Mention, TypedCaption
from vlparse_core.syntax.tokeniser import word_of

AS_PENN = {
    **{"ADJ": "JJ", "ADP": "IN", "ADV": "RB", "AUX": "MD", "CCONJ": "CC", "DET": "DT", "INTJ": "UH", "NOUN": "NN"},
    **{"NUM": "CD", "PART": "RP", "PRON": "PRP", "PROPN": "NNP", "PUNCT": ".", "SCONJ": "WRB", "SYM": "SYM"},
    **{"VERB": "VBZ", "X": "XX"},
}
_TYPES = {
    **dict.fromkeys(("NOUN", "PROPN"), NodeType.OBJECT),
    **dict.fromkeys(("ADJ", "NUM"), NodeType.ATTRIBUTE),
    **dict.fromkeys(("VERB", "ADP"), NodeType.RELATIONSHIP),
}


def type_universal(tokens: Sequence[str], tags: Sequence[str]) -> TypedCaption:
    """The caption with node types from its tags.

    Each noun is an object, and its phrase takes in the adjectives and numbers on both sides of it.
    """
    types = tuple(map(_TYPES.get, tags))
    mentions = []
    for noun in (index for index, kind in enumerate(types) if kind == NodeType.OBJECT):
        start, end = noun, noun + 1
        while start > 0 and types[start - 1] == NodeType.ATTRIBUTE:
            start -= 1
        while end < len(types) and types[end] == NodeType.ATTRIBUTE:
            end += 1
        mentions.append(Mention(range(noun, noun + 1), range(start, end), word_of(" ".join(tokens[start:end]))))
    return TypedCaption(tuple(tokens), tuple(AS_PENN[tag] for tag in tags), types, frozenset(), tuple(mentions))
