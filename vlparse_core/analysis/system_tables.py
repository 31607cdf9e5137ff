"""A table of systems as a DataFrame, and as text, CSV, JSON or LaTeX for a paper."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import wrap

import pandas as pd
from rich.cells import cell_len

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.metrics import SUPPORT_ERROR
from vlparse_core.evaluation.systems import SELF_F1, Score, SystemTable, metric_titles
from vlparse_core.formats.tables import engine_remark, header_of, latex_text, to_csv
from vlparse_core.store.outputs import OutputFile

FORMATS = {"text": ".txt", "csv": ".csv", "latex": ".tex", "json": ".json"}
_LEVELS = {"‡": 0.01, "†": 0.05}
_LATEX_SIGNS = str.maketrans({"†": r"$^\dagger$", "‡": r"$^\ddagger$", "±": r"$\pm$", "↓": r"$\downarrow$"})
_FIRST_LINE = r"% Written by vlparse compare. It needs \usepackage{booktabs}."
_NARROWEST_LEGEND = 56  # Characters: a column of a paper, in the size of a footnote.


def system_frame(table: SystemTable) -> pd.DataFrame:
    """A row for each system, with each metric's mean and, where there are any, its `_sd` and its `_p`."""
    columns: dict[str, dict[str, float | None]] = {}
    for name, scores in table.scores.items():
        columns[name] = {system: one.mean for system, one in scores.items()}
        columns[f"{name}_sd"] = {system: one.deviation for system, one in scores.items()}
        columns[f"{name}_p"] = {system: one.p for system, one in scores.items()}
    frame = pd.DataFrame(columns, pd.Index(list(table.seeds), name="system"), dtype=float).dropna(axis=1, how="all")
    if max(table.seeds.values()) > 1:
        frame.insert(0, "seeds", list(table.seeds.values()))
    return frame


def format_of(asked: str | None, output: Path | None) -> str:
    """The format that was asked for, or else the one that the output's suffix names. With neither, it is text."""
    by_suffix = {suffix: name for name, suffix in FORMATS.items()}
    named = by_suffix.get(output.suffix.lower()) if output else "text"
    kind = {"booktabs": "latex", "tex": "latex"}.get(asked.lower(), asked.lower()) if asked else named
    if kind is None:
        raise VlparseError(f"{output} names no format of a table. End it with {', '.join(by_suffix)}.")
    if kind not in FORMATS:
        raise VlparseError(f"There is no format {asked!r}. Choose from {', '.join(FORMATS)}.")
    if output and named not in (None, kind):
        raise VlparseError(f"{output} is no name for {kind}. End it with {FORMATS[kind]}.")
    return kind


def table_file(path: Path, inputs: Sequence[Path]) -> OutputFile:
    """The file for a table of systems. It may replace another such, unless somebody has added a column to that."""
    keys = {"seeds", *(f"{name}{part}" for name in metric_titles() for part in ("", "_sd", "_p"))}
    titles = {_signs(_title(name)) for name in metric_titles()}

    def is_ours(head: str) -> bool:
        if head.startswith(_FIRST_LINE):
            return set(header_of(head)[1:]) <= titles
        first, *others = header_of(head)
        return first == "system" and bool(others) and set(others) <= keys

    return OutputFile(path, tuple(inputs), is_own_table=is_ours)


def table_text(table: SystemTable, kind: str, digits: int = 1) -> str:
    """The table in one of `FORMATS`. Text and LaTeX round to `digits` decimals, and have a legend."""
    if kind == "csv":
        return to_csv(system_frame(table).round(max(digits, 4)).reset_index())
    if kind == "json":
        rows = system_frame(table).astype(object).iterrows()
        return json.dumps({system: row.dropna().to_dict() for system, row in rows}) + "\n"
    return "\n".join((_latex if kind == "latex" else _plain)(table, digits)) + "\n"


@dataclass(frozen=True)
class _Cell:
    mean: str
    deviation: str = ""
    mark: str = ""
    is_best: bool = False


def _columns(table: SystemTable, digits: int) -> dict[str, list[_Cell]]:
    """Each metric's cells, in the order of the systems, by the metric's key."""

    def cell(score: Score | None, is_best: bool) -> _Cell:
        if score is None:
            return _Cell("–")
        mark = next((mark for mark, level in _LEVELS.items() if score.p is not None and score.p < level), "")
        deviation = "" if score.deviation is None else f"{score.deviation:.{digits}f}"
        return _Cell(f"{score.mean:.{digits}f}", deviation, mark, is_best)

    return {
        name: [cell(scores.get(system), system in table.best(name, digits)) for system in table.seeds]
        for name, scores in table.scores.items()
    }


def _title(name: str) -> str:
    return metric_titles()[name] + " ↓" * (name == SUPPORT_ERROR)


def _legend(table: SystemTable, best: str) -> list[str]:
    """Sentences that say what the table's signs mean. `best` names the sign of a column's best."""
    seeded = {system: count for system, count in table.seeds.items() if count > 1}
    counts = {*seeded.values()}
    each = ", ".join(f"{count} for {system}" for system, count in seeded.items())
    lines = {
        f"In percent. {best} marks the best of a column.": True,
        "↓ Lower is better.": SUPPORT_ERROR in table.scores,
        f"Mean ± standard deviation over {f'{min(counts)} seeds' if len(counts) == 1 else f'seeds: {each}'}.": seeded,
        "Self-F1 is the mean sentence F1 between a system's seeds.": SELF_F1 in table.scores,
        f"† p < 0.05 and ‡ p < 0.01 against {table.against}, by the two-sided paired bootstrap over photos"
        f"{', of the mean over seeds' * bool(seeded)}.": table.against is not None,
    }
    return [line for line, applies in lines.items() if applies]


def _plain(table: SystemTable, digits: int) -> Iterator[str]:
    def padded(texts: Sequence[str], is_left: bool) -> list[str]:
        gaps = [" " * (max(map(cell_len, texts)) - cell_len(text)) for text in texts]
        return [text + gap if is_left else gap + text for text, gap in zip(texts, gaps, strict=True)]

    columns = [padded(["System", *table.seeds], True)]
    for name, cells in _columns(table, digits).items():
        means = padded([one.mean for one in cells], False)
        rests = [f"{one.deviation and f' ± {one.deviation}'}{'*' * one.is_best}{one.mark}" for one in cells]
        columns.append(padded([_title(name), *map(str.__add__, means, padded(rests, True))], False))
    yield from ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
    yield from ("", *_legend(table, "*"), *table.warnings, *table.remarks)


def _latex(table: SystemTable, digits: int) -> Iterator[str]:
    """A `tabular` whose decimal points align: a mark takes no room, and a missing deviation takes the usual."""
    columns = _columns(table, digits)
    cells = [[_signs(_title(name)), *map(_latex_cell(own), own)] for name, own in columns.items()]
    rows = [" & ".join(row) + r" \\" for row in zip(map(latex_text, ["System", *table.seeds]), *cells, strict=True)]
    # The legend takes no width, or it would stretch the last column.
    width = max(map(len, table.seeds)) + sum(max(len(_title(name)), 5) + 2 for name in columns)
    lines = wrap(" ".join([*_legend(table, "Bold"), *table.warnings]), max(width, _NARROWEST_LEGEND))
    legend = [rf"\multicolumn{{{len(columns) + 1}}}{{l}}{{\rlap{{\footnotesize {_signs(one)}}}}} \\" for one in lines]
    body = [r"\toprule", rows[0], r"\midrule", *rows[1:], r"\bottomrule", *legend]
    yield from (_FIRST_LINE, *engine_remark("\n".join(body)))
    yield from (f"% {' '.join(remark.split())}" for remark in table.remarks)
    yield from (rf"\begin{{tabular}}{{l{'r' * len(columns)}}}", *body, r"\end{tabular}")


def _latex_cell(column: Sequence[_Cell]) -> Callable[[_Cell], str]:
    widest = max((one.deviation for one in column), key=len)

    def written(cell: _Cell) -> str:
        mean = rf"\textbf{{{cell.mean}}}" if cell.is_best else cell.mean.replace("–", "--")
        room = r"\hphantom{0}" * (len(widest) - len(cell.deviation))
        spread = rf"{{\scriptsize\,$\pm$\,{room}{cell.deviation}}}"
        absent = rf"\hphantom{{\scriptsize\,$\pm$\,{re.sub('[0-9]', '0', widest)}}}" if widest else ""
        mark = cell.mark and rf"\rlap{{{_signs(cell.mark)}}}"
        return mean + (spread + mark if cell.deviation else mark + absent)

    return written


def _signs(text: str) -> str:
    return latex_text(text).translate(_LATEX_SIGNS)
