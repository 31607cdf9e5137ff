"""Which error a note is on. An error is known by what it is, and not by where it stands in a run.

Its stored name ends in a fingerprint of its sentence, of what the run says there and of what the gold says. So a note
stays with its error when the run or the gold is replaced, and never passes to another error in the same place.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from vlparse_core.analysis.error_groups import SampledError
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.analysis.reference import kept_reference
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.ragged import NONE
from vlparse_core.formats.text import folded
from vlparse_core.store.notes import OF_AGREEMENT, Notes, Place
from vlparse_core.store.photo_links import split_name
from vlparse_core.store.run import RUN, Run, StoredParses
from vlparse_core.structure import JointParse

_FINGERPRINT = re.compile(r" @(?:[0-9a-f]{16}|gone)$")
_OF_WORDS = re.compile(r"(head|alignment) of (\d+(?: \d+)*)")
_COLUMNS = ("id", "error", "image", "tokens", "heads", "alignments")
_Sides = tuple[JointParse | None, JointParse | None]  # A sentence's parse and its gold.


def places_of(run: OpenRun, errors: Sequence[SampledError]) -> list[Place]:
    """Each error's own place for a note: its sentence's id or number, and its name with its fingerprint."""
    numbers = [error.sentence for error in errors]
    sentences = run.analysis.sentences.take(numbers)
    rows = [number if number < len(run.stored) else NONE for number in numbers]
    sides = _read_sides(run, rows, sentences["gold_row"].tolist())
    return [
        (name or f"#{error.sentence + 1}", _fingerprinted(error.name, own))
        for name, error, own in zip(sentences.texts("id").to_pylist(), errors, sides, strict=True)
    ]


def noted_places(run: OpenRun, places: Sequence[Place], noted: Collection[Place]) -> list[Place]:
    """The places, each exchanged for that of a note on the same error if the sentence had another id or number then.

    A note on a sentence's twin, which is still in its place, stays the twin's.
    """
    by_error = defaultdict(list)
    for place in noted:
        by_error[place[1]].append(place)
    others = {place: by_error[place[1]] for place in places if place not in noted and place[1] in by_error}
    present = _present_names(run, [other for own in others.values() for other in own]) if others else {}
    return [next((one for one in others.get(place, ()) if present[one] != one[1]), place) for place in places]


def plain_name(stored: str) -> str:
    """An error's stored name without its fingerprint."""
    return _FINGERPRINT.sub("", stored)


def pin_notes(notes: Notes, runs: Mapping[str, Path]) -> None:
    """Tie the notes that version 1 stored, by names alone, to these runs and to the errors that they have now.

    A note whose run cannot be read is left for another time.
    """
    for name in notes.with_names_alone() & runs.keys():
        with suppress(VlparseError):
            run, key = Run.open(runs[name]), notes.follow(name, runs[name])
            for suffix in ("", OF_AGREEMENT) if key else ():
                if loose := [one for one in notes.on_errors(f"{key}{suffix}") if not _FINGERPRINT.search(one[1])]:
                    opened = OpenRun(run, None, kept_reference(run)) if suffix else OpenRun.of(run)
                    if opened.gold_table is not None:
                        notes.rename_errors(f"{key}{suffix}", _present_names(opened, loose))


def pin_notes_beside(folder: Path) -> None:
    """Pin the notes on a run that is about to be changed, if they lie in the folder that holds it."""
    with suppress(VlparseError, OSError):
        if RUN.holds(folder):
            pin_notes(Notes.of(folder.absolute().parent), {folder.resolve().name: folder})


def _present_names(run: OpenRun, places: Sequence[Place]) -> dict[Place, str]:
    """The name, with its fingerprint, that an error in each of these places has in the run as it is now."""
    pairing = Pairing.of(run.gold_table, run.stored.parse_table)
    own, of_gold = (
        None if side is None else side.ids()["id"].to_pylist() for side in (pairing.predicted, pairing.gold)
    )
    wanted, rows = {name for name, _ in places}, dict[str, tuple[int, int]]()
    for number, (row, gold_row) in enumerate(zip(pairing.rows.tolist(), pairing.gold_rows.tolist(), strict=True), 1):
        ids = (side[at] for side, at in ((own, row), (of_gold, gold_row)) if side and at != NONE)
        rows |= dict.fromkeys(wanted & {f"#{number}", *ids}, (row, gold_row))
    found = [rows.get(name, (NONE, NONE)) for name, _ in places]
    sides = _read_sides(run, [row for row, _ in found], [row for _, row in found])
    return {place: _fingerprinted(plain_name(place[1]), one) for place, one in zip(places, sides, strict=True)}


def _read_sides(run: OpenRun, rows: Sequence[int], gold_rows: Sequence[int]) -> Iterator[_Sides]:
    return zip(_read(run.stored.parse_table, rows), _read(run.gold_table, gold_rows), strict=True)


def _read(table: StoredParses | None, rows: Sequence[int]) -> Iterator[JointParse | None]:
    read = iter(()) if table is None else table.each([row for row in rows if row != NONE], _COLUMNS)
    return (one if row != NONE and isinstance(one := next(read), JointParse) else None for row in rows)


def _fingerprinted(name: str, sides: _Sides) -> str:
    """An error's name with its fingerprint. The name of a span or a tuple says all that it is."""
    parses, words = list(filter(None, sides)), _OF_WORDS.fullmatch(name)
    tokens = list(map(int, words[2].split())) if words else []
    if not parses or any(token > len(parse.tokens) for token in tokens for parse in parses):
        return f"{name} @gone"

    def says(parse: JointParse, token: int) -> list[object]:
        if words and words[1] == "head":
            return [parse.heads[token - 1]]
        link = parse.alignment(token)
        boxes = [[round(edge) for edge in box] for box in link.boxes]
        return [link.type, boxes, parse.heads[token - 1] if len(tokens) > 1 else None]

    photo = next((split_name(parse.image)[1] for parse in parses if parse.image), None)
    said = [side and [says(side, token) for token in tokens] for side in sides]
    content = json.dumps([photo, list(map(folded, parses[0].tokens)), said])
    return f"{name} @{hashlib.sha256(content.encode()).hexdigest()[:16]}"
