"""Captions as parses with the brackets and tags of the shipped constituency parser."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from vlparse_core.errors import VlparseError
from vlparse_core.structure import Bracket, Failure, JointParse, Pair
from vlparse_core.structure.sentence import by_sentence
from vlparse_core.syntax.analyser import sentences_of
from vlparse_core.syntax.constituency import ConstituencyParser

_parser = cache(ConstituencyParser.load)


def bracketed(pairs: Sequence[Pair | Failure]) -> Iterator[JointParse | Failure]:
    """Each caption's parse, in which each sentence has its own tree. One past the limits gives a failure."""
    captions = list(map(_bare, pairs))
    usable = (one for one in captions if isinstance(one, JointParse))
    sentences = [own for one in usable for own in by_sentence(one.tokens, one.sentences)]
    trees = iter(_parser().parse(sentences) if sentences else ())
    for caption in captions:
        if isinstance(caption, Failure):
            yield caption
            continue
        own = [(first, next(trees)) for first, _ in caption.sentence_spans]
        spans = (Bracket(first + a, first + b - 1, label) for first, tree in own for label, a, b in tree.spans())
        yield replace(
            caption, tags=tuple(leaf.label for _, tree in own for leaf in tree.leaves()), brackets=tuple(spans)
        )


def _bare(pair: Pair | Failure) -> JointParse | Failure:
    if isinstance(pair, Failure):
        return pair
    try:
        tokens, sentences = sentences_of(pair)
    except VlparseError as error:
        return Failure(pair.id, str(error))
    return JointParse(id=pair.id, image=pair.image, tokens=tokens, heads=(None,) * len(tokens), sentences=sentences)
