"""An English caption as chunks: noun phrases, verbs with their auxiliaries, and the single words between them.

Each token gets one letter for its use, and chunks are found by patterns over those letters.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vlparse_core.models.priors import word_lists
from vlparse_core.structure.sentence import ADJECTIVE_TAGS, ADVERB_TAGS, NOUN_TAGS, PUNCTUATION_TAGS
from vlparse_core.syntax.node_types import TypedCaption
from vlparse_core.syntax.tokeniser import word_of

Choice = tuple[int, int, float]  # A head, which is 0 for the root, a child, and the odds of that arc for the child.

# The kinds of chunk, which are also the letters of the words that stand alone.
NOUN, VERB, PREPOSITION, ADJECTIVE, ADVERB, PARTICLE = "NVPJRp"
CONJUNCTION, SUBORDINATOR, RELATIVE, THERE, COMMA, STOP, OTHER = "CSWE,;X"
# Further letters: D determiner, # number, O pronoun, s possessive, m noun before a participle that modifies ("snow
# covered hill"), g present and n past participle, b bare verb, a auxiliary, t "to" before a verb.
_LETTERS = {
    **dict.fromkeys(NOUN_TAGS | {"FW", "SYM", "ADD", "XX"}, NOUN),
    **dict.fromkeys(ADJECTIVE_TAGS | {"AFX"}, ADJECTIVE),
    **dict.fromkeys(ADVERB_TAGS, ADVERB),
    **dict.fromkeys(("DT", "PDT", "PRP$", "WP$", "$", "#"), "D"),
    **dict.fromkeys(("VBZ", "VBP", "VBD", "MD"), VERB),
    **dict.fromkeys(("WDT", "WP"), RELATIVE),
    **{"IN": PREPOSITION, "TO": PREPOSITION, "RP": PARTICLE, "CC": CONJUNCTION, "WRB": SUBORDINATOR, "EX": THERE},
    **{"VBG": "g", "VBN": "n", "VB": "b", "CD": "#", "PRP": "O", "POS": "s", ",": COMMA, ":": STOP, ".": STOP},
}

_MODIFIER = r"(?:R*[J\#m],?C?)"
_CHUNK = re.compile(
    rf"""
      (?P<N> D*{_MODIFIER}{{0,9}}(?:N+[Jm]+)?(?<![,])N+ | O
           | D+R*[J\#]+(?:CJ)* | D+ | \#+ | (?<=P)J+(?:CJ)* )
    | (?P<V> (?:[at][RD]*)*[Vgnb] )
    | (?P<J> R*J )
    | .
    """,
    re.VERBOSE,
)


@dataclass(frozen=True, eq=False)
class Chunk:
    """A chunk's tokens, each with its letter. `word` and `tag` are its head's, and `opener` is its first word."""

    kind: str
    tokens: tuple[int, ...]
    letters: str
    head: int
    word: str
    tag: str
    opener: str

    @property
    def is_finite(self) -> bool:
        """Whether it is a verb that needs a subject."""
        return self.kind == VERB and self.letters[0] in "Vab" and self.opener not in ("being", "getting", "having")

    @property
    def is_infinitive(self) -> bool:
        return self.letters[0] == "t"

    @property
    def is_plural(self) -> bool:
        return self.tag in ("NNS", "NNPS") or self.word in ("they", "we", "i", "you", "two", "both", "some")


def chunks_of(caption: TypedCaption) -> tuple[list[Chunk], list[Choice]]:
    """The caption's chunks, and the arcs inside them. A possessor lies inside the chunk of what it owns."""
    tags = caption.tags
    tokens = [token for token, tag in enumerate(tags, 1) if tag in _LETTERS or tag not in PUNCTUATION_TAGS]
    words = [word_of(caption.text(token)) for token in tokens]
    letters = _letters(words, [caption.tag(token) for token in tokens])
    chunks: list[Chunk] = []
    arcs: list[Choice] = []
    for found in _CHUNK.finditer(letters):
        start, end = found.span()
        kind, own = found.lastgroup or found[0], found[0]
        # Of coordinated adjectives with no noun, as in "in red and white", the first is the head.
        last = start + own.index("C") - 1 if own.endswith("CJ") else end - 1
        chunk = Chunk(
            kind, tuple(tokens[start:end]), own, tokens[last], words[last], tags[tokens[last] - 1], words[start]
        )
        arcs += _inner_arcs(chunk, words[start:end])
        if kind == NOUN and [one.kind for one in chunks[-2:]] == [NOUN, "s"]:
            mark, owner = chunks.pop(), chunks.pop()
            arcs += [(owner.head, mark.head, 1), (chunk.head, owner.head, 1)]
        chunks.append(chunk)
    return chunks, arcs


def _letters(words: list[str], tags: list[str]) -> str:
    """A letter for each word, from its tag and then from its neighbours."""
    letters = [_LETTERS.get(tag, OTHER) for tag in tags]
    for place in reversed(range(len(words))):
        word, own, after = words[place], letters[place], "".join(letters[place + 1 : place + 12])
        verb = after.lstrip("RD" if words[place + 1 : place + 2] == ["all"] else "R")[:1]
        if own in "Vgnb" and verb and _helps(word, tags[place], verb):
            letters[place] = "a"
        elif word in word_lists.BE and after.startswith("Ng") and tags[place + 1] == "NN" and tags[place - 1] != "EX":
            letters[place : place + 2] = "aR"  # "is rock climbing"
        elif word == "how" and after.startswith(ADJECTIVE):
            letters[place] = ADVERB
        elif word == "to" and verb and verb in "ab":
            letters[place] = "t"
        elif own == PREPOSITION and (
            word in word_lists.SUBORDINATORS or (word in word_lists.BEFORE_CLAUSE and _opens_clause(after))
        ):
            letters[place] = SUBORDINATOR
        elif own == RELATIVE and word in ("what", "which") and after[:1] in ("N", "J") and place < 2:
            letters[place] = "D"
        elif own in "gn" and re.match(r"[Jgn]*N", after) and _modifies(words, tags, letters, place):
            letters[place] = ADJECTIVE
            if place and letters[place - 1] == NOUN:
                letters[place - 1] = "m"
    return "".join(letters)


def _helps(word: str, tag: str, verb: str) -> bool:
    """Whether a verb is an auxiliary of the verb with the letter `verb` that follows it."""
    if word in word_lists.BE:
        return verb in "gna"
    return (
        verb in "na"
        if word in word_lists.HAVE | word_lists.GET
        else (word in word_lists.DO or tag == "MD") and verb in "baV"
    )


def _opens_clause(after: str) -> bool:
    """Whether these letters begin with a subject and its verb."""
    return bool(re.match(r"[DJ#NOsEm]+(?:[PC][DJ#NOm]+)*R?[Vab]", after))


def _modifies(words: list[str], tags: list[str], letters: list[str], place: int) -> bool:
    """Whether a participle that stands before a noun modifies it, as in "a smiling girl"."""
    before = "".join(letters[max(place - 3, 0) : place]).rstrip(ADVERB)
    word = words[place - 1] if place else ""
    if before.endswith(("D", "s")) or (before.endswith("#") and word != "one"):
        return word not in ("another", "both", "all", "each", "some") or letters[place] == "n"
    if letters[place] == "g":
        is_noun = (before.endswith(("PJ", "JCJ")) and word in word_lists.COLOURS) or word == "other"
        return (before.endswith("J") and not is_noun) or (before.endswith("P") and word not in word_lists.BEFORE_GERUND)
    return (
        not before or before.endswith(("J", "P", "J,", "JC", "g")) or (before[-1] == NOUN and tags[place - 1] == "NN")
    )


def _are_one_modifier(first: str, second: str) -> bool:
    """Whether the first word modifies the second and not their noun, as in "light blue" and "dark haired"."""
    return second in word_lists.AFTER_ADJECTIVE or (first in word_lists.SHADES and second in word_lists.COLOURS)


def _inner_arcs(chunk: Chunk, words: list[str]) -> Iterator[Choice]:
    """The arcs that join a chunk's other words to its head, directly or through one another."""
    tokens, letters, head = chunk.tokens, chunk.letters, chunk.head
    for place, (token, letter) in enumerate(zip(tokens, letters, strict=True)):
        if token == head or letter == COMMA:
            continue
        before, after = letters[:place].rstrip(",R"), letters[place + 1 : place + 2]
        following = tokens[place + 1] if after else head
        if chunk.kind == VERB or letter == "D":
            yield head, token, 1
        elif letter == CONJUNCTION or (before.endswith(CONJUNCTION) and letter != ADVERB):
            yield tokens[len(before.rstrip("C,")) - 1], token, 1
            yield head, token, 0.02
        elif letter in "Rm" or _are_one_modifier(*words[place : place + 2]):
            yield from ((following, token, 1), (head, token, 0.5 if letter == ADJECTIVE else 0.15))
        elif letter == NOUN:
            yield from ((following, token, 1 if after == NOUN else 0.1), (head, token, 0.4))
        elif letters[place - 1 : place] == COMMA and CONJUNCTION in letters[place:]:  # "a red, white and blue flag"
            yield from ((tokens[place - 2], token, 1), (head, token, 0.1))
        else:
            yield from ((head, token, 1), (following, token, 0.08 if after == NOUN else 0.02))
