"""The separate places at which a caption names one node."""

from vlparse_core.structure import JointParse, Node, NodeType


def mentions(parse: JointParse, node: Node) -> list[tuple[int, ...]]:
    """The tokens of each mention of a node, in the caption's order.

    An object's adjacent nouns are one mention, and a pronoun or a group word is one of its own. The "of" after a group
    word is in none. Any other node is mentioned once.
    """
    tokens = sorted({node.head, *node.tokens})
    if node.type != NodeType.OBJECT:
        return [tuple(tokens)]
    runs: list[tuple[int, ...]] = []
    for token in tokens:
        if parse.tokens[token - 1].lower() == "of" and token != node.head:
            continue
        if runs and runs[-1][-1] == token - 1 and not {parse.tag(token - 1), parse.tag(token)} & {"PRP", "PRON"}:
            runs[-1] += (token,)
        else:
            runs.append((token,))
    return runs
