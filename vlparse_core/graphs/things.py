"""What a caption asks a detector to find for each of its objects: a noun, how many, in which colours, and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from vlparse_core.graphs import lexicon
from vlparse_core.graphs.inflection import singular
from vlparse_core.graphs.spatial import OPPOSITES, Extreme, extremes_of
from vlparse_core.structure import Node, NodeType
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.syntax.tokeniser import word_of
from vlparse_core.vision.colours import BASIC_COLOURS

_AS_BASIC = {"grey": "gray", "tan": "brown", "beige": "brown", "navy": "blue", "maroon": "red"}
_COUNTS = {"one": 1, "single": 1, "eleven": 11, "twelve": 12, "dozen": 12} | {
    name: int(digits) for name, digits in lexicon.NUMBERS.items()
}
_LONGEST_PHRASE = 6  # In words. Among more, a detector loses sight of the noun.
_RANKS = {"second": 1, "third": 2, "fourth": 3, "2nd": 1, "3rd": 2, "4th": 3}
_PRONOUNS = {"he": "man", "she": "woman", "they": "person", "someone": "person", "somebody": "person"}
_PRONOUNS |= dict.fromkeys(("anyone", "anybody", "everyone", "everybody", "nobody"), "person")
_STAND_INS = frozenset({"one", "ones", "other", "others", "another", *lexicon.NUMBERS})
_VAGUE = frozenset({"something", "anything", "everything", "nothing", "thing", "things", "object", "objects", "stuff"})


@dataclass(frozen=True)
class Thing:
    """An object of the scene graph that a box can hold.

    `noun` names one member, such as "tennis ball", and is empty for "something". `phrase` is the matcher's text for it,
    if that serves. It is the `rank`-th, from 0, towards its `extremes`, and a pronoun such as "its" gives its
    `owner`.
    """

    node: Node
    noun: str
    phrase: str | None
    is_plural: bool
    number: int | None
    colours: tuple[str, ...]
    extremes: tuple[Extreme, ...]
    rank: int
    owner: int | None

    @cached_property
    def kind(self) -> str:
        """The last noun, or "person" for any person."""
        last = self.noun.rpartition(" ")[2]
        return "person" if lexicon.is_person(last) else last

    @property
    def is_alive(self) -> bool:
        return self.kind == "person" or self.kind in lexicon.ANIMALS

    @property
    def is_garment(self) -> bool:
        return lexicon.is_garment(self.kind)

    @property
    def is_part(self) -> bool:
        return self.kind in lexicon.BODY_PARTS


def things_of(graph: Sequence[Node], caption: TypedCaption) -> dict[int, Thing]:
    """The graph's objects by their head tokens, without those that name no thing, as "day" and "fun" do."""
    objects = [node for node in graph if node.type == NodeType.OBJECT]
    phrases = {token: mention.phrase for mention in caption.mentions for token in mention.nouns}
    owners = {token: node.head for node in objects for token in node.tokens if caption.tag(token) == "PRP$"}
    starts = {token: min(one.nouns.start, one.modifiers.start) for one in caption.mentions for token in one.nouns}
    things: dict[int, Thing] = {}
    for node in objects:
        *before, last = node.label.split() or [""]
        if lexicon.names_no_thing(last, is_compound=bool(before)):
            continue
        attributes = [one for one in graph if one.of == node.id and not one.negated]
        is_part = singular(last) in lexicon.BODY_PARTS  # A left hand is its owner's left.
        sides = [word for word in before if word in lexicon.SIDES and not is_part]
        named = [word for word in before if word not in sides]
        noun = _noun(named, last, caption.tag(node.head), things)
        has_noun = caption.tag(node.head) != "PRP" and noun.endswith(singular(last)) and bool(noun)
        has_noun &= len(phrases.get(node.head, "").replace("-", " ").split()) <= _LONGEST_PHRASE
        places = [*sides, *(_with_side(one, caption) for one in attributes if not is_part)]
        denied = (one for other in graph if other.of == node.id and other.negated for one in extremes_of(other.label))
        number = next(filter(None, (count_of(one.label) for one in attributes)), None)
        things[node.head] = Thing(
            node,
            noun,
            phrases.get(node.head) if has_noun else None,
            is_plural_object(node, caption),
            number or count_of(last),
            tuple(dict.fromkeys(colour for one in (node, *attributes) for colour in colours_of(one))),
            (
                *(one for place in places for one in extremes_of(place)),
                *(OPPOSITES[one] for one in denied if one in OPPOSITES),
            ),
            next((_RANKS[one.label] for one in attributes if one.label in _RANKS), 0),
            owners.get(starts.get(node.head, node.head) - 1),
        )
    return things


def count_of(label: str) -> int | None:
    """The number that an attribute states, up to a dozen. Larger ones are more often years and sizes."""
    count = int(label) if label.isascii() and label.isdigit() and len(label) < 3 else _COUNTS.get(label)
    return count if count and count <= _COUNTS["dozen"] else None


def colours_of(node: Node) -> list[str]:
    """The basic colours that a node names, as "dark red", "black-and-white" and the object of "dressed in blue" do."""
    words = [_AS_BASIC.get(word, word) for word in node.label.replace("-", " ").split()]
    is_colour = words and words[-1] in BASIC_COLOURS and (node.type == NodeType.ATTRIBUTE or words != ["orange"])
    return [word for word in words if word in BASIC_COLOURS] if is_colour else []


def _noun(before: Sequence[str], last: str, tag: str, earlier: dict[int, Thing]) -> str:
    """The noun for one member. A pronoun or "one" gets that of what it stands for."""
    pronoun = lexicon.PRONOUNS.get(last, last)
    if pronoun in _PRONOUNS:
        return _PRONOUNS[pronoun]
    if last in _STAND_INS:
        alive = (thing.noun for thing in reversed(earlier.values()) if thing.is_alive or thing.is_plural)
        return next(alive, "")
    if last in _VAGUE or pronoun == "it":
        return ""
    if last in lexicon.COLOURS and last not in ("orange", "cream", "gold", "silver", "bronze"):
        return "outfit"  # "dressed in black"
    return " ".join([*before, last if last in lexicon.PAIRED or tag in ("NN", "NNP") else singular(last)])


def _with_side(attribute: Node, caption: TypedCaption) -> str:
    """An attribute's label, with a side that follows it and has no node: "at the top" in "at the top right"."""
    following = word_of(caption.text(max(attribute.tokens, default=attribute.head) + 1))
    return f"{attribute.label} {following}" if following in ("left", "right") else attribute.label


def is_plural_object(thing: Node, caption: TypedCaption) -> bool:
    """Whether the object's head is plural, or a word before it makes it so, as in "a herd of sheep"."""
    nouns = (token for token in thing.tokens if token < thing.head and caption.text(token + 1).lower() == "of")
    return any(caption.is_plural(token) and caption.text(token).lower() != "one" for token in (thing.head, *nouns))
