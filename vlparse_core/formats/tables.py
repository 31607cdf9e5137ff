"""Tables as CSV and LaTeX, in which text stays text."""

import re

import pandas as pd

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # Or a row that starts so is read as an option of \\.
    | {
        "&": r"{\char38}",  # In tikz-dependency, \& ends a cell.
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "≥": r"$\geq$",
        "\n": " ",
        "\r": " ",
    }
)


def latex_text(text: str) -> str:
    return text.translate(_LATEX)


def to_csv(table: pd.DataFrame) -> str:
    """An apostrophe goes before any text that a spreadsheet would run as a formula."""
    return table.astype(object).map(_inert).rename(columns=_inert).to_csv(index=False, lineterminator="\r\n")


def to_latex(table: pd.DataFrame) -> str:
    """A tabular, for the package booktabs."""
    columns = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in table.dtypes)
    cells = table.astype(object).map(lambda cell: "" if pd.isna(cell) else latex_text(str(cell)))
    return cells.rename(columns=latex_text).to_latex(index=False, column_format=columns)


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and re.match(r"\s*[=+@-]|[\t\r]", cell) and not re.fullmatch(r"[+-][\d.]+", cell)
    return f"'{cell}" if is_formula else cell
