"""Descriptions by grounding: from files and text to words, and to parses over those words."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import regex

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.brackets import bracketed_parts, from_brackets
from vlparse_core.formats.descriptions import (
    Description,
    by_grounding,
    descriptions_in,
    find_grounding,
    is_table,
    read_descriptions,
    with_header_doubted,
    without_header,
)
from vlparse_core.formats.lists import Item, is_marked_list, list_items, without_marker
from vlparse_core.formats.text import read_text
from vlparse_core.structure.constituent import Constituent
from vlparse_core.structure.grammar import MAX_DESCRIPTION_WORDS, Words
from vlparse_core.structure.sentence import check_caption, looks_like_punctuation
from vlparse_core.syntax.sentences import split_text
from vlparse_core.syntax.tokeniser import tokenise

if TYPE_CHECKING:
    from vlparse_core.syntax.constituency import ConstituencyParser

TextOrTree = str | Constituent
WeightedTrees = Sequence[tuple[Constituent, float]]  # One description's trees, each with the parser's probability.
Groundings = Mapping[str, Sequence[TextOrTree]]  # The descriptions of each photo or video, by its name.
_TREE_START = regex.compile(r"\s*\(\s*[^\s()]*\s*\(")
_MIN_PROBABILITY = 0.01  # A parse of an n-best list that is less likely is dropped.


class Query(NamedTuple):
    """A sentence to accept or reject as a description of the named grounding."""

    grounding: str
    words: Words


def is_bracketed(text: str) -> bool:
    return bool(_TREE_START.match(text))


def read_description(text: str) -> TextOrTree:
    """The tree that a text spells out in brackets, or else the text. Either is checked to be a usable description."""
    return _checked(_tree_or_text(text))


def query_words(text: str) -> Words:
    """The words of a query's text or tree. There may be none, and then every method rejects it."""
    return words_of(_tree_or_text(text))


def _read_list(text: str, name: str, problems: list[str]) -> list[TextOrTree]:
    """The descriptions of a plain list: one a line, or trees, which may run over several lines.

    One that cannot be used goes into `problems`.
    """
    text = without_header(text)
    sources, lines = [], text.split("\n")
    if is_bracketed(text) and not any(line[:1].isalnum() for line in lines):
        for number, part in bracketed_parts(text):
            with noted(problems), located(f"{name}, line {number}"):
                sources += [_checked(tree) for tree in from_brackets(part)]
    else:
        items = list_items(text)
        for number, item in _sentences_of(items[0]) if len(items) == 1 else items:
            with noted(problems), located(f"{name}, line {number}"):
                sources.append(read_description(item))
    return sources


def _sentences_of(only: Item) -> list[Item]:
    """The descriptions of a list of one unmarked line: its sentences, or three or more parts between semicolons."""
    if is_bracketed(only.text):
        return [only]
    tokens, sentences = split_text(only.text)
    parts = [part.strip() for part in only.text.split(";") if part.strip()]
    if sentences:
        parts = [" ".join(tokens[first - 1 : last]) for first, last in sentences]
    return [Item(only.line, part) for part in parts] if sentences or len(parts) > 2 else [only]


def _checked(source: TextOrTree) -> TextOrTree:
    if not words_of(source):
        raise VlparseError("There are no words.")
    check_caption(_tokens(source))
    return source


def words_of(source: TextOrTree) -> Words:
    """A description's words, in lower case and without punctuation. Too many of them are an error."""
    words = tuple(_word(token) for token in _tokens(source) if not looks_like_punctuation(token))
    if (count := max(len(words), len(plain_words(words)))) > MAX_DESCRIPTION_WORDS:
        raise VlparseError(f"The sentence has {count:,} words and the limit is {MAX_DESCRIPTION_WORDS}. Shorten it.")
    return words


def plain_words(words: Words) -> Words:
    """The words as MSVD spells them, with no mark inside: "t-shirt" is two words, and so is "isn't"."""
    return tuple(regex.findall(r"[\p{L}\p{M}\p{N}]+", " ".join(words).replace(" n't", "n't")))


def as_sentence(words: Iterable[str]) -> str:
    """The words as they are shown: with a capital, a full stop, and clitics joined on."""
    text = regex.sub(r" (?=n't\b|'(s|re|ve|ll|d|m)\b)", "", " ".join(words))
    return f"{text[:1].upper()}{text[1:]}."


def parse_descriptions(sources: Sequence[TextOrTree], n_best: int = 1) -> list[WeightedTrees]:
    """Each description's n best trees over its words. A given tree is its own only parse, and needs no parser."""
    texts = list(dict.fromkeys(source for source in sources if isinstance(source, str)))
    found = dict(zip(texts, _shipped_parser().n_best(list(map(tokenise, texts)), n_best), strict=True)) if texts else {}
    return [_without_punctuation(found[source] if isinstance(source, str) else [(source, 1.0)]) for source in sources]


def tags_of(sentences: Sequence[Words]) -> list[tuple[str, ...]]:
    """Each sentence's Penn tags, by the tagger within the constituency parser."""
    distinct = list(dict.fromkeys(filter(None, sentences)))
    found = dict(zip(distinct, _shipped_parser().tagger.tag_all(distinct), strict=True)) if distinct else {}
    return [found.get(words, ()) for words in sentences]


@lru_cache(maxsize=1)
def _shipped_parser() -> "ConstituencyParser":
    from vlparse_core.syntax.constituency import ConstituencyParser

    return ConstituencyParser.load()


def _tree_or_text(text: str) -> TextOrTree:
    text = without_marker(text)
    trees = from_brackets(text) if is_bracketed(text) else []
    if len(trees) > 1:
        raise VlparseError(f"It holds {len(trees)} trees. Give one for each description.")
    return trees[0] if trees else text


def _without_punctuation(parses: WeightedTrees) -> WeightedTrees:
    """The trees in lower case and without punctuation. Those that are then equal become one."""
    probabilities: dict[Constituent, float] = {}
    for tree, probability in parses:
        if probability >= _MIN_PROBABILITY and (bare := tree.without(lambda leaf: looks_like_punctuation(leaf.word))):
            bare = _lowered(bare)
            probabilities[bare] = probabilities.get(bare, 0) + probability
    return [(tree, probability / sum(probabilities.values())) for tree, probability in probabilities.items()]


def _lowered(tree: Constituent) -> Constituent:
    return Constituent(tree.label, tuple(map(_lowered, tree.children)), _word(tree.word))


def _tokens(source: TextOrTree) -> Sequence[str]:
    return tokenise(source) if isinstance(source, str) else source.tokens()


def _word(token: str) -> str:
    return token.lower().replace("’", "'")


def read_groundings(path: Path, problems: list[str]) -> dict[str, list[TextOrTree]]:
    """The descriptions of each grounding, from a table or from the sents_*.txt of an MSVD folder.

    A row that cannot be used goes into `problems`.
    """
    files = sorted(path.glob("sents_*.txt")) if path.is_dir() else [path]
    if not files:
        raise VlparseError(f"{path} has no sents_*.txt. Give MSVD's folder, or a table of groundings and sentences.")
    return _by_grounding(path, [row for file in files for row in read_descriptions(file)], problems)


def groundings_in_text(text: str, path: Path, problems: list[str]) -> dict[str, list[TextOrTree]]:
    """The descriptions of each grounding in a table, or in a plain list, which is one grounding without a name."""
    if not is_marked_list(without_header(text)) and is_table(text, path):
        return _by_grounding(path, descriptions_in(text, path), problems)
    if sources := _read_list(text, path.name, problems):
        return {"": sources}
    raise _no_usable_description(path, problems)


def read_grounding(path: Path, name: str | None, problems: list[str]) -> list[TextOrTree]:
    """One grounding's descriptions: from a table, or from a file that holds nothing else."""
    may_be_list = not (name or path.is_dir())
    groundings = groundings_in_text(read_text(path), path, problems) if may_be_list else read_groundings(path, problems)
    first = next(iter(groundings))
    if not name and len(groundings) > 1:
        raise VlparseError(f"{path} has {len(groundings):,} groundings. Choose one, as in --grounding {first}.")
    return groundings[find_grounding(name, groundings) if name else first]


def _by_grounding(path: Path, descriptions: Sequence[Description], problems: list[str]) -> dict[str, list[TextOrTree]]:
    groundings: dict[str, list[TextOrTree]] = {}
    for name, rows in by_grounding(with_header_doubted(descriptions)).items():
        for row in rows:
            with noted(problems), located(row.place):
                if not name:
                    raise VlparseError("It names no grounding.")
                source = read_description(row.checked_sentence())
                groundings.setdefault(name, []).append(source)
    if not groundings:
        raise _no_usable_description(path, problems)
    return groundings


def _no_usable_description(path: Path, problems: list[str]) -> VlparseError:
    return VlparseError(" ".join([f"{path} has no description that can be used.", *problems[:1]]))
