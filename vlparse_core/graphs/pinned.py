"""The reading from which the frozen gold of Flickr30k Entities is derived.

It has the reader's rules, but of the steps before them only three mends and its own lists of places and collectives.
It resolves no pronoun and sets no framing aside, so the reader can learn more without moving that gold.
"""

from collections.abc import Collection

from vlparse_core.graphs import conventions, lexicon, mending
from vlparse_core.graphs.reader import Reading
from vlparse_core.graphs.words import Role, linked_words, take_steps
from vlparse_core.structure import JointParse
from vlparse_core.structure.tree import check_tree
from vlparse_core.syntax.tokeniser import word_of

_STEPS = (mending.activity_as_noun, mending.next_to_as_infinitive, mending.noun_as_verb)
_ROLES = dict.fromkeys(lexicon.PINNED_PLACES, Role.PLACE) | dict.fromkeys(lexicon.PINNED_COLLECTIVES, Role.COLLECTIVE)


def rewrite_pinned(tree: JointParse, given_objects: Collection[int]) -> JointParse:
    """A typed tree with its rewriting and its scene graph, in which the tokens of `given_objects` are objects."""
    check_tree(tree.heads)
    relations = [conventions.clearnlp_relation(relation) for relation in tree.relations or ()]
    tags = [conventions.penn_tag(tag) for tag in tree.tags or ()]
    words = linked_words([word_of(token) for token in tree.tokens], tags, tree.heads, relations)
    for word in words:
        word.is_given, word.role = word.token in given_objects, _ROLES.get(word.form, Role.PLAIN)
        word.relation = "punct" if tree.is_punctuation(word.token) else word.relation
    conventions.raise_function_words(words)
    take_steps(words, _STEPS)
    return Reading(words).rewritten(tree)
