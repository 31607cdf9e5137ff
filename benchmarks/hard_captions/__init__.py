"""Whole scene graphs right, on model-labelled captions of ten kinds that are hard to parse.

A line of `dev.jsonl` or `test.jsonl` has a `kind`, a `text` and the `facts` of its graph. A fact is an object
`["dog"]`, an attribute `["mane", "white"]` or a relationship `["man", "rides", "horse"]`, and a `!` before its second
word negates it. Each name in a caption's facts is one object, called by its head word. A relationship is called by one
key word: the verb of a direct object, a preposition, a place word such as "left", or the 's of a possessive.

Tune on `dev` alone.
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vlparse_core.inference.parser import Parser
from vlparse_core.structure import Failure, JointParse, NodeType, Pair
from vlparse_core.syntax.tokeniser import word_of

Fact = tuple[str, ...]
NEGATED = "!"


@dataclass(frozen=True)
class HardCaption:
    kind: str
    text: str
    facts: tuple[Fact, ...]

    @property
    def graph(self) -> list[Fact]:
        """The facts, with one of its own for each object that they name."""
        objects = dict.fromkeys(name for fact in self.facts for name in fact[::2])
        return [(name,) for name in objects] + [fact for fact in self.facts if len(fact) > 1]


def read_captions(split: str) -> list[HardCaption]:
    lines = Path(__file__).with_name(f"{split}.jsonl").read_text(encoding="utf-8").splitlines()
    return [HardCaption(row["kind"], row["text"], tuple(map(tuple, row["facts"]))) for row in map(json.loads, lines)]


def parse_captions(captions: Sequence[HardCaption], checkpoint: str = "default") -> list[JointParse | Failure]:
    """The captions' parses, from their words alone."""
    return Parser.load(checkpoint).parse_all([Pair(id=index, text=one.text) for index, one in enumerate(captions)])


def parsed_facts(parse: JointParse | Failure) -> list[Fact]:
    """A fact for each node. A relationship has all its words, with spaces between them."""
    if isinstance(parse, Failure):
        return []
    words = ["", *map(word_of, parse.tokens)]
    names = {node.id: words[node.head] for node in parse.scene_graph}
    facts: list[Fact] = []
    for node in parse.scene_graph:
        if node.type == NodeType.OBJECT:
            facts.append((names[node.id],))
            continue
        tokens = node.tokens if node.type == NodeType.RELATIONSHIP else (node.head,)
        subject, *others = (names[argument] for argument in node.arguments if argument is not None)
        facts.append((subject, NEGATED * node.negated + " ".join(words[token] for token in tokens), *others))
    return facts


def is_right(caption: HardCaption, parse: JointParse | Failure) -> bool:
    """Whether the parse has the caption's objects, attributes and relationships, with none missing and none extra."""
    return _pair_off(caption.graph, parsed_facts(parse))


def score(captions: Sequence[HardCaption], parses: Sequence[JointParse | Failure]) -> dict[str, tuple[int, int]]:
    """The number of whole graphs right and the number of captions, for each kind and then for `all`."""
    totals = Counter(caption.kind for caption in captions)
    right = Counter(caption.kind for caption, parse in zip(captions, parses, strict=True) if is_right(caption, parse))
    return {kind: (right[kind], total) for kind, total in totals.items()} | {"all": (right.total(), totals.total())}


def _pair_off(expected: list[Fact], parsed: list[Fact]) -> bool:
    """Whether each expected fact can take a parsed fact of its own, with none left over."""
    if not expected:
        return not parsed
    return any(
        _matches(expected[0], fact) and _pair_off(expected[1:], parsed[:index] + parsed[index + 1 :])
        for index, fact in enumerate(parsed)
    )


def _matches(expected: Fact, parsed: Fact) -> bool:
    if len(expected) < 3 or len(parsed) < 3:
        return expected == parsed
    return (
        expected[::2] == parsed[::2]
        and expected[1].startswith(NEGATED) == parsed[1].startswith(NEGATED)
        and expected[1].removeprefix(NEGATED) in parsed[1].removeprefix(NEGATED).split()
    )
