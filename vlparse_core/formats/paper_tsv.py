"""The predictions of Lou et al. (2022): `ID FORM POS HEAD ALIGN`, with candidates such as `obj 3|attr 3|rel 3-5`."""

import re
from dataclasses import dataclass

from vlparse_core.formats.blocks import Block, RowError, check_numbers
from vlparse_core.structure import JointParse, NodeType

_ROW = re.compile(r"\d+\t")
_CANDIDATE = re.compile(r"(obj|attr|img)\s*(\d{1,9})|(rel)\s*(\d{1,9})\s*-\s*(\d{1,9})")
_TYPES = {"obj": NodeType.OBJECT, "attr": NodeType.ATTRIBUTE, "rel": NodeType.RELATIONSHIP}


@dataclass(frozen=True)
class IndexedCandidate:
    """A candidate whose boxes are indices, from 0, into the photo's proposals. The whole photo's node has none."""

    type: NodeType | None = None
    proposals: tuple[int, ...] = ()


Picks = tuple[tuple[IndexedCandidate, ...], ...]  # Each token's candidates, best first.


def is_paper_tsv(block: Block) -> bool:
    """Whether a sentence's rows have four to six columns. CoNLL has seven or more."""
    return next((4 <= len(row.split("\t")) < 7 for _, row in block.rows if _ROW.match(row)), False)


def read_sentence(block: Block) -> tuple[JointParse, Picks]:
    """The tree, and each token's candidates. `# sent_id =` and `# image =` are read as in CoNLL-U."""
    rows = {line: [cell.strip() for cell in row.split("\t")] for line, row in block.rows}
    for line, row in rows.items():
        if len(row) < 4 or not re.fullmatch(r"\d{1,9}|_", row[3]):
            raise RowError(line, "Each row needs ID, FORM, POS, a number as HEAD, and ALIGN, with tabs between them.")
    check_numbers((line, row[0]) for line, row in rows.items())
    tree = JointParse(
        id=block.comments.get("sent_id"),
        image=block.comments.get("image"),
        tokens=tuple(row[1] for row in rows.values()),
        tags=tuple(None if row[2] in ("", "_") else row[2] for row in rows.values()),
        heads=tuple(None if row[3] == "_" else int(row[3]) for row in rows.values()),
    )
    return tree, tuple(_picks(line, row[4] if len(row) > 4 else "") for line, row in rows.items())


def _picks(line: int, cell: str) -> tuple[IndexedCandidate, ...]:
    picks = []
    for candidate in filter(None, (part.strip(" _") for part in cell.lower().split("|"))):
        if not (match := _CANDIDATE.fullmatch(candidate)):
            raise RowError(line, f"{candidate!r} is not a candidate. Write `obj 3`, `attr 3` or `rel 3-5`.")
        kind, *indices = filter(None, match.groups())
        picks.append(IndexedCandidate(_TYPES[kind], tuple(map(int, indices))) if kind in _TYPES else IndexedCandidate())
    return tuple(picks)
