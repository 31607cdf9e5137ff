"""The boxes that a system chose from, photo by photo."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from vlparse_core.errors import VlparseError
from vlparse_core.formats.grounder import Proposals, each_proposals
from vlparse_core.formats.paper_tsv import IndexedCandidate
from vlparse_core.interchange.spelling import other_photo_keys, photo_keys, uploaded_name
from vlparse_core.interchange.spool import Spool
from vlparse_core.structure import Alignment, Box


class ProposalFile:
    """A file of proposals, looked up by photo.

    A photo is found by its name or, where two have that name, with its folder's. The boxes stay on disk.
    """

    def __init__(self, path: Path, problems: list[str]) -> None:
        self.path = path
        self._rows = Spool[Proposals]()
        # Row numbers, by a photo's name and then by its path: as they were written, and as they may be read otherwise.
        self._as_written: dict[str, dict[str, int]] = defaultdict(dict)
        self._as_read: dict[str, dict[str, int]] = defaultdict(dict)
        faults: list[str] = []
        for place, proposals in each_proposals(path, faults):
            self._add(place, proposals)
        if faults and not self._rows:
            raise VlparseError(faults[0])
        problems += faults

    def of(self, photo: str) -> Proposals | None:
        """The photo's proposals, or None if the file has none that are surely its own."""
        with_folder, name = photo_keys(photo)
        found = self._as_written.get(name) or self._as_read.get(name) or self._as_read.get(uploaded_name(photo), {})
        row = next(iter(found.values())) if len(found) == 1 else found.get(with_folder)
        return None if row is None else self._rows[row]

    def _add(self, place: str, proposals: Proposals) -> None:
        with_folder, name = photo_keys(image := str(proposals.image))
        row = self._as_written[name].setdefault(with_folder, len(self._rows))
        if row == len(self._rows):
            self._rows.append(proposals)
        elif self._rows[row].boxes != proposals.boxes:
            raise VlparseError(f"{place}: The photo {image} has other boxes above. Give it one line.")
        for other_path, other in other_photo_keys(image):
            if other != name:  # Two uploads of one name have one path, and then neither is taken for it.
                paths = self._as_read[other]
                paths[other_path if paths.get(other_path, row) == row else with_folder] = row


def boxed_candidates(picks: Sequence[IndexedCandidate], proposals: Sequence[Box]) -> tuple[Alignment, ...]:
    """One token's candidates, with boxes in place of indices."""
    if beyond := [index for pick in picks for index in pick.proposals if index >= len(proposals)]:
        raise VlparseError(f"It names proposal {beyond[0]}, but its photo has {len(proposals)}, counted from 0.")
    return tuple(Alignment(pick.type, tuple(proposals[index] for index in pick.proposals)) for pick in picks)
