"""From tokens to typed captions, with given tags, the tagger's or induced word classes."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice
from typing import TypeVar

from vlparse_core.errors import VlparseError
from vlparse_core.prefetch import chunked
from vlparse_core.structure import Failure, Pair
from vlparse_core.structure.sentence import ENGLISH, PENN_TAGS, Span, TaggerName, by_sentence, check_caption
from vlparse_core.structure.tree import HeadError, check_within
from vlparse_core.syntax.node_types import AS_PENN, TypedCaption, type_caption, type_universal
from vlparse_core.syntax.sentences import split_text
from vlparse_core.syntax.tagger import shipped_tagger
from vlparse_core.syntax.word_classes import WordClasses, role_of, untyped

MAX_CHARACTERS = 50_000  # One endless token would pass the limit on tokens, and hold up the text encoder.
_CAPTIONS_A_CHUNK = 1024
_Entry = TypeVar("_Entry", Pair, Pair | Failure)


@dataclass(frozen=True)
class Analyser:
    """How one model types its captions: by tags, by its induced `classes`, or by both.

    One with no `tagger` passes over given tags too. With neither, it only marks the punctuation.
    """

    language: str
    tagger: TaggerName | None
    classes: WordClasses | None = None

    def with_tags(self, pairs: Iterable[_Entry]) -> Iterable[_Entry]:
        """The pairs, with the tagger's tags where they need them."""
        return with_tags(pairs, self.language, self.tagger) if self.tagger else pairs

    def usable(self, tags: Sequence[str] | None) -> Sequence[str] | None:
        """Given tags, unless they are some model's induced classes, or this one reads no tags."""
        return tags if self.tagger and not any(map(role_of, tags or ())) else None

    def sentences(
        self, tokens: Sequence[str], tags: Sequence[str] | None, sentences: Sequence[Span] | None
    ) -> list[TypedCaption]:
        """Each sentence with its node types, as if it stood alone."""
        if not self.tagger:
            return [self.classified(untyped(own)) for own in by_sentence(tokens, sentences)]
        tagged = analyse_sentences(tokens, self.usable(tags), self.language, sentences, self.tagger)
        return list(map(self.classified, tagged))

    def classified(self, caption: TypedCaption) -> TypedCaption:
        """The caption with any induced classes. They type its words, unless tags have."""
        if not self.classes:
            return caption
        own = self.classes.typed(caption.tokens)
        return replace(caption, classes=own.classes) if self.tagger else own


def checked_sentences(
    caption: str | Sequence[str], sentences: Sequence[Span] | None = None
) -> tuple[tuple[str, ...], tuple[Span, ...] | None]:
    """A caption's tokens, and its sentences if it has several. A caption that cannot be parsed is refused.

    Given `sentences` are kept. Without them a text is split, and tokens are not.
    """
    text = caption if isinstance(caption, str) else "".join(caption)
    if len(text) > MAX_CHARACTERS:
        raise VlparseError(f"The caption has {len(text):,} characters and the limit is {MAX_CHARACTERS:,}. Split it.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise VlparseError(
            f"Character {error.start + 1} of the caption is broken: half an emoji, or not UTF-8. Type it again."
        ) from error
    tokens, found = split_text(caption) if isinstance(caption, str) else (tuple(caption), None)
    check_caption(tokens, sentences := found if sentences is None else sentences)
    return tokens, tuple(sentences) if sentences and len(sentences) > 1 else None


def analyse_sentences(
    tokens: Sequence[str],
    tags: Sequence[str] | None,
    language: str,
    sentences: Sequence[Span] | None,
    tagger: TaggerName = TaggerName.GENERAL,
) -> list[TypedCaption]:
    """Each sentence with its node types, as if it stood alone."""
    each = by_sentence(tokens, sentences)
    each_tags = [None] * len(each) if tags is None else by_sentence(tags, sentences)
    return [analyse(own, own_tags, language, tagger) for own, own_tags in zip(each, each_tags, strict=True)]


def joined(sentences: Sequence[TypedCaption]) -> TypedCaption:
    """The sentences as one text, whose tokens are counted through."""
    if len(sentences) == 1:
        return sentences[0]
    placed = list(zip(accumulate((len(one.tokens) for one in sentences), initial=0), sentences, strict=False))

    def moved(tokens: range, by: int) -> range:
        return range(tokens.start + by, tokens.stop + by)

    return TypedCaption(
        tuple(token for one in sentences for token in one.tokens),
        tuple(tag for one in sentences for tag in one.tags),
        {token + before: kind for before, one in placed for token, kind in one.types.items()},
        frozenset(token + before for before, one in placed for token in one.auxiliaries),
        tuple(
            replace(mention, nouns=moved(mention.nouns, before), modifiers=moved(mention.modifiers, before))
            for before, one in placed
            for mention in one.mentions
        ),
    )


def analyse(
    tokens: Sequence[str], tags: Sequence[str] | None, language: str, tagger: TaggerName = TaggerName.GENERAL
) -> TypedCaption:
    """The caption with its node types. English takes Penn or universal tags, or none, and other languages universal."""
    if tags is None:
        if language != ENGLISH:
            raise VlparseError(
                f"The tagger knows English alone. Give universal `tags` for the language {language!r}, "
                "or train the model `induced`, which needs none."
            )
        return type_caption(tokens, shipped_tagger(tagger).tag(tokens))
    tags = [tag.upper() for tag in tags]
    if language == ENGLISH and PENN_TAGS.issuperset(tags):
        return type_caption(tokens, tags)
    if AS_PENN.keys() >= set(tags):
        return type_universal(tokens, tags)
    if language == ENGLISH:
        stranger = min((tag for tag in tags if tag not in PENN_TAGS), key=AS_PENN.__contains__)
        raise VlparseError(f"{stranger!r} is not a Penn tag. Give tags such as NN and VBZ, or leave them out.")
    stranger = next(tag for tag in tags if tag not in AS_PENN)
    raise VlparseError(f"{stranger!r} is not a universal tag. Give tags such as NOUN and VERB.")


def with_tags(pairs: Iterable[_Entry], language: str, tagger: TaggerName = TaggerName.GENERAL) -> Iterator[_Entry]:
    """The pairs, with the tagger's tags where they have none. It is several times faster on many captions at once.

    A pair that is tagged gets its text's tokens and sentences too, and each sentence is tagged by itself.
    """
    for chunk in chunked(pairs, _CAPTIONS_A_CHUNK):
        untagged = {}
        for place, pair in enumerate(chunk):
            if isinstance(pair, Pair) and pair.tags is None and language == ENGLISH:
                with suppress(VlparseError):  # It fails again, and is reported, when it is used.
                    untagged[place] = sentences_of(pair)
        every = [own for caption in untagged.values() for own in by_sentence(*caption)]
        tagged = iter(shipped_tagger(tagger).tag_all(every) if every else ())
        for place, pair in enumerate(chunk):
            if isinstance(pair, Pair) and place in untagged:
                tokens, sentences = untagged[place]
                tags = tuple(chain.from_iterable(islice(tagged, len(sentences) if sentences else 1)))
                pair = replace(pair, tokens=tokens, sentences=sentences, tags=tags)
            yield pair


def sentences_of(pair: Pair) -> tuple[tuple[str, ...], tuple[Span, ...] | None]:
    """A pair's `checked_sentences`. A text whose given heads join its sentences stays whole."""
    tokens, sentences = checked_sentences(pair.tokens or pair.text or "", pair.sentences)
    if sentences and pair.heads and pair.sentences is None:
        try:
            check_within(pair.heads, sentences)
        except HeadError:
            return checked_sentences(tokens)
    return tokens, sentences
