"""Node types from Penn or universal tags, and the phrase that describes each object. Tokens count from 1."""

from collections.abc import Mapping, Sequence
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
# Each tag of Universal Dependencies borrows a Penn tag of its own, which serves as its symbol.
AS_PENN = {
    **{"ADJ": "JJ", "ADP": "IN", "ADV": "RB", "AUX": "MD", "CCONJ": "CC", "DET": "DT", "INTJ": "UH", "NOUN": "NN"},
    **{"NUM": "CD", "PART": "RP", "PRON": "PRP", "PROPN": "NNP", "PUNCT": ".", "SCONJ": "WRB", "SYM": "SYM"},
    **{"VERB": "VBZ", "X": "XX"},
}
_UNIVERSAL_TYPES = {
    **dict.fromkeys(("NOUN", "PROPN"), NodeType.OBJECT),
    **dict.fromkeys(("ADJ", "NUM"), NodeType.ATTRIBUTE),
    **dict.fromkeys(("VERB", "ADP"), NodeType.RELATIONSHIP),
}


@dataclass(frozen=True)
class Mention:
    """An object in the caption: the tokens of a run of nouns and of its modifiers, and the detector's text for it."""

    nouns: range
    modifiers: range
    phrase: str

    @property
    def head(self) -> int:
        return self.nouns[-1]


@dataclass(frozen=True)
class TypedCaption:
    """A caption with its tags, and what they say of it: the node type of each token that has one, and its objects.

    The tags are Penn's, or a model's induced classes. Such a model also has each token's number among its `classes`.
    """

    tokens: tuple[str, ...]
    tags: tuple[str, ...]
    types: Mapping[int, NodeType]
    auxiliaries: frozenset[int]
    mentions: tuple[Mention, ...]
    classes: tuple[int, ...] = ()

    def text(self, token: int) -> str:
        """The token as it is written, or "" past either end of the caption."""
        return _at(self.tokens, token)

    def tag(self, token: int) -> str:
        """The token's Penn tag, or "" past either end of the caption."""
        return _at(self.tags, token)

    def is_plural(self, token: int) -> bool:
        """Whether an object's head word names several things: "dogs", "two", or "group" in "a group of people"."""
        return self.tag(token) in ("NNS", "NNPS", "CD") or self.text(token).lower() in _GROUPS

    def is_copula(self, token: int) -> bool:
        return word_of(self.text(token)) in {"is", "are", "was", "were", "am", "be", "'s", "'re", "'m"}


def type_caption(tokens: Sequence[str], tags: Sequence[str]) -> TypedCaption:
    """Type a caption by Penn tags: nouns are objects, modifiers attributes, verbs and prepositions relationships."""
    words, every = list(map(word_of, tokens)), range(1, len(tokens) + 1)
    auxiliaries = frozenset(token for token in every if _is_auxiliary(words, tags, token))
    types = {token: kind for token in every if token not in auxiliaries and (kind := _type(words, tags, token))}
    return TypedCaption(tuple(tokens), tuple(tags), types, auxiliaries, _mentions(words, tags, types))


def type_universal(tokens: Sequence[str], tags: Sequence[str]) -> TypedCaption:
    """Type any language with universal tags. A noun's phrase takes in the adjectives and numbers on both its sides."""
    types = {token: _UNIVERSAL_TYPES[tag] for token, tag in enumerate(tags, 1) if tag in _UNIVERSAL_TYPES}
    mentions = []
    for noun in (token for token, kind in types.items() if kind == NodeType.OBJECT):
        first = last = noun
        while types.get(first - 1) == NodeType.ATTRIBUTE:
            first -= 1
        while types.get(last + 1) == NodeType.ATTRIBUTE:
            last += 1
        phrase = word_of(" ".join(tokens[first - 1 : last]))
        mentions.append(Mention(range(noun, noun + 1), range(first, last + 1), phrase))
    return TypedCaption(tuple(tokens), tuple(AS_PENN[tag] for tag in tags), types, frozenset(), tuple(mentions))


def _at(items: Sequence[str], token: int) -> str:
    return items[token - 1] if 1 <= token <= len(items) else ""


def _next_tag(tags: Sequence[str], token: int, skipping: frozenset[str] | set[str]) -> str:
    return next((tag for tag in tags[token:] if tag not in skipping), "")


def _is_auxiliary(words: Sequence[str], tags: Sequence[str], token: int) -> bool:
    tag = _at(tags, token)
    helps = tag in ("MD", "TO") or (tag in VERB_TAGS and _at(words, token) in _AUXILIARIES)
    return helps and _next_tag(tags, token, ADVERB_TAGS) in ({"VB"} if tag == "TO" else VERB_TAGS)


def _type(words: Sequence[str], tags: Sequence[str], token: int) -> NodeType | None:
    tag, before = _at(tags, token), _at(tags, token - 1)
    around = (_at(words, token - 1), _at(words, token), _at(words, token + 1))
    if around in _COMPOUND_PREPOSITIONS or (around[1] in _BEFORE_TO and around[2] == "to"):
        return NodeType.RELATIONSHIP
    if tag in NOUN_TAGS or tag == "PRP":
        return NodeType.OBJECT
    before_noun = _next_tag(tags, token, _MODIFIER_TAGS | {"VBN", "CC", ",", "HYPH"}) in NOUN_TAGS
    if tag in _MODIFIER_TAGS:
        # With no noun to modify, it names the thing itself: "dressed in black", "the other is", "two are".
        leans_on_next = _at(tags, token + 1) in _MODIFIER_TAGS | _PARTICIPLE_TAGS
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


def _mentions(words: Sequence[str], tags: Sequence[str], types: Mapping[int, NodeType]) -> tuple[Mention, ...]:
    mentions: list[Mention] = []
    head = len(words)
    while head:  # From the right, so that "a group of people" finds "people" already made.
        first = noun = head
        if types.get(head) == NodeType.OBJECT:
            while types.get(noun - 1) == NodeType.OBJECT and {_at(tags, noun - 1), _at(tags, noun)} <= NOUN_TAGS:
                noun -= 1
            first = _first_modifier(tags, types, noun)
            phrase = " ".join(words[first - 1 : head])
            if _at(words, head) in _COLLECTIVES and _at(words, head + 1) == "of" and mentions:
                phrase += f" of {mentions[0].phrase.removeprefix('a ')}"
            mentions.insert(0, Mention(range(noun, head + 1), range(first, noun), f"a {phrase}"))
        head = first - 1
    return tuple(mentions)


def _first_modifier(tags: Sequence[str], types: Mapping[int, NodeType], noun: int) -> int:
    first = noun
    for token in range(noun - 1, 0, -1):
        if types.get(token) == NodeType.ATTRIBUTE:
            first = token
        elif first == noun or _at(tags, token) not in ("CC", ",", "HYPH"):  # "black and white dog" is one phrase.
            break
    return first
