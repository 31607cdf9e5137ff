"""Where a text's sentences begin and end, by rules over its tokens and the spaces between them."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from vlparse_core.structure.sentence import MAX_CAPTION_TOKENS, Span
from vlparse_core.syntax.tokeniser import tokens_and_spaces

_STOP = regex.compile(r"[!?。！？‼⁉।؟]|\.")
_ELLIPSIS = regex.compile(r"\.{2,}|…")
_DOTTED = regex.compile(r"(?:\p{L}\.){2,}|(?:st|jr|etc)\.", regex.IGNORECASE)  # Tokens that hold their own stop.
_WORD = regex.compile(r"[\p{L}\p{N}](?![\ufe0f\u20e3])")
_OPENING = regex.compile(r"[\p{Ps}\p{Pi}\p{Sc}¿¡#@]|``")
_CLOSING = regex.compile(r"[\p{Pe}\p{Pf}]|''")
_QUOTES = frozenset("\"'")
_CONTINUING = frozenset(",;:")
# A stop after one of these is the word's own, unless a word that opens sentences follows with a capital.
_ABBREVIATION = regex.compile(
    "approx|apr|assn|aug|ave|blvd|bros|ca|capt|cf|cm|co|col|corp|dec|dept|dist|esp|est|feb|fig|figs|ft|gen|gov|hr|hrs|"
    "hwy|inc|incl|intl|jan|jr|jul|km|lb|lbs|lt|ltd|messrs|mlle|mme|mph|mt|natl|nov|oct|oz|pkwy|pp|pres|prof|rd|rev|"
    "sen|sept|sgt|sq|sr|ste|tbsp|tsp|univ|vol|yd|yds|yr|yrs"
)
_BEFORE_NUMBERS = frozenset({"no", "nos", "mar", "jun", "sep", "art", "op", "rt", "rte"})  # No. 5
_OPENER = regex.compile(
    "a|an|the|this|that|these|those|there|it|its|he|she|they|we|i|his|her|their|our|my|some|several|many|both|each|"
    "another|one|two|three|four|five|in|on|at|behind|above|below|near|next|to|overall|also|all"
)
_SURE_OPENERS = frozenset({"a", "an", "the", "there", "he", "she", "they", "we", "this", "these"})
_UNFINISHED = regex.compile(",|a|an|the|and|or|of|with|in|on|at|to|by|for|from|is|are|his|its|their")


def split_text(text: str) -> tuple[tuple[str, ...], tuple[Span, ...] | None]:
    """A text's tokens and, if it has several sentences, each one's first and last token."""
    tokens, spaces = tokens_and_spaces(text)
    if len(tokens) > MAX_CAPTION_TOKENS or (text.rstrip(". ").replace(" ", "").isalnum()):  # Too long, or no marks.
        return tokens, None
    return tokens, sentences if len(sentences := split_sentences(tokens, spaces)) > 1 else None


def split_sentences(tokens: Sequence[str], spaces: Sequence[str] | None = None) -> tuple[Span, ...]:
    """Each sentence's first and last token, counted from 1. Together they hold every token, and each has a word.

    `spaces` are the text before each token. They tell line breaks, and a stop inside a name such as `photo.jpg`.
    """
    text = _Text(tokens, spaces)
    words = [place for place, token in enumerate(tokens) if _WORD.match(token)]
    starts = [0] if tokens else []
    for word, following in pairwise(words):
        if (word + 1 < following or "." in tokens[word] or text.breaks_line(following)) and (
            start := text.start_between(word, following, starts[-1])
        ):
            starts.append(start)
    return tuple((start + 1, end) for start, end in zip(starts, [*starts[1:], len(tokens)], strict=False))


class _Text:
    """Tokens with the spaces before them, if those are known. Places count from 0."""

    def __init__(self, tokens: Sequence[str], spaces: Sequence[str] | None) -> None:
        self.tokens, self.spaces = tokens, spaces

    def breaks_line(self, place: int) -> bool:
        return self.spaces is not None and "\n" in self.spaces[place]

    def is_joined(self, place: int) -> bool:
        """Whether the token is known to touch the one before it."""
        return self.spaces is not None and not self.spaces[place]

    def start_between(self, word: int, following: int, first: int) -> int | None:
        """Where a sentence starts between two words, if the one that began at `first` ends there."""
        line = next((place for place in range(word + 1, following + 1) if self.breaks_line(place)), None)
        stops = [place for place in range(word + 1, following) if self._is_stop(place)]
        if line is not None and (any(stop < line for stop in stops) or not self._is_wrapped(line, following, first)):
            return line
        last = stops[-1] if stops else word
        if not self._ends(word, stops, following, first) or _CONTINUING.intersection(self.tokens[last:following]):
            return None
        return next((place for place in range(last + 1, following) if self._opens(place, first)), following)

    def _is_stop(self, place: int) -> bool:
        return bool(_STOP.fullmatch(self.tokens[place]) or _ELLIPSIS.fullmatch(self.tokens[place]))

    def _is_wrapped(self, line: int, following: int, first: int) -> bool:
        """Whether a line break only wraps a sentence: after a word that cannot end one, or before a missing capital."""
        if self.spaces is None or self.spaces[line].count("\n") > 1:
            return False
        lacks_capital = self.tokens[first][0].isupper() and self.tokens[following][0].islower()
        return lacks_capital or bool(_UNFINISHED.fullmatch(self.tokens[line - 1]))

    def _ends(self, word: int, stops: Sequence[int], following: int, first: int) -> bool:
        """Whether the stops after a word end its sentence."""
        before, after = self.tokens[word], self.tokens[following]
        is_capital = after[0].isupper()
        is_opener = is_capital and bool(_OPENER.fullmatch(after.lower())) and not self._is_initial(following)
        if not stops:
            return is_opener and bool(_DOTTED.fullmatch(before))
        marks = [self.tokens[stop] for stop in stops]
        if all(_ELLIPSIS.fullmatch(mark) for mark in marks) or marks == ["."] * 3:
            return is_capital
        if self._is_quoted(stops[-1], following, first) and not (is_capital or after in _SURE_OPENERS):
            return False  # A sign that says "Stop!" stands by the road.
        if marks != ["."] or stops[0] > word + 1:
            return True
        if before.isdigit() and word == first:
            return False  # The number of an item in a list.
        if _ABBREVIATION.fullmatch(before.lower()) or self._is_initial(word):
            return is_opener or after in _SURE_OPENERS
        if before.lower() in _BEFORE_NUMBERS and after[0].isdigit():
            return False
        if self.is_joined(following) and following == word + 2:
            return after.istitle() or after.lower() in _SURE_OPENERS
        return True

    def _is_initial(self, place: int) -> bool:
        token = self.tokens[place]
        return len(token) == 1 and token.isalpha() and token.isascii() and "." in self.tokens[place + 1 : place + 2]

    def _is_quoted(self, stop: int, following: int, first: int) -> bool:
        """Whether a quotation mark or a bracket closes after the stop."""
        return any(
            _CLOSING.fullmatch(self.tokens[place]) or (self.tokens[place] in _QUOTES and not self._opens(place, first))
            for place in range(stop + 1, following)
        )

    def _opens(self, place: int, first: int) -> bool:
        """Whether a mark after a stop belongs to the next sentence."""
        token = self.tokens[place]
        if token not in _QUOTES:
            return bool(_OPENING.fullmatch(token))
        if self.is_joined(place) != self.is_joined(place + 1):
            return self.is_joined(place + 1)
        return self.tokens[first:place].count(token) % 2 == 0
