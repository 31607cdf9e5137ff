"""The predictions of Lou et al. (2022): `ID FORM POS HEAD ALIGN`, with candidates such as `obj 3|attr 3|rel 3-5`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from vlparse_core.errors import VlparseError
from vlparse_core.structure import JointParse, NodeType

_ROW = re.compile(r"\d+\t")
_COMMENT = re.compile(r"#\s*(sent_id|image)\s*=\s*(.+)")
_CANDIDATE = re.compile(r"(obj|attr|img)\s*(\d{1,9})|(rel)\s*(\d{1,9})\s*-\s*(\d{1,9})")
_TYPES = {"obj": NodeType.OBJECT, "attr": NodeType.ATTRIBUTE, "rel": NodeType.RELATIONSHIP}


@dataclass(frozen=True)
class Pick:
    """A candidate whose boxes are indices, from 0, into the photo's proposals. The whole photo's node has none."""

    type: NodeType | None = None
    proposals: tuple[int, ...] = ()


def is_paper_tsv(lines: Sequence[str]) -> bool:
    """CoNLL has seven columns or more."""
    return next((4 <= len(line.split("\t")) < 7 for line in lines if _ROW.match(line)), False)


def read_sentence(lines: Sequence[str]) -> tuple[JointParse, tuple[tuple[Pick, ...], ...]]:
    """The tree, and each token's candidates. `# sent_id =` and `# image =` are read as in CoNLL-U."""
    comments = {found[1]: found[2] for line in lines if (found := _COMMENT.fullmatch(line))}
    rows = [[cell.strip() for cell in line.split("\t")] for line in lines if not line.startswith("#")]
    if any(len(row) < 4 or not re.fullmatch(r"\d{1,9}|_", row[3]) for row in rows):
        raise VlparseError("Each row needs ID, FORM, POS, a number as HEAD, and ALIGN, with tabs between them.")
    if [row[0] for row in rows] != [str(number) for number in range(1, len(rows) + 1)]:
        raise VlparseError("The tokens are not numbered 1, 2, 3 and so on.")
    tree = JointParse(
        id=comments.get("sent_id"),
        image=comments.get("image"),
        tokens=tuple(row[1] for row in rows),
        tags=tuple(None if row[2] in ("", "_") else row[2] for row in rows),
        heads=tuple(None if row[3] == "_" else int(row[3]) for row in rows),
    )
    return tree, tuple(_picks(row[4] if len(row) > 4 else "") for row in rows)


def _picks(cell: str) -> tuple[Pick, ...]:
    picks = []
    for candidate in filter(None, (part.strip(" _") for part in cell.lower().split("|"))):
        if not (match := _CANDIDATE.fullmatch(candidate)):
            raise VlparseError(f"{candidate!r} is not a candidate. Write `obj 3`, `attr 3` or `rel 3-5`.")
        kind, *indices = filter(None, match.groups())
        picks.append(Pick(_TYPES[kind], tuple(map(int, indices))) if kind in _TYPES else Pick())
    return tuple(picks)
