"""Node types from Penn or universal tags, and the phrase that describes each object. Tokens count from 1."""

from collections.abc import Sequence
from dataclasses import dataclass

from vlparse_core.structure import NodeType
from vlparse_core.structure.sentence import ADJECTIVE_TAGS, ADVERB_TAGS, NOUN_TAGS, PREPOSITION_TAGS, VERB_TAGS
from vlparse_core.syntax.tokeniser import word_of

_AUXILIARIES = {"be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m", "has", "have", "had"}
_AUXILIARIES |= {"do", "does", "did"}
_COMPOUND_PREPOSITIONS = {("in", "front", "of"), ("on", "top", "of")}
_BEFORE_TO = {"next", "close"}
_COLLECTIVES = {"group", "crowd", "couple", "pair", "bunch", "herd", "flock", "team", "line", "row", "pile", "stack"}
_COLLECTIVES |= {"set", "piece", "slice", "body", "lot", "number", "pack", "trio", "patch"}
_GROUPS = {"group", "crowd", "couple", "pair", "bunch", "herd", "flock", "team", "trio", "family", "band"}
_DETERMINER_TAGS = {"DT", "PRP$", "POS"}
_MODIFIER_TAGS = ADJECTIVE_TAGS | {"CD"}
_PARTICIPLE_TAGS = {"VBN", "VBG", "VBD"}


@dataclass(frozen=True)
class Mention:
    """An object in the caption: a run of nouns, the modifiers before it, and the text that the detector reads."""

    nouns: range
    modifiers: range
    phrase: str

    @property
    def head(self) -> int:
        return self.nouns[-1]


@dataclass(frozen=True)
class TypedCaption:
    tokens: tuple[str, ...]
    tags: tuple[str, ...]
    types: tuple[NodeType | None, ...]
    auxiliaries: frozenset[int]
    mentions: tuple[Mention, ...]


def type_caption(tokens: Sequence[str], tags: Sequence[str]) -> TypedCaption:
    """Nouns are objects, adjectives and numbers attributes, and verbs and prepositions relationships."""
    words = list(map(word_of, tokens))
    auxiliaries = frozenset(index for index in range(len(words)) if _is_auxiliary(words, tags, index))
    types = [None if index in auxiliaries else _type(words, tags, index) for index in range(len(words))]
    return TypedCaption(tuple(tokens), tuple(tags), tuple(types), auxiliaries, _mentions(words, tags, types))


def is_plural(caption: TypedCaption, index: int) -> bool:
    """Of an object's head word: "dogs", "two", or "group" in "a group of people"."""
    return caption.tags[index] in ("NNS", "NNPS", "CD") or caption.tokens[index].lower() in _GROUPS


def is_copula(token: str) -> bool:
    return word_of(token) in {"is", "are", "was", "were", "am", "be", "'s", "'re", "'m"}


def _at(items: Sequence[str], index: int) -> str:
    return items[index] if 0 <= index < len(items) else ""


def _next_tag(tags: Sequence[str], index: int, skipping: frozenset[str] | set[str]) -> str:
    return next((tag for tag in tags[index + 1 :] if tag not in skipping), "")


def _is_auxiliary(words: Sequence[str], tags: Sequence[str], index: int) -> bool:
    helps = tags[index] in ("MD", "TO") or (tags[index] in VERB_TAGS and words[index] in _AUXILIARIES)
    return helps and _next_tag(tags, index, ADVERB_TAGS) in ({"VB"} if tags[index] == "TO" else VERB_TAGS)


def _type(words: Sequence[str], tags: Sequence[str], index: int) -> NodeType | None:
    tag, before = tags[index], _at(tags, index - 1)
    around = (_at(words, index - 1), words[index], _at(words, index + 1))
    if around in _COMPOUND_PREPOSITIONS or (around[1] in _BEFORE_TO and around[2] == "to"):
        return NodeType.RELATIONSHIP
    if tag in NOUN_TAGS or tag == "PRP":
        return NodeType.OBJECT
    before_noun = _next_tag(tags, index, _MODIFIER_TAGS | {"VBN", "CC", ",", "HYPH"}) in NOUN_TAGS
    if tag in _MODIFIER_TAGS:
        # With no noun to modify, it names the thing itself: "dressed in black", "the other is", "two are".
        leans_on_next = _at(tags, index + 1) in _MODIFIER_TAGS | _PARTICIPLE_TAGS
        opens_phrase = tag == "CD" or before in {"IN", "VBG", "DT"}
        return NodeType.OBJECT if opens_phrase and not before_noun and not leans_on_next else NodeType.ATTRIBUTE
    if (
        tag in _PARTICIPLE_TAGS
        and before_noun
        and before in _DETERMINER_TAGS | ADJECTIVE_TAGS | {"IN"}
        and (before != "IN" or tag == "VBN")
    ):
        return NodeType.ATTRIBUTE  # "a striped shirt", "a smiling girl"
    return NodeType.RELATIONSHIP if tag in VERB_TAGS | PREPOSITION_TAGS | {"RP"} else None


def _mentions(words: Sequence[str], tags: Sequence[str], types: Sequence[NodeType | None]) -> tuple[Mention, ...]:
    mentions: list[Mention] = []
    end = len(words)
    while end > 0:  # From the right, so that "a group of people" finds "people" already made.
        start = end - 1
        if types[start] != NodeType.OBJECT:
            end = start
            continue
        while start > 0 and types[start - 1] == NodeType.OBJECT and {tags[start - 1], tags[start]} <= NOUN_TAGS:
            start -= 1
        first = _first_modifier(tags, types, start)
        phrase = " ".join(words[first:end])
        if words[end - 1] in _COLLECTIVES and _at(words, end) == "of" and mentions:
            phrase += f" of {mentions[0].phrase.removeprefix('a ')}"
        mentions.insert(0, Mention(range(start, end), range(first, start), f"a {phrase}"))
        end = first
    return tuple(mentions)


def _first_modifier(tags: Sequence[str], types: Sequence[NodeType | None], noun: int) -> int:
    first = noun
    for index in range(noun - 1, -1, -1):
        if types[index] == NodeType.ATTRIBUTE:
            first = index
        elif first == noun or tags[index] not in ("CC", ",", "HYPH"):  # "black and white dog" is one phrase.
            break
    return first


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
    """Each noun is an object, and its phrase takes in the adjectives and numbers on both sides of it."""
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
