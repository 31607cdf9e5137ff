"""Typed trees from spaCy, which is an optional extra."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from vlparse_core.errors import SetupError
from vlparse_core.structure import ROOT, JointParse, Pair


def spacy_trees(model: str, captions: Iterable[Sequence[str] | Pair]) -> Iterator[JointParse]:
    """A typed tree for each caption, over its given tokens. `model` is an installed pipeline's name, or its folder.

    A pair with `sentences` gets a tree for each.
    """
    try:
        import spacy
        from spacy.tokens import Doc
    except ImportError as error:
        raise SetupError("spaCy is not installed. Run `pip install 'spacy>=3.8'`, or give trees as CoNLL.") from error
    try:
        pipeline = spacy.load(model, exclude=["ner"])
    except OSError as error:
        raise SetupError(f"spaCy has no model {model!r}. Get it with `python -m spacy download {model}`.") from error
    if not any("token.dep" in pipeline.get_pipe_meta(name).assigns for name in pipeline.pipe_names):
        raise SetupError(f"The spaCy model {model!r} has no parser. Choose one that has, such as en_core_web_sm.")

    def declared(caption: Sequence[str] | Pair) -> tuple[Doc, Any]:
        """The caption with its sentences declared, so that each gets one root."""
        tokens, spans = (caption.tokens or (), caption.sentences) if isinstance(caption, Pair) else (caption, None)
        firsts = {1, *(first for first, _ in spans or ())}
        return Doc(pipeline.vocab, list(tokens), sent_starts=[one + 1 in firsts for one in range(len(tokens))]), spans

    return (
        JointParse(
            tokens=tuple(word.text for word in document),
            tags=tuple(word.tag_ or word.pos_ or None for word in document),
            heads=tuple(ROOT if word.head == word else word.head.i + 1 for word in document),
            relations=tuple(word.dep_.lower() for word in document),
            lemmas=tuple(word.lemma_ or None for word in document),
            sentences=spans,
        )
        for document, spans in pipeline.pipe(map(declared, captions), as_tuples=True)
    )
