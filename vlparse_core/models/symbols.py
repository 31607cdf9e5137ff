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


def symbol(caption: TypedCaption, index: int) -> str:
    tag = caption.tags[index]
    if index in caption.auxiliaries:
        return AUXILIARY
    if tag in NOUN_TAGS and any(index in mention.nouns[:-1] for mention in caption.mentions):
        return COMPOUND
    if tag in VERB_TAGS:
        if caption.types[index] == NodeType.ATTRIBUTE:
            return "JJ"
        before = next((i for i in reversed(range(index)) if caption.tags[i] not in ADVERB_TAGS), None)
        if before in caption.auxiliaries and tag != "VB":
            return HELPED
    return OF if caption.tokens[index].lower() == "of" else tag
