"""Penn-style tokens that keep the caption's own characters.

NLTK's Treebank tokeniser rewrites quotation marks and splits off only the last full stop, so it does not serve here.
"""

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
_INVISIBLE = regex.compile(r"[\p{Cc}\u200b\ufeff]")
_HINTS = regex.compile(r"[\p{Bidi_Control}\u00ad\u2060]")  # These hints of direction and line breaks may lie in a word.


def tokenise(text: str) -> tuple[str, ...]:
    """The text's tokens, without its invisible characters."""
    text = _INVISIBLE.sub(" ", _HINTS.sub("", text))
    return tuple(text[found.start() : found.end()] for found in _TOKEN.finditer(_straighten_quotes(text)))


def word_of(token: str) -> str:
    """The token as vocabularies and text encoders spell it: in lower case, with straight apostrophes."""
    return _straighten_quotes(token).lower()


def _straighten_quotes(text: str) -> str:
    return text.replace("’", "'").replace("‘", "'")
