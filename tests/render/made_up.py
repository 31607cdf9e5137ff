"""Made-up parses with brackets or triples, and their gold."""

from dataclasses import replace

from vlparse_core.structure import Bracket, JointParse, Node, NodeType


def bracketed(text, *brackets, **fields):
    tokens = tuple(text.split())
    own = tuple(Bracket(*one) for one in brackets)
    return JointParse(tokens=tokens, **{"heads": (None,) * len(tokens), "brackets": own} | fields)


STAR = "A large orange star sits beside a green circle ."
GOLD = bracketed(STAR, (1, 10, "S"), (1, 4, "NP"), (5, 9, "S"), (5, 9, "VP"), (6, 9, "PP"), (7, 9, "NP"), (5, 5, "V"))
# The third bracket differs from the gold's only in its full stop, and the last two cross.
GUESS = bracketed(STAR, (1, 10), (1, 4), (5, 10), (7, 9), (3, 4), (5, 6), (4, 5))
TREE = replace(GUESS, brackets=None, heads=(4, 4, 4, 5, 0, 5, 9, 9, 6, 5))


def with_triples(text, *triples, **fields):
    """A parse whose graph states the triples. A node has the words of its label, if the caption has them."""
    tokens, nodes = text.split(), {}

    def add(name, kind, label, **own):
        found = tuple(tokens.index(word) + 1 for word in label.split() if word in tokens)
        nodes.setdefault(name, Node(name, kind, label, found, max(found, default=0), **own))
        return name

    for number, (subject, *rest) in enumerate(triples, 1):
        add(subject, NodeType.OBJECT, subject, triple=None if rest else number)
        if rest and rest[0] == "is":
            add(str(number), NodeType.ATTRIBUTE, rest[1], of=subject, triple=number)
        elif rest:
            target = add(rest[1], NodeType.OBJECT, rest[1])
            add(str(number), NodeType.RELATIONSHIP, rest[0], subject=subject, object=target, triple=number)
    return JointParse(tokens=tuple(tokens), heads=(None,) * len(tokens), scene_graph=tuple(nodes.values()), **fields)


CUPS = "Two white mugs are standing on a tray near the kettle ."
GOLD_GRAPH = with_triples(
    CUPS, ("mugs", "is", "2"), ("mugs", "is", "white"), ("mugs", "stand upon", "tray"), ("tray", "near", "kettle")
)
GUESSED_GRAPH = with_triples(
    CUPS, ("mugs", "is", "2"), ("mugs", "is", "white"), ("tray", "stand upon", "mugs"), ("saucer",)
)
