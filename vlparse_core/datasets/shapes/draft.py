"""The words and phrases of the captions, with the tags, arcs and nodes that go with them."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from vlparse_core.datasets.shapes.picture import Fact, Position, Shape, descriptions
from vlparse_core.structure import ROOT, BoxedPhrase, JointParse, Node, NodeType
from vlparse_core.structure.alignment import head_alignments
from vlparse_core.structure.box import union


class Verb(NamedTuple):
    """The forms of a verb, in the active or the passive."""

    lemma: str
    present: str
    participle: str  # The present one in the active, and the past one in the passive.
    is_passive: bool = False


class PrepositionWord(NamedTuple):
    """One word of a preposition such as "in front of".

    `head` is a place among the preposition's words, from 0, or None for the word that they all hang from.
    """

    text: str
    tag: str
    relation: str
    head: int | None = None


Preposition = tuple[PrepositionWord, ...]  # Its object hangs from its last word, and its first IN heads its node.


class Predicate(NamedTuple):
    """One way to say a position. With no verb, the copula stands in. With no preposition, the verb is transitive."""

    verb: Verb | None
    preposition: Preposition = ()


_PLACING_VERBS = (
    None,
    None,
    Verb("sit", "sits", "sitting"),
    Verb("lie", "lies", "lying"),
    Verb("place", "places", "placed", is_passive=True),
)
_IN_FRONT_OF = (
    PrepositionWord("in", "IN", "prep"),
    PrepositionWord("front", "NN", "pobj", 0),
    PrepositionWord("of", "IN", "prep", 1),
)
_NEXT_TO = (PrepositionWord("next", "RB", "advmod"), PrepositionWord("to", "IN", "prep", 0))


def _to_the(side: str) -> Preposition:
    to, of = PrepositionWord("to", "IN", "prep"), PrepositionWord("of", "IN", "prep", 2)
    return (to, PrepositionWord("the", "DT", "det", 2), PrepositionWord(side, "NN", "pobj", 0), of)


def _placed(*prepositions: str | Preposition) -> list[Predicate]:
    spelt = [(PrepositionWord(words, "IN", "prep"),) if isinstance(words, str) else words for words in prepositions]
    return [Predicate(verb, words) for words in spelt for verb in _PLACING_VERBS]


def _passive(verb: Verb, participle: str) -> Predicate:
    return Predicate(verb._replace(participle=participle, is_passive=True), (PrepositionWord("by", "IN", "agent"),))


_OVERLAP, _SURROUND = Verb("overlap", "overlaps", "overlapping"), Verb("surround", "surrounds", "surrounding")

# A predicate that stands several times is drawn more often.
PREDICATES = {
    Position.ABOVE: _placed("above"),
    Position.BELOW: _placed("below", "under"),
    Position.LEFT: _placed(_to_the("left")),
    Position.RIGHT: _placed(_to_the("right")),
    Position.BESIDE: _placed("beside", _NEXT_TO),
    Position.IN_FRONT: [*_placed(_IN_FRONT_OF), *[Predicate(_OVERLAP)] * 3],
    Position.BEHIND: [*_placed("behind"), *[_passive(_OVERLAP, "overlapped")] * 3],
    Position.INSIDE: [*_placed("inside"), *[_passive(_SURROUND, "surrounded")] * 3],
    Position.AROUND: [Predicate(_SURROUND), Predicate(Verb("contain", "contains", "containing"))],
}


class CaptionDraft:
    """A caption that is being written from left to right.

    Each phrase adds its words, arcs and nodes together, so the gold needs no analysis. A method returns the token at
    the top of what it wrote, and node ids are head tokens.
    """

    def __init__(self, shapes: Sequence[Shape], rng: random.Random) -> None:
        self.shapes = shapes
        self.rng = rng
        self._words: list[tuple[str, str, str]] = []
        self._arcs: dict[int, tuple[int, str]] = {}
        self._nodes: list[Node] = []
        self._phrases: list[BoxedPhrase] = []
        self._named: dict[Shape, tuple[str, ...]] = {}

    def word(self, text: str, tag: str, lemma: str | None = None) -> int:
        self._words.append((text, tag, lemma or text))
        return len(self._words)

    def attach(self, head: int, **children: int) -> int:
        """Hang each child from the head, by the relation that its keyword names."""
        self._arcs |= {child: (head, relation) for relation, child in children.items()}
        return head

    def noun(self, shape: Shape, bare: bool = False) -> int:
        """Write a phrase that fits this shape alone, unless it is `bare` of adjectives.

        A second mention takes "the".
        """
        is_definite = bare or shape in self._named or self.rng.random() < 0.2
        chosen = () if bare else self.adjectives(shape)
        adjectives = self._named.setdefault(shape, chosen)
        article = "the" if is_definite else "an" if (*adjectives, shape.kind)[0][0] in "aeiou" else "a"
        first = self.word(article, "DT")
        modifiers = [self.word(adjective, "JJ") for adjective in adjectives]
        noun = self.attach(self._object(self.word(shape.kind, "NN"), first, [shape]), det=first)
        for modifier in modifiers:
            self.attach(noun, amod=self.attribute(modifier, noun))
        return noun

    def adjectives(self, shape: Shape) -> tuple[str, ...]:
        """A random choice of adjectives with which the shape's noun fits no other."""
        return self.rng.choice(descriptions(shape, self.shapes))

    def two(self, twins: Sequence[Shape]) -> int:
        """Write a phrase such as "two circles" for two shapes of one kind."""
        number, kind = self.word("two", "CD"), twins[0].kind
        noun = self._object(self.word(kind + ("es" if kind.endswith("s") else "s"), "NNS", kind), number, twins)
        return self.attach(noun, nummod=self.attribute(number, noun))

    def attribute(self, token: int, noun: int) -> int:
        """Make a token an attribute of a noun."""
        return self._node(NodeType.ATTRIBUTE, [token], token, of=noun)

    def copula(self) -> int:
        return self.word("is", "VBZ", "be")

    def clause(self, fact: Fact, noun: int, subject: int | None) -> tuple[int, int]:
        """Write a finite verb and what follows, said of `noun`. Returns the verb and the object's noun.

        `subject` is the word that hangs from the verb: the noun itself, a pronoun, or none after "and".
        """
        verb, preposition = self.predicate(fact)
        is_passive = verb is not None and verb.is_passive
        if verb is None:
            top = self.copula()
        elif is_passive or self.rng.random() < 0.3:
            auxiliary = self.copula()
            top = self.attach(self._participle(verb), **{"auxpass" if is_passive else "aux": auxiliary})
        else:
            top = self.word(verb.present, "VBZ", verb.lemma)
        if subject:
            self.attach(top, **{"nsubjpass" if is_passive else "nsubj": subject})
        return top, self._relate(noun, top, preposition, fact.object)

    def modified(self, fact: Fact) -> int:
        """Write a noun with a participle or a preposition after it: "a circle sitting above a star"."""
        noun = self.noun(fact.subject)
        self.modifier(self.predicate(fact), noun, fact.object)
        return noun

    def predicate(self, fact: Fact, terse: bool = False) -> Predicate:
        """A random way to say a fact. A `terse` one has no verb that only places its subject, as "sitting" does."""
        ways = PREDICATES[fact.position]
        return self.rng.choice([way for way in ways if not (terse and way.verb and way.verb in _PLACING_VERBS)])

    def modifier(self, way: Predicate, noun: int, shape: Shape, verb: int | None = None) -> tuple[int | None, int]:
        """Write a participle or a preposition that relates `noun` to a shape, and hang it from `verb` or the noun.

        Returns the participle, if there is one, and the shape's noun.
        """
        if way.verb is None:
            return None, self._relate(noun, None, way.preposition, shape, verb)
        participle = self._participle(way.verb)
        self.attach(verb or noun, **{"advcl" if verb else "acl": participle})
        return participle, self._relate(noun, participle, way.preposition, shape)

    def finished(self, root: int, name: str, image: str) -> JointParse:
        """The caption's gold, with a full stop added."""
        self.attach(ROOT, root=self.attach(root, punct=self.word(".", ".")))
        (first, *rest), tags, lemmas = zip(*self._words, strict=True)
        heads, relations = zip(*(self._arcs[token] for token in range(1, len(tags) + 1)), strict=True)
        graph = tuple(sorted(self._nodes, key=lambda node: node.head))
        return JointParse(
            id=name,
            image=image,
            tokens=(first.capitalize(), *rest),
            tags=tags,
            lemmas=lemmas,
            heads=heads,
            relations=relations,
            scene_graph=graph,
            alignments=head_alignments(graph, len(tags)),
            boxed_phrases=tuple(self._phrases),
        )

    def _participle(self, verb: Verb) -> int:
        return self.word(verb.participle, "VBN" if verb.is_passive else "VBG", verb.lemma)

    def _relate(
        self, noun: int, verb: int | None, preposition: Preposition, shape: Shape, site: int | None = None
    ) -> int:
        """Write the preposition, if there is one, and the object, whose noun is returned.

        The preposition hangs from its verb. With none, it hangs from `site`, or else from the noun.
        """
        tokens = [self.word(word.text, word.tag) for word in preposition]
        for token, word in zip(tokens, preposition, strict=True):
            self.attach((verb or site or noun) if word.head is None else tokens[word.head], **{word.relation: token})
        target = self.noun(shape)
        spanned = [verb, *tokens] if verb else tokens
        self.attach(spanned[-1], **{"pobj" if preposition else "dobj": target})
        head = next((token for token, word in zip(tokens, preposition, strict=True) if word.tag == "IN"), spanned[0])
        self._node(NodeType.RELATIONSHIP, spanned, head, subject=noun, object=target)
        return target

    def _object(self, noun: int, first: int, shapes: Sequence[Shape]) -> int:
        boxes = tuple(shape.box for shape in shapes)
        self._phrases.append(BoxedPhrase(tuple(range(first, noun + 1)), noun, boxes, (shapes[0].kind,)))
        return self._node(NodeType.OBJECT, [noun], noun, box=union(boxes))

    def _node(self, kind: NodeType, tokens: Sequence[int], head: int, **arguments: Any) -> int:
        words = [self._words[token - 1] for token in tokens]
        label = " ".join(text for text, _, lemma in words if lemma != "be")
        self._nodes.append(Node(head, kind, label, tuple(tokens), head, **arguments))
        return head
