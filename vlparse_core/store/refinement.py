"""Refinement folders: the starting samples and everything that annotators saved, in one append-only SQLite file."""

import json
import sqlite3
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vlparse_core.errors import VlparseError, located
from vlparse_core.formats.jsonl import parse_record, to_line, to_parse
from vlparse_core.store.folder import Manifest
from vlparse_core.store.kinds import REFINEMENT
from vlparse_core.store.photo_links import PHOTOS_KEY, PhotoLinks, PhotoRecorder, with_image
from vlparse_core.structure import JointParse

LONGEST_NAME = 40
_DATABASE = REFINEMENT.files[0]
_LOCK_TIMEOUT = 60  # Seconds to wait for another writer.

_ROW_COLUMNS = "serial INTEGER PRIMARY KEY, saved TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP"
_ANNOTATOR_COLUMN = "annotator TEXT NOT NULL REFERENCES annotators (key)"
_WORK_COLUMNS = f"{_ROW_COLUMNS}, {_ANNOTATOR_COLUMN}, sample INTEGER NOT NULL REFERENCES samples"
_TABLES = {
    "samples": "serial INTEGER PRIMARY KEY, photo INTEGER NOT NULL, position INTEGER NOT NULL, parse TEXT NOT NULL",
    "annotators": f"{_ROW_COLUMNS}, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL",
    "answers": f"{_WORK_COLUMNS}, parse TEXT NOT NULL",
    "settlements": f"{_WORK_COLUMNS}, judged TEXT NOT NULL, parse TEXT NOT NULL",
    "decisions": f"{_ROW_COLUMNS}, {_ANNOTATOR_COLUMN}, left_out INTEGER NOT NULL",
}
_INDEXES = {"samples": "photo", "answers": "sample, annotator"}
# New samples wait here, on disk, until all of each photo's have come.
_STAGED = """
PRAGMA staged.journal_mode = OFF;
PRAGMA staged.synchronous = OFF;
CREATE TABLE staged.photos (photo INTEGER PRIMARY KEY, key UNIQUE);
CREATE TABLE staged.given (position INTEGER PRIMARY KEY, photo INTEGER, id TEXT UNIQUE, parse TEXT);
CREATE INDEX staged.given_index ON given (photo);
"""
_IMAGE = "json_extract(parse, '$.image')"
_WITH_NAMES = "JOIN annotators ON key = annotator"
_WITHDRAWN = ""  # In place of a parse. Such a row takes back all that its annotator saved of the sample before it.


@dataclass(frozen=True)
class Answer:
    """One annotator's parse of one sample, as it was saved.

    The parse stays text until it is asked for, since a page lists thousands and opens few.
    """

    serial: int
    sample: int
    annotator: str
    line: str
    links: PhotoLinks

    @property
    def parse(self) -> JointParse:
        return self.links.found(_parse(self.line))


@dataclass(frozen=True)
class Settlement(Answer):
    """A third person's decision on a sample whose answers disagreed."""

    judged: tuple[int, ...]  # The serials of the answers that disagreed.


@dataclass(frozen=True)
class SamplePlace:
    """Where a sample stands among the photos, and among its photo's captions. All count from 1."""

    photo: int
    photos: int
    caption: int
    captions: int


@dataclass(frozen=True)
class Refinement:
    """An open refinement folder.

    Samples count from 1, photo by photo, and `annotators` is how many answers each needs.
    """

    folder: Path
    annotators: int
    source: Path
    links: PhotoLinks

    @classmethod
    def open(cls, folder: Path) -> "Refinement":
        manifest = REFINEMENT.read(folder)
        links = PhotoLinks.of(folder, manifest)
        return cls(folder, manifest["annotators"], Path(links.path(manifest["source"])), links)

    def __len__(self) -> int:
        return int(self._rows("SELECT max(serial) FROM samples")[0][0])

    def sample(self, number: int) -> JointParse:
        return self.samples([number])[number]

    def samples(self, numbers: Collection[int]) -> dict[int, JointParse]:
        """These samples as they were at the start, by number, in the source's order."""
        query = "SELECT serial, parse FROM samples WHERE serial IN (SELECT value FROM json_each(?)) ORDER BY position"
        return {number: self.links.found(_parse(line)) for number, line in self._rows(query, json.dumps(list(numbers)))}

    def stored_photos(self) -> Iterator[str]:
        """The paths of the samples' photos as they were written."""
        with _transaction(self.folder, "rw") as database:
            firsts = f"SELECT {_IMAGE} FROM samples WHERE serial IN (SELECT min(serial) FROM samples GROUP BY photo)"
            yield from (image for (image,) in database.execute(firsts) if image)

    def place(self, number: int) -> SamplePlace:
        query = """SELECT photo, (SELECT max(photo) FROM samples), ?1 - min(serial) + 1, count(*) FROM samples
            WHERE photo = (SELECT photo FROM samples WHERE serial = ?1)"""
        return SamplePlace(*self._rows(query, number)[0])

    def names(self) -> list[str]:
        """The names of all who have saved something, or have been left out."""
        return [name for (name,) in self._rows("SELECT name FROM annotators ORDER BY key")]

    def name_of(self, typed: str) -> str:
        """The spelling that this person first saved under. Letter case and spaces do not tell people apart."""
        name = " ".join(typed.split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise VlparseError(f"Give the annotator a name of 1 to {LONGEST_NAME} characters.")
        known = self._rows("SELECT name FROM annotators WHERE key = ?", _name_key(name))
        return known[0][0] if known else name

    def answers(self) -> list[Answer]:
        """Each annotator's latest answer to each sample, unless it is withdrawn."""
        return self._answers("TRUE")

    def answer(self, sample: int, name: str) -> Answer | None:
        """This annotator's latest answer to the sample, if any."""
        return next(iter(self._answers("sample = ? AND annotator = ?", sample, _name_key(name))), None)

    def settlements(self) -> list[Settlement]:
        """Every settlement that was saved and not withdrawn, oldest first."""
        query = f"SELECT s.serial, sample, name, parse, judged FROM settlements s {_WITH_NAMES} ORDER BY s.serial"
        rows = self._rows(query)
        withdrawn = {(sample, name): serial for serial, sample, name, line, _ in rows if line == _WITHDRAWN}
        return [
            Settlement(serial, sample, name, line, self.links, tuple(json.loads(judged)))
            for serial, sample, name, line, judged in rows
            if serial > withdrawn.get((sample, name), 0)
        ]

    def left_out(self) -> set[str]:
        """The names of the annotators whose work does not count at present."""
        latest = dict(self._rows(f"SELECT name, left_out FROM decisions {_WITH_NAMES} ORDER BY decisions.serial"))
        return {name for name, is_left_out in latest.items() if is_left_out}

    def revision(self) -> tuple[object, ...]:
        """A key for caches, which changes whenever something is saved."""
        query = "SELECT serial, saved FROM {} ORDER BY serial DESC LIMIT 1"
        return tuple(self._rows(query.format(table)) for table in ("answers", "settlements", "decisions"))

    def add_answer(self, sample: int, name: str, parse: JointParse) -> None:
        self._add("answers", name, sample=sample, parse=self._stored_line(sample, parse))

    def add_settlement(self, sample: int, name: str, parse: JointParse, judged: Sequence[int]) -> None:
        self._add("settlements", name, sample=sample, parse=self._stored_line(sample, parse), judged=json.dumps(judged))

    def withdraw_answer(self, sample: int, name: str) -> None:
        """Take back this annotator's answer to the sample. Its row stays, and no longer counts."""
        self._raise_version()
        self._add("answers", name, sample=sample, parse=_WITHDRAWN)

    def withdraw_settlement(self, sample: int, name: str) -> None:
        """Take back this person's settlement of the sample. Its row stays, and no longer counts."""
        self._raise_version()
        self._add("settlements", name, sample=sample, parse=_WITHDRAWN, judged="[]")

    def set_left_out(self, name: str, left_out: bool) -> None:
        """Leave an annotator out, or take them back. Their work is kept either way."""
        self._add("decisions", name, left_out=left_out)

    def _raise_version(self) -> None:
        """Keep earlier releases out of the folder, since they would take a withdrawal for damage."""
        if REFINEMENT.read(self.folder)["version"] < REFINEMENT.version:
            with REFINEMENT.changing(self.folder) as manifest:
                manifest["version"] = REFINEMENT.version

    def _answers(self, where: str, *values: object) -> list[Answer]:
        latest = f"SELECT max(serial) FROM answers WHERE {where} GROUP BY sample, annotator"
        query = f"SELECT a.serial, sample, name, parse FROM answers a {_WITH_NAMES} WHERE a.serial IN ({latest})"
        rows = (row for row in self._rows(query, *values) if row[-1] != _WITHDRAWN)
        answers = (Answer(serial, sample, name, line, self.links) for serial, sample, name, line in rows)
        return sorted(answers, key=lambda answer: answer.annotator)

    def _stored_line(self, sample: int, parse: JointParse) -> str:
        """The parse as it is stored: with its sample's stored path, which `links` follows wherever the photo goes."""
        stored = self._rows(f"SELECT {_IMAGE} FROM samples WHERE serial = ?", sample)
        return to_line(with_image(parse, stored[0][0]) if stored else parse)

    def _add(self, table: str, typed: str, **values: object) -> None:
        name = self.name_of(typed)
        with _transaction(self.folder, "rw") as database:
            database.execute("INSERT OR IGNORE INTO annotators (key, name) VALUES (?, ?)", (_name_key(name), name))
            insert = f"INSERT INTO {table} (annotator, {', '.join(values)}) VALUES (?{', ?' * len(values)})"
            database.execute(insert, (_name_key(name), *values.values()))

    def _rows(self, query: str, *values: object) -> list[Any]:
        with _transaction(self.folder, "rw") as database:
            return database.execute(query, values).fetchall()


def find_refinements(folder: Path) -> list[Path]:
    """The refinements in a folder, by name; or the folder itself, if it is one."""
    return [folder] if REFINEMENT.holds(folder) else sorted(filter(REFINEMENT.holds, folder.glob("[!.]*")))


def check_unused(folder: Path) -> None:
    """Refuse a folder that cannot take a new refinement.

    Unlike the other stored folders, a refinement is never replaced: nothing could make its answers again.
    """
    if REFINEMENT.holds(folder):
        raise VlparseError(f"{folder} is a refinement already, and its answers would be lost. Choose another name.")
    REFINEMENT.check_writable(folder)


def write_refinement(folder: Path, samples: Iterable[JointParse], annotators: int, source: Path) -> None:
    """Write a new refinement folder.

    The samples of one photo are put together, in the order of each photo's first. A sample with no photo stands alone.
    """
    recorder = PhotoRecorder(folder)
    manifest: Manifest = {"annotators": annotators, "source": str(source.resolve())}
    with REFINEMENT.writing(folder, manifest) as draft:
        with _transaction(draft, "rwc") as database:
            database.execute("ATTACH ? AS staged", [str(staged := draft / "staged.sqlite")])
            database.executescript(f"{_STAGED} BEGIN; {';'.join(_schema())}")
            for position, sample in enumerate(map(recorder.as_stored, samples), 1):
                _stage(database, position, sample, source)
            database.execute(
                "INSERT INTO samples (photo, position, parse) "
                "SELECT photo, position, parse FROM staged.given ORDER BY photo, position"
            )
        staged.unlink()
        manifest[PHOTOS_KEY] = recorder.record
        check_unused(folder)  # At the last moment, since another start may have taken the name meanwhile.


def _stage(database: sqlite3.Connection, position: int, sample: JointParse, source: Path) -> None:
    photo, name = sample.image or position, None if sample.id is None else str(sample.id)
    database.execute("INSERT OR IGNORE INTO staged.photos (key) VALUES (?)", [photo])
    try:
        insert = "INSERT INTO staged.given SELECT ?, photo, ?, ? FROM staged.photos WHERE key = ?"
        database.execute(insert, (position, name, to_line(sample), photo))
    except sqlite3.IntegrityError as error:
        raise VlparseError(f"The id {name!r} stands more than once in {source}. Give each caption its own.") from error


def _schema() -> Iterator[str]:
    """The statements that create the tables, with the triggers that keep them append-only."""
    refuse = "BEGIN SELECT RAISE(ABORT, 'A refinement is append-only.'); END"
    for table, columns in _TABLES.items():
        yield f"CREATE TABLE {table} ({columns})"
        for change in ("UPDATE", "DELETE"):
            yield f"CREATE TRIGGER no_{change.lower()}_{table} BEFORE {change} ON {table} {refuse}"
        taken = f"NEW.serial IN (SELECT serial FROM {table})"  # REPLACE deletes without firing the trigger above.
        yield f"CREATE TRIGGER no_replace_{table} BEFORE INSERT ON {table} WHEN {taken} {refuse}"
    for table, columns in _INDEXES.items():
        yield f"CREATE INDEX {table}_index ON {table} ({columns})"


@contextmanager
def _transaction(folder: Path, mode: str) -> Iterator[sqlite3.Connection]:
    """Yield a new connection, so that any thread may call. What it wrote is on the disk when the block ends."""
    path = folder / _DATABASE
    try:
        address = f"{path.resolve().as_uri()}?mode={mode}"
        database = sqlite3.connect(address, _LOCK_TIMEOUT, uri=True, isolation_level="IMMEDIATE")
        with closing(database), database:
            database.execute("PRAGMA foreign_keys = ON")
            yield database
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        raise VlparseError(f"Cannot use {path}: {error}. Check that it is there, whole and writable.") from error


def _name_key(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def _parse(line: str) -> JointParse:
    with located(f"A parse in {_DATABASE} is damaged"):
        return to_parse(parse_record(line))
