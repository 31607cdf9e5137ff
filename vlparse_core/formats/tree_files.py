"""Files of bracketed trees as parses: Penn's, or bare ones such as `( ( a cat ) sleeps )`.

`( ( a cat ) ( is asleep ) )` is well formed in both notations. So a file's first trees decide for all of it, by whether
the words that follow its opening brackets look like labels.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats.blocks import Line
from vlparse_core.formats.brackets import ESCAPES, NOT_WORDS, WRAPPERS, category
from vlparse_core.formats.raw import RawParse
from vlparse_core.formats.text import bounded_lines
from vlparse_core.structure import Bracket, Failure, JointParse
from vlparse_core.structure.constituent import UNLABELLED
from vlparse_core.structure.sentence import MAX_CAPTION_TOKENS, PENN_TAGS

_LONGEST = 2**18  # Characters of one tree.
_LINES_SEEN, _TREES_SEEN = 500, 200  # To tell a file's layout and its notation.
_NO_TAG = "XX"
_PHRASES = frozenset(
    {"S", "SBAR", "SBARQ", "SINV", "SQ", "ADJP", "ADVP", "CONJP", "FRAG", "INTJ", "LST", "NAC", "NML", "NP", "NX"}
    | {"PP", "PRN", "PRT", "QP", "RRC", "UCP", "VP", "WHADJP", "WHADVP", "WHNP", "WHPP"}
)
_KNOWN = _PHRASES | PENN_TAGS | NOT_WORDS | WRAPPERS | {UNLABELLED, "NT", "T", "NOUN", "VERB", "ADJ", "DET", "ADP"}
_INDUCED = re.compile(r"(?:NT|T|PT)[-_]?\d+", re.IGNORECASE)  # A neural PCFG's symbols, whose number is no index.
_PIECE = re.compile(r"[()]|[^\s()]+")
_OPENING = re.compile(r"\((\s*)([^\s()]*)(?=\s*(\))?)")
_LITERAL = re.compile(r"\((-LRB-) \(\)|\((-RRB-) \)\)")
_ESCAPE = re.compile("|".join(map(re.escape, ESCAPES)), re.IGNORECASE)
_ONLY_OPENS = re.compile(r"(\(\s*[^\s()]*\s*){1,2}")
_COMMENT = re.compile(r"\s*(#\s|#\w|\*x\*|//|;;|```)")
_LEADING_ID = re.compile(r"^[^\s(){\[]+\t(?=\([^\t]*\)\s*$)")
_FLAT = re.compile(r"\([^()]*\)(\s*,\s*\([^()]*\))*\s*")
_TRIPLE = re.compile(r"\([^(),]+,[^(),]+,[^(),]+\)")
_CONLL_ROW = re.compile(r"\d+\t|\d+ +\S+ +\S+ +\S+ +\S+ +\S+ +\d+ ")


def holds_trees(lines: Sequence[str]) -> bool:
    """Whether a file that starts with these lines holds bracketed trees, under any title."""
    for line in (_LEADING_ID.sub("", one) for one in lines):
        if line.lstrip().startswith(("(", "{", "[")) or _CONLL_ROW.match(line):
            return line.lstrip().startswith("(")
    return False


def raw_trees(path: Path) -> Iterator[RawParse]:
    """Each tree's parse, with its fault if it has one. A tree of markup alone, as MASC has them, is no sentence."""
    texts = _tree_texts((number, _LEADING_ID.sub("", line)) for number, line in bounded_lines(path, _LONGEST))
    seen = list(islice(texts, _TREES_SEEN))
    if _are_graphs([text for _, text in seen if text.startswith("(")]):
        raise VlparseError(
            f"{path} holds scene graphs in FACTUAL's notation, but not their captions. "
            "Give a CSV or TSV table with the columns `caption` and `scene_graph`."
        )
    is_labelled, has_begun = has_labels(text for _, text in seen), False
    for number, text in chain(seen, texts):
        has_begun = has_begun or text.startswith("(") or not (is_labelled or " " in text)
        try:
            yield from map(RawParse, _parses(text, is_labelled) if has_begun else ())
        except VlparseError as error:
            yield RawParse(Failure(None, fault := f"{path}, line {number}: {error}"), fault)


def _are_graphs(texts: Sequence[str]) -> bool:
    """Whether most of these texts are lists of facts, such as `( cups , on , tray ) , ( tray )`, and so no trees."""
    return 2 * sum(bool(_FLAT.fullmatch(text) and _TRIPLE.search(text)) for text in texts) > len(texts)


def tree_parse(text: str) -> JointParse:
    """The parse in a text that holds one tree, in either notation."""
    parses = _parses(text, has_labels([text]))
    if len(parses) != 1 or isinstance(parses[0], Failure):
        raise VlparseError("`brackets` must be a list of spans, or the text of one tree.")
    return parses[0]


def has_labels(texts: Iterable[str]) -> bool:
    """Whether most of the brackets in these trees open with a label."""
    votes: list[bool] = []
    for text in texts:
        has_lower_case = text != text.upper()
        for number, (space, word, closing) in enumerate(_OPENING.findall(text[:2000])):
            if word or number:  # The outer bracket may be empty in both notations.
                votes.append(bool(word) and not closing and _is_label(word, bool(space), has_lower_case))
    return sum(votes) > 0.6 * len(votes)


def _is_label(word: str, is_spaced: bool, has_lower_case: bool) -> bool:
    """Whether the word after a bracket is a label. After a space, one that could be a sentence's word is not."""
    if category(word) in _KNOWN or _INDUCED.fullmatch(word):
        could_be_word = (
            word.lower() in ("in", "to", "top", "add", "s", "t", "x", "root", "code") or not word[0].isalpha()
        )
        return not (is_spaced and could_be_word) or (word.isupper() and has_lower_case and "-" not in word)
    return not is_spaced and (word.isdigit() or (word.isupper() and len(word) > 1 and has_lower_case))


def _depth(text: str) -> int:
    return text.count("(") - text.count(")")


def _tree_texts(numbered: Iterable[Line]) -> Iterator[Line]:
    """Each tree's text, with the number of its first line.

    A line that is indented no further than a tree's first starts the next, so a bad tree spoils no other. Where trees
    run over lines with no indent, only their brackets and blank lines part them.
    """
    lines = (
        (number, _LITERAL.sub(lambda found: f"({found[1] or found[2]} {found[1] or found[2]})", line))
        for number, line in numbered
        if not _COMMENT.match(line)
    )
    seen = list(islice(lines, _LINES_SEEN))
    has_indents = not _runs_on_without_indents([line for _, line in seen])
    held: list[Line] = []
    indent = depth = length = last = 0
    for number, line in chain(seen, lines):
        own = len(line) - len(text := line.lstrip())
        is_outer = own <= indent and not text.startswith(")")
        if held and is_outer and (depth <= 0 or (text.startswith("(") and (has_indents or number > last + 1))):
            yield from _whole_trees(held)
            held = []
        if not held or (depth == 0 and length > _LONGEST // 2):
            yield from _whole_trees(held)
            held, indent, depth, length = [], own, 0, 0
        held += [(number, text)] if length <= _LONGEST else []
        depth, length, last = depth + _depth(text), length + len(text), number
    yield from _whole_trees(held)


def _runs_on_without_indents(lines: Sequence[str]) -> bool:
    """Whether lines that start in the first column lie within trees, which then close."""
    depths = list(accumulate(map(_depth, lines), initial=0))
    return any(
        line.startswith("(")
        and (depths[row] > 1 or (depths[row] == 1 and _ONLY_OPENS.fullmatch(lines[row - 1])))
        and 0 in depths[row:]
        for row, line in enumerate(lines)
    )


def _whole_trees(lines: Sequence[Line]) -> Iterator[Line]:
    """The lines, parted wherever all brackets are closed at a line's end. If they do not balance, they are one tree."""
    depths, first = list(accumulate(_depth(text) for _, text in lines)), 0
    is_balanced = not any(depths[-1:]) and min(depths, default=0) == 0
    for end, depth in enumerate(depths, 1):
        if end == len(lines) or (is_balanced and not depth):
            yield lines[first][0], " ".join(text for _, text in lines[first:end])
            first = end


def _parses(text: str, is_labelled: bool) -> list[JointParse | Failure]:
    """The sentences of a text. Labelled trees may share a line, and a bare one may lack its outer bracket."""
    if len(text) > _LONGEST:
        raise VlparseError(f"The tree has over {_LONGEST:,} characters, which is the limit. Give one tree a line.")
    pieces = _PIECE.findall(text)
    depths = list(accumulate((piece == "(") - (piece == ")") for piece in pieces))
    if min(depths, default=0) < 0 or any(depths[-1:]):
        fault = "closes more brackets than it opens" if min(depths) < 0 else "opens more brackets than it closes"
        literal = "-LRB- or -RRB-" if is_labelled else "**LP** or **RP**"
        raise VlparseError(f"The tree {fault}. Write a bracket that is a word as {literal}.")
    if not text.strip("() "):  # So a parser writes a sentence that it gave up on.
        return [Failure(None, "The tree is empty.")]
    stray = next((piece for piece, depth in zip(pieces, depths, strict=True) if not depth and piece != ")"), None)
    if stray and (is_labelled or (len(pieces) > 1 and "(" not in pieces)):
        raise VlparseError(f"{stray[:40]!r} stands outside any bracket. Give a tree, such as ( ( a cat ) sleeps ).")
    ends = [end for end, depth in enumerate(depths, 1) if not depth] if is_labelled else [len(pieces)]
    trees = (_tree(pieces[first:end], is_labelled) for first, end in zip([0, *ends], ends, strict=False))
    return [tree for tree in trees if tree.tokens]


def _tree(pieces: Sequence[str], is_labelled: bool) -> JointParse:
    """The parse of balanced pieces, without traces, markup, function tags, indices and the root's wrapper."""
    tokens, strays = list[str](), list[str]()
    tags: list[str | None] = []
    brackets: dict[int, Bracket] = {}  # By where each opens.
    opened: list[tuple[int, str | None, int]] = []  # That place, the label, and the tokens before it.
    for at, piece in enumerate(pieces):
        if piece == "(":
            opened.append((at, _label(pieces[at + 1]) if is_labelled else None, len(tokens)))
        elif piece == ")":
            start, label, before = opened.pop()
            if label in NOT_WORDS and "(" not in pieces[start + 1 : at]:
                del tokens[before:], tags[before:]
            elif label and at - start == 3 and len(tokens) > before and label not in _PHRASES - {"INTJ"}:
                tags[-1] = None if label == _NO_TAG else label
            elif len(tokens) > before and not (label in WRAPPERS and all(one[1] in WRAPPERS for one in opened)):
                brackets[start] = Bracket(before + 1, len(tokens), label or None)
        elif not (is_labelled and pieces[at - 1] == "("):
            tokens.append(_ESCAPE.sub(lambda escape: ESCAPES[escape[0].upper()], piece))
            tags.append(None)
            strays += [piece] if is_labelled and (pieces[at - 2], pieces[at + 1]) != ("(", ")") else []
    if strays and not PENN_TAGS.isdisjoint(tags):  # Labelled trees may have no tags at all.
        raise VlparseError(f"{strays[0][:40]!r} stands outside a (TAG word) pair. Give each word its own tag.")
    if len(tokens) > MAX_CAPTION_TOKENS:
        raise VlparseError(f"The tree has {len(tokens):,} tokens and the limit is {MAX_CAPTION_TOKENS:,}. Split it.")
    return JointParse(
        tokens=tuple(tokens),
        tags=tuple(tags) if any(tags) else None,
        heads=(None,) * len(tokens),
        brackets=tuple(brackets[start] for start in sorted(brackets)),
    )


def _label(piece: str) -> str:
    return "" if piece in ("(", ")") else piece.upper() if _INDUCED.fullmatch(piece) else category(piece)


def write_trees(path: Path, parses: Iterable[JointParse], is_labelled: bool | None = None) -> list[str]:
    """Write a tree a line, and return a message for whatever was left out.

    Unless `is_labelled` says otherwise, they are Penn's if any of the first has a label, and else bare.
    """
    rest, problems = iter(parses), list[str]()
    seen = list(islice(rest, _TREES_SEEN))
    if is_labelled is None:
        is_labelled = any(one.label for parse in seen for one in parse.brackets or ())
    written = 0
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for number, parse in enumerate(chain(seen, rest), 1):
            name = f"Sentence {number}" if parse.id is None else parse.id
            if (brackets := parse.constituents) is None:
                problems.append(f"{name}: it has neither brackets nor a tree, and was left out.")
                continue
            if len(nested := _nested(brackets)) < len(brackets):
                problems.append(f"{name}: brackets that cross others were left out: {len(brackets) - len(nested)}.")
            print(_tree_text(parse, nested, is_labelled), file=file)
            written += 1
    if not written:
        raise VlparseError("No sentence has brackets or a tree to write. Choose another format, such as .jsonl.")
    return problems


def _nested(brackets: Iterable[Bracket]) -> list[Bracket]:
    """The brackets, outer ones first, without any that crosses an earlier one."""
    kept, ends = list[Bracket](), list[int]()
    for one in sorted(brackets, key=lambda one: (one.first, -one.last)):
        while ends and ends[-1] < one.first:
            ends.pop()
        if not ends or one.last <= ends[-1]:
            kept.append(one)
            ends.append(one.last)
    return kept


def _tree_text(parse: JointParse, nested: Sequence[Bracket], is_labelled: bool) -> str:
    left, right = ("-LRB-", "-RRB-") if is_labelled else ("**LP**", "**RP**")

    def atom(text: str) -> str:
        return "_".join(text.replace("(", left).replace(")", right).split()) or "_"

    if not nested or nested[0][:2] != (1, len(parse.tokens)):
        nested = [Bracket(1, len(parse.tokens), "ROOT"), *nested]
    before, after = defaultdict[int, str](str), defaultdict[int, str](str)
    for first, last, label in nested:
        before[first] += f"({atom(label or UNLABELLED)} " if is_labelled else "( "
        after[last] += ")" if is_labelled else " )"
    words = (
        f"({atom(parse.tag(token) or _NO_TAG)} {atom(text)})" if is_labelled else atom(text)
        for token, text in enumerate(parse.tokens, 1)
    )
    return " ".join(before[token] + word + after[token] for token, word in enumerate(words, 1))
