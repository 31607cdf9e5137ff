"""Where a grounder's span lies among its caption's tokens, from its range or from its phrase as a model decodes it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vlparse_core.errors import VlparseError
from vlparse_core.formats.grounder import GroundedCaption, GroundedSpan
from vlparse_core.interchange.spelling import caption_letters, letter_ranges, letters, normalised
from vlparse_core.syntax.tokeniser import tokenise

# The special tokens of BERT, RoBERTa and CLIP, and the marks with which the last two show a word's ends.
_SPECIAL = re.compile(r"\[(?:CLS|SEP|PAD|UNK|MASK)\]|</?(?:s|w|pad|unk)>|<\|\w+\|>|Ġ(?=[A-Za-z])", re.IGNORECASE)
_PIECE = re.compile(r"(##)?([^\W_]+)")
_ACCENT = re.compile(r"[\u0300-\u036f]")
STARTS_AT_0 = "a `token_range` starts at 0. Give the first and the last token, counted from 1."
_SHORTEST_START = 3  # Letters that may stand for a longer word, so that "a" and "on" do not.
_MOST_SKIPPED = 2  # Words between two pieces.


class SpanPlaces(NamedTuple):
    """The runs of tokens, counted from 1, that a span may stand for.

    It `is_stated` by a range, `is_piece` if it lacks some of their letters, and `is_guess` if no `##` said so.
    """

    ranges: tuple[range, ...]
    is_stated: bool = False
    is_piece: bool = False
    is_guess: bool = False


class _Piece(NamedTuple):
    """The letters of one word piece.

    `is_inner` is WordPiece's `##`, which says that the letters do not start their word.
    """

    letters: str
    is_inner: bool


class _Match(NamedTuple):
    """The tokens that a phrase's pieces match.

    The fewer words were `skipped` and the fewer were `cut` short, the better.
    """

    skipped: int
    cut: int
    tokens: range


def places_of(span: GroundedSpan, caption: GroundedCaption, tokens: Sequence[str]) -> SpanPlaces:
    """The one place that a span's range states, or else every place where its phrase stands."""
    text = caption.text or " ".join(tokens)
    if span.token_range:
        first, last = span.token_range
        if not caption.tokens:
            raise VlparseError("A `token_range` needs the `tokens` that it counts. Give them, or use `char_range`.")
        if first == 0:
            raise VlparseError(STARTS_AT_0)
        if not 1 <= first <= last <= len(tokens):
            raise VlparseError(f"`token_range` {[first, last]} is not a first and last token from 1 to {len(tokens)}.")
        place, found = range(first, last + 1), " ".join(tokens[first - 1 : last])
    elif span.char_range:
        place, found = _at_characters(*span.char_range, text, tokens), text[slice(*span.char_range)]
    elif places := _occurrences(span.phrase or "", tokens):
        return places
    elif has_words(span.phrase):
        raise VlparseError(f"The phrase {span.phrase!r} is not in the caption. Give its words as they stand there.")
    else:
        raise VlparseError(f"The phrase {span.phrase!r} has no word. Give the span's words, or its range.")
    if has_words(span.phrase) and not _agrees(span.phrase or "", found, tokens[place.start - 1 : place.stop - 1]):
        raise VlparseError(f"The range of {span.phrase!r} holds {found!r}. Tokens count from 1, characters from 0.")
    return SpanPlaces((place,), is_stated=True)


def has_words(phrase: str | None) -> bool:
    """Whether a phrase has any letter or digit outside a model's special tokens."""
    return bool(_letters(_SPECIAL.sub(" ", phrase or "")))


def _letters(text: str) -> str:
    """The text's letters and digits.

    They are found word by word, so that whole captions do not fill the cache of `letters`.
    """
    return caption_letters(text.split())


def _agrees(phrase: str, found: str, tokens: Sequence[str]) -> bool:
    """Whether a phrase is the text that its range holds, or reaches from the first word of its tokens to the last."""
    if caption_letters(tokenise(found)) in (caption_letters(tokenise(phrase)), _letters(_SPECIAL.sub(" ", phrase))):
        return True
    words = [token for token in tokens if letters(token)]
    return bool((places := _occurrences(phrase, words)) and range(1, len(words) + 1) in places.ranges)


def _at_characters(start: int, end: int, text: str, tokens: Sequence[str]) -> range:
    """The tokens that the characters lie in, whole even where the range cuts one."""
    if _letters(text) != caption_letters(tokens):
        raise VlparseError("`text` and `tokens` are not the same caption. Give one of them.")
    first, last = len(_letters(text[:start])), len(_letters(text[:end]))
    inside = [t for t, own in enumerate(letter_ranges(tokens), 1) if own and own.start < last and first < own.stop]
    if not (0 <= start < end <= len(text) and inside):
        raise VlparseError(f"`char_range` {[start, end]} holds no word of a caption of {len(text)} characters.")
    return range(inside[0], inside[-1] + 1)


def _occurrences(phrase: str, tokens: Sequence[str]) -> SpanPlaces | None:
    """Where a phrase stands as whole words or, failing that, as pieces. Without `##`, "man" is not in "woman"."""
    bare = _SPECIAL.sub(" ", phrase)
    whole = _as_words(_letters(phrase), tokens) or _as_words(_letters(bare), tokens)
    if whole and "##" not in bare:
        return SpanPlaces(whole)
    pieces = _pieces(bare)
    words = [(token, piece.letters) for token, text in enumerate(tokens, 1) for piece in _pieces(text)]
    matches = [match for first in range(len(words)) if pieces and (match := _as_pieces(pieces, words, first))]
    if not matches:  # The `##` may be the caption's own, or the caption may have the word in two.
        return SpanPlaces(whole) if whole else None
    best = min(match[:2] for match in matches)
    ranges = tuple(dict.fromkeys(match.tokens for match in matches if match[:2] == best))
    return SpanPlaces(ranges, is_piece=ranges != whole, is_guess=any(best))


def _as_words(wanted: str, tokens: Sequence[str]) -> tuple[range, ...]:
    """Each run of whole tokens that spells the wanted letters."""
    whole = caption_letters(tokens)
    words = [(token, own) for token, own in enumerate(letter_ranges(tokens), 1) if own]
    ending_at = {own.stop: token for token, own in words}
    return tuple(
        range(token, last + 1)
        for token, own in words
        if wanted and whole.startswith(wanted, own.start) and (last := ending_at.get(own.start + len(wanted)))
    )


def _pieces(text: str) -> list[_Piece]:
    """The text cut at its spaces and marks, as BERT cuts it, so that "t-shirt" has two pieces."""
    unaccented = _ACCENT.sub("", " ".join(map(normalised, text.split())))
    return [_Piece(own, bool(mark)) for mark, own in _PIECE.findall(unaccented)]


def _as_pieces(pieces: Sequence[_Piece], words: Sequence[tuple[int, str]], first: int) -> _Match | None:
    """The match that starts at the word `first`, if there is one. `words` have their tokens' numbers."""
    ends: dict[int, int] = {}  # How far the pieces reach into each word.
    for number, piece in enumerate(pieces):
        last = max(ends, default=first)
        options = range(last + (not piece.is_inner), min(last + 2 + _MOST_SKIPPED, len(words))) if ends else [first]
        after = pieces[number + 1 : number + 2]
        may_cut = len(piece.letters) >= _SHORTEST_START or (after[0].is_inner if after else number > 0)
        if not (found := next(_fits(piece, may_cut, words, options, ends), None)):
            return None
        ends[found[0]] = found[1]
    last, cut = max(ends), sum(end < len(words[word][1]) for word, end in ends.items())
    return _Match(last + 1 - first - len(ends), cut, range(words[first][0], words[last][0] + 1))


def _fits(
    piece: _Piece, may_cut: bool, words: Sequence[tuple[int, str]], options: Sequence[int], ends: dict[int, int]
) -> Iterator[tuple[int, int]]:
    """Each of the words in `options` that the piece fits, with how far into it the piece reaches."""
    for word in options:
        text = words[word][1]
        if piece.is_inner:
            start = text.find(piece.letters, ends.get(word, 1))
        else:
            start = 0 if text == piece.letters or (may_cut and text.startswith(piece.letters)) else -1
        if start >= 0:
            yield word, start + len(piece.letters)
