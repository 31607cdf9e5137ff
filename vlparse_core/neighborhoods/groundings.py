"""Files of descriptions, by grounding."""

from collections.abc import Sequence
from pathlib import Path

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.descriptions import (
    Description,
    by_grounding,
    descriptions_in,
    find_grounding,
    is_table,
    read_descriptions,
    with_header_doubted,
)
from vlparse_core.formats.text import read_text
from vlparse_core.neighborhoods.reading import Source, source_of, sources_in


def read_groundings(path: Path, problems: list[str]) -> dict[str, list[Source]]:
    """From a table, or from the sents_*.txt of an MSVD folder. A row that cannot be used goes into `problems`."""
    files = sorted(path.glob("sents_*.txt")) if path.is_dir() else [path]
    if not files:
        raise VlparseError(f"{path} has no sents_*.txt. Give MSVD's folder, or a table of groundings and sentences.")
    return _grouped(path, [row for file in files for row in read_descriptions(file)], problems)


def groundings_in(text: str, path: Path, problems: list[str]) -> dict[str, list[Source]]:
    """From a table, or from a plain list, which is one grounding without a name."""
    if is_table(text, path):
        return _grouped(path, descriptions_in(text, path), problems)
    if sources := sources_in(text, path.name, problems):
        return {"": sources}
    raise _unusable(path, problems)


def read_grounding(path: Path, name: str | None, problems: list[str]) -> list[Source]:
    """One grounding's descriptions: from a table, or from a file that holds nothing else."""
    is_list_allowed = not (name or path.is_dir())
    groundings = groundings_in(read_text(path), path, problems) if is_list_allowed else read_groundings(path, problems)
    first = next(iter(groundings))
    if not name and len(groundings) > 1:
        raise VlparseError(f"{path} has {len(groundings):,} groundings. Choose one, as in --grounding {first}.")
    return groundings[find_grounding(name, groundings) if name else first]


def _grouped(path: Path, descriptions: Sequence[Description], problems: list[str]) -> dict[str, list[Source]]:
    groundings: dict[str, list[Source]] = {}
    for name, rows in by_grounding(with_header_doubted(descriptions)).items():
        for row in rows:
            with noted(problems), located(row.place):
                if not name:
                    raise VlparseError("It names no grounding.")
                source = source_of(row.checked_sentence())
                groundings.setdefault(name, []).append(source)
    if not groundings:
        raise _unusable(path, problems)
    return groundings


def _unusable(path: Path, problems: list[str]) -> VlparseError:
    return VlparseError(" ".join([f"{path} has no description that can be used.", *problems[:1]]))
