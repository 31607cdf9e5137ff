"""A word that knows its place in the tree, so that a rule can be written as a question about it."""

from dataclasses import dataclass, field

from vlparse_core.structure.sentence import ADJECTIVE_TAGS, ADVERB_TAGS, NOUN_TAGS, PREPOSITION_TAGS, VERB_TAGS


@dataclass(eq=False)
class Word:
    """A word of a typed tree.

    `token` counts from 1, and `form` is in lower case. `is_given` says that the data itself calls the word an object.
    """

    token: int
    form: str
    tag: str
    relation: str
    is_given: bool
    sentence: list["Word"] = field(repr=False)
    head: "Word | None" = field(default=None, repr=False)

    def children(self, *relations: str) -> list["Word"]:
        """The word's children that have one of these relations, or all of them if none is named."""
        return [word for word in self.sentence if word.head is self and (not relations or word.relation in relations)]

    def child(self, *relations: str) -> "Word | None":
        """The first child that has one of these relations."""
        return next(iter(self.children(*relations)), None)

    def conjuncts(self) -> list["Word"]:
        """The word and those coordinated with it, whether they hang from the first or form a chain."""
        return [self, *(word for child in self.children("conj") for word in child.conjuncts())]

    def hang_from(self, upper: "Word", upper_relation: str, relation: str) -> None:
        """Give this word's place in the tree to `upper`, and become its child."""
        upper.head, upper.relation = self.head, upper_relation
        self.head, self.relation = upper, relation

    @property
    def first_conjunct(self) -> "Word":
        return self.head.first_conjunct if self.head and self.relation == "conj" else self

    @property
    def following(self) -> "Word | None":
        return self.sentence[self.token] if self.token < len(self.sentence) else None

    @property
    def is_noun(self) -> bool:
        return self.tag in NOUN_TAGS

    @property
    def is_verb(self) -> bool:
        return self.tag in VERB_TAGS

    @property
    def is_adjective(self) -> bool:
        return self.tag in ADJECTIVE_TAGS

    @property
    def is_adverb(self) -> bool:
        return self.tag in ADVERB_TAGS

    @property
    def is_preposition(self) -> bool:
        return not self.is_verb and (self.tag in PREPOSITION_TAGS or self.relation == "prep")
