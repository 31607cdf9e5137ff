"""VC-PCFG's JSON Lines: `[tokens, gold_spans, labels, predicted_spans]`, with spans counted from 0 and inclusive."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats.brackets import category, unescape
from vlparse_core.formats.json_stream import record_texts
from vlparse_core.formats.jsonl import to_parse
from vlparse_core.formats.raw import RawParse
from vlparse_core.formats.text import leading_lines, numbered_lines
from vlparse_core.structure import Failure, JointParse

LINES_SEEN = 300  # In an indented list, each token has its own.
_TEXT = r'"(?:[^"\\]|\\.)*+"'
_START = re.compile(rf"\s*\[\s*(?:{_TEXT}|\[(?:\s*{_TEXT}\s*,?)++\s*\])\s*,\s*\[\s*(?:\[\s*\d|\]\s*,)")
_LAYOUT = "Write each line as [tokens, gold_spans, labels, predicted_spans]."


def holds_span_lists(lines: Sequence[str]) -> bool:
    """Whether a file that starts with these lines is VC-PCFG's."""
    return any(map(_START.match, lines)) or _is_one_list(lines)


def _is_one_list(lines: Sequence[str]) -> bool:
    """Whether the sentences are the items of one JSON list, and not a line each."""
    return (start := "".join(lines).lstrip()).startswith("[") and bool(_START.match(start[1:]))


def raw_span_lists(path: Path, as_gold: bool = False) -> Iterator[RawParse]:
    """Each line's predicted brackets or its gold ones, with its fault if it has one."""
    for number, line in (record_texts if _is_one_list(leading_lines(path, LINES_SEEN)) else numbered_lines)(path):
        try:
            yield RawParse(_parse(line, as_gold))
        except VlparseError as error:
            yield RawParse(Failure(None, fault := f"{path}, line {number}: {error}"), fault)


def _parse(line: str, as_gold: bool) -> JointParse:
    """The parse of one line. VC-PCFG's own input has tags or nothing in the fourth place, and so only its gold."""
    try:
        tokens, gold, labels, *rest = json.loads(line.removesuffix(","))
        tokens = list(map(unescape, tokens.split() if isinstance(tokens, str) else tokens))
        has_prediction = bool(rest) and not any(isinstance(one, str) for one in rest[0])
        if has_prediction and not as_gold:
            spans = [(first, last, str(symbol[0]) if symbol else None) for first, last, *symbol in rest[0]]
        else:
            named = zip(gold, labels or [None] * len(gold), strict=True)
            spans = [(first, last, _category(label)) for (first, last), label in named]
        outside = next((span for span in spans if not 0 <= span[0] <= span[1] < len(tokens)), None)
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise VlparseError(f"This is not a line of VC-PCFG's. {_LAYOUT}") from error
    if outside:
        raise VlparseError(f"The span {list(outside[:2])} is not a first and a last token from 0 to {len(tokens) - 1}.")
    return to_parse({"tokens": tokens, "brackets": [[first + 1, last + 1, label] for first, last, label in spans]})


def _category(label: object) -> str | None:
    return None if label is None else category(str(label))
