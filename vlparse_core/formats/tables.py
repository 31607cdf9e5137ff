"""Tables as CSV and LaTeX, in which text stays text."""

import csv
import re

import pandas as pd

_LONGEST_UNWRAPPED = 32  # Characters: about 5 cm in a 10-point font.
_SIGNED = re.compile(r"[+-][\d.]+(e[+-]?\d+)?", re.IGNORECASE)
_NUMBER = r"([+\-−]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)"
# How a cell of figures may read, with what each of its numbers adds to the column's name.
_FIGURES = {
    _NUMBER: ("",),
    f"{_NUMBER} to {_NUMBER}": (", from", ", to"),
    f"{_NUMBER} ± {_NUMBER}": ("", ", deviation"),
    rf"{_NUMBER}(?:\s\({_NUMBER}–{_NUMBER}\))?": ("", ", from", ", to"),
    f"{_NUMBER}(?: and {_NUMBER})?": ("", ", second"),
}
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
        '"': r"{\ttfamily\char34}",  # The text fonts have only curly ones.
        "`": r"\textasciigrave{}",
        "−": "$-$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
    }
    | dict.fromkeys(map(chr, [*range(32), *range(127, 160)]), " ")
)


def latex_text(text: str) -> str:
    """The text with every character escaped that LaTeX would not print as it is."""
    return re.sub(r"([-',])(?=\1)", r"\1{}", text.translate(_LATEX))  # Or two would be set as a dash or a quote.


def engine_remark(text: str) -> list[str]:
    """A LaTeX comment, if the text has more than the Latin letters and the punctuation that plain pdfLaTeX knows."""
    if re.search(r"[^\x00-\u017e\u2010-\u2016\u2018-\u201a\u201c-\u201e\u2020-\u2022\u2026€]|[ĦħĸĿŀŉŦŧ]", text):
        return ["% Some characters need XeLaTeX or LuaLaTeX, with a font that has them."]
    return [r"% \usepackage[T1]{fontenc}"] if re.search("[«»ÐðÞþĄąĐđĘęĮįŊŋŲų\u201a\u201e]", text) else []


def with_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """A table of text for the screen, with its figures as numbers. An interval or a deviation gets its own columns."""
    return pd.DataFrame({name + part: own for name, texts in table.items() for part, own in _figures(texts).items()})


def _figures(column: pd.Series) -> dict[str, pd.Series]:
    """The numbers in a column of texts, by what they add to its name, or else the column itself."""
    texts = column.fillna("").astype(str)
    for pattern, parts in _FIGURES.items():
        if len(written := texts[texts != ""]) and all(re.fullmatch(pattern, text) for text in written):
            found = texts.astype(object).str.extract(f"^{pattern}$").replace({",": "", "−": "-"}, regex=True)
            kinds = (
                "Float64" if own.dropna().astype(str).str.contains(r"\.").any() else "Int64" for _, own in found.items()
            )
            return {
                part: found[place].astype(float).astype(kind)
                for place, (part, kind) in enumerate(zip(parts, kinds, strict=True))
            }
    return {"": texts}


def to_csv(table: pd.DataFrame) -> str:
    """The table as CSV. An apostrophe goes before any text that a spreadsheet would run as a formula."""
    return table.astype(object).map(defused).rename(columns=defused).to_csv(index=False, lineterminator="\r\n")


def to_latex(table: pd.DataFrame) -> str:
    """The table as a LaTeX tabular, for the package booktabs."""
    columns = "".join(_latex_column(column) for _, column in table.items())
    cells = pd.DataFrame({latex_text(name): _latex_cells(column) for name, column in table.items()})
    tabular = cells.to_latex(index=False, column_format=columns or "l")  # LaTeX refuses a tabular of no columns.
    return "\n".join([*engine_remark(tabular), tabular])


def header_of(text: str) -> list[str]:
    """The names of the columns, as they are written at the start of a table in CSV or LaTeX. There is always one."""
    if found := re.search(r"^\\toprule\n(.*) \\\\$", text, re.MULTILINE):
        return found[1].split(" & ")
    return next(csv.reader(text.replace("\0", "").splitlines()[:1]), None) or [""]


def _latex_column(column: pd.Series) -> str:
    """A column's letter in the tabular's format. Long text wraps, or one caption would run the table off the page."""
    if pd.api.types.is_numeric_dtype(column):
        return "r"
    return "p{5cm}" if any(len(str(cell)) > _LONGEST_UNWRAPPED for cell in column) else "l"


def _latex_cells(column: pd.Series) -> list[str]:
    """A column's cells as LaTeX. A column's fractions all have as many decimals as its longest, up to four."""
    style = ""
    if pd.api.types.is_float_dtype(column):
        known = column.dropna()
        style = f".{next((digits for digits in range(1, 4) if known.round(digits).equals(known)), 4)}f"
    minus = "−" if pd.api.types.is_numeric_dtype(column) else "-"
    return ["" if pd.isna(cell) else latex_text(format(cell, style).replace("-", minus)) for cell in column]


def defused(cell: object) -> object:
    """The cell, with an apostrophe before any text that a spreadsheet would run as a formula."""
    is_formula = isinstance(cell, str) and re.match(r"\s*[=+@-]|[\t\r]", cell) and not _SIGNED.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
