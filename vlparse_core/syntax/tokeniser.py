"""Penn-style tokens that keep the caption's own characters.

NLTK's Treebank tokeniser rewrites quotation marks and splits off only the last full stop, so it does not serve here.
"""

from functools import lru_cache

import regex

_TOKEN = regex.compile(
    r"""
      (?:\p{L}\.){2,}                                     # U.S., a.m.
    | (?:mr|mrs|ms|dr|st|mt|jr|vs|etc)\.(?=\s*\S)         # abbreviations, unless they end the caption
    | \d+(?:[.,:/]\d+)+                                   # 3.5, 1,000, 10:30
    | \w+(?=n't\b) | n't\b                                # does n't
    | '(?:s|re|ve|ll|d|m)\b                               # dog 's
    | \w+(?:(?:[-&]|'(?!(?:s|re|ve|ll|d|m)\b))\w+)*       # t-shirt, o'clock
    | \.{2,} | -{2,} | `` | ''
    | \p{Regional_Indicator}{2}\p{Grapheme_Extend}*       # a flag, of which \X takes a row in quadratic time
    | (?=\S)\X                                            # any other mark or emoji, whole
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_LINE_END = regex.compile(r"\r\n?|[\u2028\u2029]")
_INVISIBLE = regex.compile(r"[^\P{Cc}\n]|[\u200b\ufeff]")
_HINTS = regex.compile(r"[\p{Bidi_Control}\u00ad\u2060]")  # These hints of direction and line breaks may lie in a word.
# Markdown, as captioning models write it. What opens a line counts only in a text of several.
_EMPHASIS = regex.compile(r"(?<![\w*])(\*{1,3}|_{2,3})(?=[^\s*_])([^*_\n]{1,500})(?<=\S)\1(?![\w*])")
_ITEM = regex.compile(r"^ *+(?:[-*+•>] |\d{1,2}[.)] |[-*_=]{3,}+ *+$)", regex.MULTILINE)
_RUN_IN_ITEM = regex.compile(r"(?<=[.!?:] )[-*•] (?=\p{Lu})")  # A list whose line breaks were lost.
_HEADING = regex.compile(r"^ *+\#{1,6} (.*)", regex.MULTILINE)


def tokenise(text: str) -> tuple[str, ...]:
    """The text's tokens, without its invisible characters and its Markdown."""
    return tokens_and_spaces(text)[0]


def tokens_and_spaces(text: str) -> tuple[tuple[str, ...], list[str]]:
    """The text's tokens, and the space before each. A heading or an item of a list has an empty line before it."""
    if not text.isprintable():
        text = _INVISIBLE.sub(" ", _LINE_END.sub("\n", _HINTS.sub("", text)))
    if "*" in text or "__" in text:
        text = _EMPHASIS.sub(r"\2", text)
    text = _RUN_IN_ITEM.sub("\n\n", text)
    if "\n" in text.strip():
        text = _ITEM.sub("\n", _HEADING.sub("\n\\1\n", text))
    tokens, spaces, last = [], [], 0
    for found in _TOKEN.finditer(_straighten_quotes(text)):
        start, end = found.span()
        tokens.append(text[start:end])
        spaces.append(text[last:start])
        last = end
    return tuple(tokens), spaces


@lru_cache(maxsize=20_000)
def word_of(token: str) -> str:
    """The token as vocabularies and text encoders spell it: in lower case, with straight apostrophes."""
    return _straighten_quotes(token).lower()


def _straighten_quotes(text: str) -> str:
    return text.replace("’", "'").replace("‘", "'")
