"""The boxes that a system chose from, photo by photo."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from vlparse_core.annotation.predictions.spelling import photo_keys
from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.grounder import Proposals, to_proposals
from vlparse_core.formats.jsonl import parse_record
from vlparse_core.formats.paper_tsv import Pick
from vlparse_core.formats.text import numbered_lines
from vlparse_core.structure import Alignment, Box


class ProposalFile:
    """A photo is found by its name or, where two have that name, with its folder's."""

    def __init__(self, path: Path, problems: list[str]) -> None:
        self.path = path
        self._by_name: dict[str, dict[str, Proposals]] = defaultdict(dict)
        rows, faults = {}, list[str]()
        for number, line in numbered_lines(path):
            with noted(faults), located(f"{path}, line {number}"):
                rows[number] = to_proposals(parse_record(line))
        if faults and not rows:
            raise VlparseError(faults[0])
        problems += faults
        for number, proposals in rows.items():
            with_folder, name = photo_keys(str(proposals.image))
            if self._by_name[name].setdefault(with_folder, proposals).boxes != proposals.boxes:
                raise VlparseError(
                    f"{path}, line {number}: The photo {proposals.image} has other boxes above. Give it one line."
                )

    def of(self, photo: str) -> Proposals | None:
        with_folder, name = photo_keys(photo)
        found = self._by_name.get(name, {})
        return next(iter(found.values())) if len(found) == 1 else found.get(with_folder)


def picked(picks: Sequence[Pick], proposals: Sequence[Box]) -> tuple[Alignment, ...]:
    """One token's candidates, with boxes in place of indices."""
    if beyond := [index for pick in picks for index in pick.proposals if index >= len(proposals)]:
        raise VlparseError(f"It names proposal {beyond[0]}, but its photo has {len(proposals)}, counted from 0.")
    return tuple(Alignment(pick.type, tuple(proposals[index] for index in pick.proposals)) for pick in picks)
