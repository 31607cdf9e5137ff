"""Conjunctions and prepositions of several words, which parsers take apart: "as well as", "such as", "bigger than"."""

from vlparse_core.graphs.phrases import phrase_after
from vlparse_core.graphs.words import Word, step

# Each conjunction, with whether it denies what follows it.
_CONJUNCTIONS = {("as", "well", "as"): False, ("rather", "than"): True, ("instead", "of"): True}
_AMOUNTS = ("more", "less", "fewer")


@step(forms[0] for forms in _CONJUNCTIONS)
def conjunction(word: Word) -> None:
    """Coordinate the nouns of "a pot as well as a cup". In "tea instead of coffee", the second is denied."""
    parts = [word]
    while (forms := tuple(part.form for part in parts)) not in _CONJUNCTIONS:
        if len(parts) == max(map(len, _CONJUNCTIONS)) or not (after := parts[-1].following):
            return
        parts.append(after)
    first = word.preceding.preceding if word.preceding and word.preceding.form == "," else word.preceding
    second, opening = phrase_after(parts[-1]), parts[-1].following
    if not (first and first.is_noun and first.relation != "aside" and second and opening):
        return
    for part in parts:
        for dependent in list(part.dependents):
            dependent.attach(part.head, part.relation if not part.head else dependent.relation)
    second.attach(first, "conj")
    second.is_denied = _CONJUNCTIONS[forms]
    word.attach(first, "cc")
    word.tag, word.following, opening.preceding = "CC", opening, word
    for part in parts[1:]:
        part.set_aside()


@step("such", "JJR", "RBR")
def comparison(word: Word) -> None:
    """Make one preposition of "such as", and of "bigger than"."""
    link = word.following
    if not link or link.form != ("as" if word.form == "such" else "than") or word.form in _AMOUNTS:
        return
    if link.child("pobj") and word.head and word.relation != "conj" and not word.child("conj"):
        word.give_way(link, word.dependents)
        word.attach(link, "fixed")
        link.relation, word.tag = "prep", "RB"
