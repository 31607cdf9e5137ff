"""The words of a tree as the reader sees them: each knows its head, its dependents and its neighbours."""

from bisect import insort
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from vlparse_core.graphs import lexicon
from vlparse_core.graphs.inflection import base_form, singular
from vlparse_core.structure.sentence import ADJECTIVE_TAGS, ADVERB_TAGS, NOUN_TAGS, PREPOSITION_TAGS, VERB_TAGS
from vlparse_core.structure.tree import Heads

FINITE_TAGS = frozenset({"VBZ", "VBP", "VBD"})
_TOKEN = attrgetter("token")


class Role(StrEnum):
    """What a word does in the caption, where its tag and its relation do not say."""

    PLAIN = ""
    PUNCTUATION = "punctuation"  # With emoji and interjections.
    FRAME = "frame"  # "A photo of", "there is".
    ABSTRACT = "abstract"  # A noun for what no box can hold.
    PLACE = "place"  # The "front" of "in front of".
    COLLECTIVE = "collective"  # The "group" of "a group of".
    COPULA = "copula"  # In any language.


@dataclass(eq=False, slots=True)
class Word:
    """A word of a tree. `token` counts from 1, `sentence` from 0, and `form` is in lower case.

    `preceding` and `following` stay within the sentence. Only `attach` changes the tree, which so never has a cycle.
    """

    token: int
    form: str
    tag: str
    relation: str
    sentence: int = 0
    is_given: bool = False  # The data itself calls the word an object.
    role: Role = Role.PLAIN
    is_denied: bool = False  # Of a predicate, "not on"; of a thing, "no cars".
    is_shared: bool = False  # It is said of all its head's conjuncts.
    name: str = ""  # An object's label, where that is not its own word.
    referents: tuple["Word", ...] = field(default=(), repr=False)  # The first mentions of what it names again.
    head: "Word | None" = field(default=None, repr=False)
    dependents: list["Word"] = field(default_factory=list, repr=False)
    preceding: "Word | None" = field(default=None, repr=False)
    following: "Word | None" = field(default=None, repr=False)

    def children(self, *relations: str) -> list["Word"]:
        """The dependents that have one of these relations, from left to right."""
        return [word for word in self.dependents if word.relation in relations] if self.dependents else []

    def child(self, *relations: str) -> "Word | None":
        """The first dependent that has one of these relations."""
        for word in self.dependents:
            if word.relation in relations:
                return word
        return None

    def conjuncts(self) -> list["Word"]:
        """The word and those coordinated with it after it, whether they hang from the first or form a chain."""
        found = [self]
        for word in found:
            for dependent in word.dependents:
                if dependent.relation == "conj":
                    found.append(dependent)
        return sorted(found, key=_TOKEN) if len(found) > 2 else found

    def subtree(self) -> list["Word"]:
        found = [self]
        for word in found:
            found += word.dependents
        return found

    def ancestors(self) -> Iterator["Word"]:
        word = self.head
        while word:
            yield word
            word = word.head

    def is_under(self, other: "Word") -> bool:
        word = self.head if other.dependents else None
        while word and word is not other:
            word = word.head
        return word is other

    def attach(self, head: "Word | None", relation: str) -> None:
        """Hang the word from another. If that one was under it, that one first takes its place."""
        if head is self:
            return
        if head is not self.head:
            if head and head.is_under(self):
                head.attach(self.head, self.relation)
            if self.head:
                self.head.dependents.remove(self)
            self.head = head
            if head:
                insort(head.dependents, self, key=_TOKEN)
        self.relation = relation

    def hang_from(self, upper: "Word", upper_relation: str, relation: str) -> None:
        """Give this word's place in the tree to `upper`, and become its child."""
        upper.attach(self.head, upper_relation)
        self.attach(upper, relation)

    def give_way(self, heir: "Word", dependents: Iterable["Word"]) -> None:
        """Give this word's place in the tree, and some of its dependents, to `heir`."""
        heir.attach(self.head, self.relation)
        for word in list(dependents):
            word.attach(heir, word.relation)

    def set_aside(self, role: Role = Role.FRAME) -> None:
        """Take the word and all under it out of the tree. They then give no node, and no rule meets them."""
        self.attach(None, "aside")
        for word in self.subtree():
            word.role, word.relation, word.head, word.dependents = role, "aside", None, []

    @property
    def first_conjunct(self) -> "Word":
        word = self
        while word.relation == "conj" and word.head:
            word = word.head
        return word

    @property
    def before_phrase(self) -> "Word | None":
        """The word before this one and all its dependents, other than a conjunction that opens them."""
        word = self
        while first := next((one for one in word.dependents if one.token < word.token and one.tag != "CC"), None):
            word = first
        return word.preceding

    @property
    def lemma(self) -> str:
        """The base form that the word has if it is a verb."""
        return base_form(self.form)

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
        return self.tag in PREPOSITION_TAGS or (self.relation == "prep" and self.tag not in VERB_TAGS)

    @property
    def is_copula(self) -> bool:
        return (self.form in lexicon.COPULAS and self.tag in VERB_TAGS) or self.role is Role.COPULA

    @property
    def is_finite(self) -> bool:
        """Whether the word is a verb with a tense, its own or an auxiliary's."""
        return self.tag in FINITE_TAGS or any(
            word.tag in FINITE_TAGS or word.tag == "MD" for word in self.children("aux", "auxpass")
        )

    @property
    def is_animate(self) -> bool:
        return (noun := singular(self.form)) in lexicon.ANIMALS or lexicon.is_person(noun)

    @property
    def is_plural(self) -> bool:
        """Whether the noun is plural, by its tag or, since universal tags have no number, by its form."""
        looks_plural = self.form.endswith("s") and not self.form.endswith(("ss", "us", "is", "as", "ns"))
        return self.tag in ("NNS", "NNPS") or self.form in lexicon.PLURALS or (self.tag == "NN" and looks_plural)


def linked_words(forms: Sequence[str], tags: Sequence[str], heads: Heads, relations: Sequence[str]) -> list[Word]:
    """The words of a tree, or of several, each of which is a sentence. A word with no head is a root."""
    words = [Word(token, *columns) for token, columns in enumerate(zip(forms, tags, relations, strict=True), 1)]
    for word, head in zip(words, heads, strict=True):
        if head:
            word.head = words[head - 1]
            word.head.dependents.append(word)
    roots = [word for word in words if not word.head]
    for number, root in enumerate(roots[1:], 1):
        for word in root.subtree():
            word.sentence = number
    for before, after in pairwise(words):
        if before.sentence == after.sentence:
            before.following, after.preceding = after, before
    return words


class Step(NamedTuple):
    """A change to the tree, which is made at each word that has one of the `cues` as its form or its tag."""

    change: Callable[[Word], None]
    cues: frozenset[str]


def step(*cues: str | Iterable[str]) -> Callable[[Callable[[Word], None]], Step]:
    """Make a `Step` of a function, given its cues singly or in sets."""
    every = frozenset(cue for some in cues for cue in ([some] if isinstance(some, str) else some))
    return lambda change: Step(change, every)


def take_steps(words: Sequence[Word], steps: Iterable[Step]) -> None:
    """Make each change in turn over the whole text. Most have no cue in a given caption, and cost nothing."""
    present = {word.form for word in words} | {word.tag for word in words}
    for change, cues in steps:
        if not cues.isdisjoint(present):
            for word in words:
                if (word.form in cues or word.tag in cues) and (word.relation != "aside" or word.tag == ","):
                    change(word)
                    present.add(word.tag)
