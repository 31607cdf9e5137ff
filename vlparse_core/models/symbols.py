"""The symbols that the grammar generates: Penn tags, with a few uses set apart by their neighbours."""

from vlparse_core.structure import NodeType
from vlparse_core.structure.sentence import ADVERB_TAGS, NOUN_TAGS, PENN_TAGS, VERB_TAGS
from vlparse_core.syntax.node_types import TypedCaption

AUXILIARY = "AUX"  # "is" in "is running"
HELPED = "HELPED"  # "running" in "is running"
COMPOUND = "COMPOUND"  # "tennis" in "tennis ball"
OF = "OF"
NOUNS, VERBS = NOUN_TAGS | {"PRP"}, VERB_TAGS | {HELPED}
FINITE_VERBS = frozenset({"VBZ", "VBP", "VBD", HELPED})
SYMBOLS = (*sorted(PENN_TAGS), AUXILIARY, HELPED, COMPOUND, OF)  # Checkpoints go by this order.


def symbol(caption: TypedCaption, token: int) -> str:
    """The symbol of a token: its tag, unless its neighbours show one of the uses that are set apart."""
    tag = caption.tag(token)
    if token in caption.auxiliaries:
        return AUXILIARY
    if tag in NOUN_TAGS and any(token in mention.nouns[:-1] for mention in caption.mentions):
        return COMPOUND
    if tag in VERB_TAGS:
        if caption.types.get(token) == NodeType.ATTRIBUTE:
            return "JJ"
        before = next(other for other in reversed(range(token)) if caption.tag(other) not in ADVERB_TAGS)
        if before in caption.auxiliaries and tag != "VB":
            return HELPED
    return OF if caption.text(token).lower() == "of" else tag
