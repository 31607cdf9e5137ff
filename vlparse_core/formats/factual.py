"""FACTUAL's notation for a scene graph: `( cups , is , 2 ) , ( cups , on , tray )`."""

import re
from collections.abc import Iterable, Sequence

from vlparse_core.errors import VlparseError
from vlparse_core.formats.triples import Words, checked_triples

EXPORTED_COLUMNS = ("caption", "scene_graph", "caption_id", "image_path")
_FACT = re.compile(r"\(([^()]*)\)")
COMMA = re.compile(r"(?<!\d),|,(?!\d{3})")  # That of "1,000" parts nothing.


def from_notation(graph: str) -> list[Words]:
    """The triples of a graph. In a fact of four parts or more, those in the middle are together its relation."""
    if stray := _FACT.sub(" ", graph).replace(",", " ").strip(" \t\r\n.;"):
        raise VlparseError(
            f"{' '.join(stray.split())[:40]!r} stands outside the brackets of the scene graph. "
            "Write it as ( cups , is , 2 ) , ( cups , on , tray )."
        )
    facts = ([part.strip() for part in COMMA.split(fact)] for fact in _FACT.findall(graph) if fact.strip())
    return checked_triples([[one[0], " ".join(one[1:-1]), one[-1]] if len(one) > 3 else one for one in facts])


def to_notation(triples: Iterable[Sequence[str]]) -> str:
    return " , ".join(f"( {' , '.join(triple)} )" for triple in triples)
