"""Worked examples of brackets and of triples, as lines of `parses.jsonl` would give them."""

from vlparse_core.formats.jsonl import from_record


def parse(text, **keys):
    return from_record({"tokens": text.split(), **keys})


def gold_brackets():
    """Without the whole sentences, they have 3, 4 and 0 spans."""
    return [
        parse("A cat sleeps on mats .", id="cat", brackets=[[1, 6, "S"], [1, 2, "NP"], [3, 5, "VP"], [4, 5, "PP"]]),
        parse(
            "Two men , tired , sit in the sun",
            id="men",
            brackets=[[1, 5, "NP"], [1, 2, "NP"], [4, 4, "ADJP"], [7, 9, "PP"], [8, 9, "NP"], [8, 9, "NX"]],
        ),
        parse("Dogs run .", id="dogs", brackets=[[1, 3, "S"], [1, 2, "S"]]),
    ]


def predicted_brackets():
    """It matches 2 spans with 3, then 3 with 3, and then has none."""
    spans = ([[1, 2], [3, 6], [3, 4]], [[1, 3], [1, 4], [8, 9]], [])
    return [
        parse(" ".join(one.tokens), id=one.id, brackets=own) for one, own in zip(gold_brackets(), spans, strict=True)
    ]


def implying_trees():
    """Their subtrees are the gold's spans, but for "A cat" and "Two men"."""
    heads = ([2, 0, 2, 3, 4, 2], [2, 6, 2, 2, 2, 0, 6, 9, 7], [2, 0, 2])
    return [parse(" ".join(one.tokens), id=one.id, heads=own) for one, own in zip(gold_brackets(), heads, strict=True)]


def gold_triples():
    return [
        parse("a man rides a brown horse", id="man", triples=[["man", "ride", "horse"], ["horse", "is", "brown"]]),
        parse("the sky", id="sky", triples=[["sky"]]),
    ]


def predicted_triples():
    """It reverses the relationship."""
    triples = [["Horse", "ride", "man"], ["horse", "is", "brown"]]
    return [parse("a man rides a brown horse", id="man", triples=triples), gold_triples()[1]]
