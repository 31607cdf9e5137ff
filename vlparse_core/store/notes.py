"""What a person notes about a folder of runs: saved slices, and tags and remarks on errors."""

import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from vlparse_core.errors import VlparseError
from vlparse_core.formats.text import composed
from vlparse_core.store.drafts import locked, writing_file
from vlparse_core.store.kinds import NOTES
from vlparse_core.store.run import is_built_in

LONGEST_NAME = 60
_DATABASE = "notes.sqlite"
_CREATING = Lock()  # Or a second browser's first note could replace the database that holds the first one's.
_SCHEMA = """
CREATE TABLE slices (name TEXT PRIMARY KEY, query TEXT NOT NULL);
CREATE TABLE errors (
    run TEXT, sentence TEXT, error TEXT, tags TEXT NOT NULL, remark TEXT NOT NULL, PRIMARY KEY (run, sentence, error)
);
"""
# A run's notes are stored under a key. Its folder's mark leads to that key, so a new name changes nothing.
# Version 1 lacks this table, and there the key is the run's name.
_RUNS_TABLE = "CREATE TABLE IF NOT EXISTS runs (key TEXT PRIMARY KEY, mark TEXT NOT NULL, name TEXT NOT NULL)"
MARK = ".notes-id"  # A file in the run's folder, which stays when the run is replaced and moves when it is renamed.
OF_AGREEMENT = " against supervised"  # After a run's key, for the notes on its differences from the reference trees.
Place = tuple[str, str]  # The names of a sentence and of one of its errors.


class Note(NamedTuple):
    """The tags and the remark that a person gave one error."""

    tags: tuple[str, ...] = ()
    remark: str = ""


class _KnownRun(NamedTuple):
    """A run that has notes. `mark` is empty for one that version 1 stored, and `name` is the last that was seen."""

    key: str
    mark: str
    name: str


@dataclass(frozen=True)
class Notes:
    """The notes on a folder of runs. Their own folder is made when the first is saved.

    A slice is a filter's query, saved under a name. It holds for every run.
    """

    folder: Path

    @classmethod
    def of(cls, runs: Path) -> "Notes":
        return cls(runs / ".notes")

    def slices(self) -> dict[str, str]:
        """Each slice's query, by its name."""
        return dict(self._read("SELECT name, query FROM slices ORDER BY name COLLATE NOCASE"))

    def _slice_name(self, typed: str) -> str:
        """The spelling that a slice was saved under, in whichever Unicode form its name is typed."""
        return next((name for name in self.slices() if composed(name) == composed(typed)), typed)

    def save_slice(self, name: str, query: str) -> None:
        name = self._slice_name(" ".join(name.split()))
        if not 0 < len(name) <= LONGEST_NAME:
            raise VlparseError(f"Give the slice a name of 1 to {LONGEST_NAME} characters.")
        self._write("INSERT OR IGNORE INTO slices VALUES (?, ?)", name, query)
        if self.slices().get(name, query) != query:  # Afterwards, since another browser may take the name meanwhile.
            raise VlparseError(f"There is a slice {name!r} already. Choose another name, or delete that one.")

    def delete_slice(self, name: str) -> None:
        self._write("DELETE FROM slices WHERE name = ?", name)

    def key_of(self, name: str, folder: Path) -> str | None:
        """The key of a run's notes, if it has any. Its mark decides or, failing that, its name.

        A name does not lead to the notes of a run that has been renamed and is still here.
        """
        known, mark = self._known_runs(), _mark_of(folder)
        if own := next((one.key for one in known if mark and one.mark == mark), None):
            return own
        return next((one.key for one in self._unmarked(one for one in known if one.name == name)), None)

    def claim(self, name: str, folder: Path, key: str | None = None) -> str:
        """The key of a run's notes, which is new if it has none. Its folder is marked, where that can be written.

        With `key`, the run takes those notes as its own.
        """
        with self._writing() as database:
            key, known = key or self.key_of(name, folder), {one.key: one for one in self._known_runs()}
            mark = (key in known and known[key].mark) or _mark_of(folder) or uuid.uuid4().hex
            key = key or (f"{name} {mark}" if name in known else name)
            database.execute("REPLACE INTO runs VALUES (?, ?, ?)", (key, mark, name))
            if _mark_of(folder) != mark and not is_built_in(folder):
                with suppress(OSError), writing_file(folder / MARK) as draft:
                    draft.write_text(mark, encoding="utf-8")
        return key

    def follow(self, name: str, folder: Path) -> str | None:
        """The key of a run's notes, if it has any, after recording a new name or marking a new folder."""
        if (key := self.key_of(name, folder)) is None:
            return None
        known = next(one for one in self._known_runs() if one.key == key)
        if known.name != name or (known.mark != _mark_of(folder) and not is_built_in(folder)) or not known.mark:
            with suppress(VlparseError):  # Notes that cannot be written to are still read.
                self.claim(name, folder, key)
        return key

    def with_names_alone(self) -> set[str]:
        """The names of the runs that have notes as version 1 stored them, whose errors have no fingerprint."""
        rows = self._read("SELECT DISTINCT run FROM errors WHERE error NOT LIKE '% @%'")
        keys = {str(key).removesuffix(OF_AGREEMENT) for (key,) in rows}
        return {one.name for one in self._known_runs() if one.key in keys} if keys else set()

    def without_run(self, names: Iterable[str]) -> dict[str, str]:
        """The keys of the notes that belong to none of these runs, by the names that their runs had."""
        present = set(names)
        return {one.name: one.key for one in self._unmarked(self._known_runs()) if one.name not in present}

    def on_errors(self, run: str) -> dict[Place, Note]:
        """The notes under a run's key, by the sentence's name and the error's."""
        rows = self._read("SELECT sentence, error, tags, remark FROM errors WHERE run = ?", run)
        return {(sentence, error): Note(tuple(json.loads(tags)), remark) for sentence, error, tags, remark in rows}

    def save_note(self, run: str, sentence: str, error: str, tags: Sequence[str], remark: str) -> None:
        """Save the whole note on one error. Letter case and spaces do not tell tags apart."""
        with self._writing() as database:
            _put(database, run, (sentence, error), Note(tuple(tags), remark))

    def change_note(self, run: str, place: Place, seen: Note, wanted: Note) -> None:
        """Save what a person changed in the note that they had `seen`, and keep what others have changed since.

        Of two remarks that were written at once, both stay.
        """
        with self._writing() as database:
            now = self.on_errors(run).get(place, Note())
            tags = [tag for tag in now.tags if tag in wanted.tags or tag not in seen.tags]
            tags += [tag for tag in wanted.tags if tag not in seen.tags]
            remark = now.remark
            if wanted.remark not in (seen.remark, now.remark):
                theirs = "" if now.remark == seen.remark or now.remark in wanted.remark else now.remark
                remark = " / ".join(filter(None, (theirs, wanted.remark)))
            _put(database, run, place, Note(tuple(tags), remark))

    def rename_errors(self, run: str, names: Mapping[Place, str]) -> None:
        """Give these errors new names. One whose new name has a note already stays as it is."""
        with self._writing() as database:
            query = "UPDATE OR IGNORE errors SET error = ? WHERE run = ? AND sentence = ? AND error = ?"
            database.executemany(query, ((name, run, *place) for place, name in names.items()))

    def copy_notes(self, run: str, other: str) -> None:
        """Copy the notes under one key to another, which keeps any that it has on the same errors."""
        query = "INSERT OR IGNORE INTO errors SELECT ?, sentence, error, tags, remark FROM errors WHERE run = ?"
        for suffix in ("", OF_AGREEMENT):
            self._write(query, other + suffix, run + suffix)

    def _known_runs(self) -> list[_KnownRun]:
        """The runs that have a key, the latest to be named first."""
        has_table = self._read("SELECT 1 FROM sqlite_master WHERE name = 'runs'")
        rows = self._read("SELECT key, mark, name FROM runs ORDER BY rowid DESC") if has_table else []
        known = {row[0]: _KnownRun(*row) for row in rows}
        for (stored,) in self._read("SELECT DISTINCT run FROM errors"):
            key = str(stored).removesuffix(OF_AGREEMENT)
            known.setdefault(key, _KnownRun(key, "", key))
        return list(known.values())

    def _unmarked(self, runs: Iterable[_KnownRun]) -> list[_KnownRun]:
        """Those of the runs whose mark is in none of the folders beside the notes."""
        if not (runs := list(runs)):
            return []
        held = {_mark_of(path.parent) for path in self.folder.parent.glob(f"[!.]*/{MARK}")}
        return [one for one in runs if not one.mark or one.mark not in held]

    def _read(self, query: str, *values: str) -> list[Any]:
        if not NOTES.holds(self.folder):
            return []
        with self._connected() as database:
            return database.execute(query, values).fetchall()

    def _write(self, query: str, *values: str) -> None:
        with self._writing() as database:
            database.execute(query, values)

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        """Yield the database in its present version, while other writers wait."""
        try:
            with _CREATING:
                if not NOTES.holds(self.folder):
                    self._create()
                if NOTES.read(self.folder)["version"] < NOTES.version:
                    with NOTES.changing(self.folder) as manifest:
                        manifest["version"] = NOTES.version
        except (OSError, sqlite3.Error) as error:
            raise VlparseError(f"Nothing can be saved in {self.folder}: {error}.") from error
        with self._connected() as database:
            database.execute("BEGIN IMMEDIATE")
            database.execute(_RUNS_TABLE)
            yield database

    def _create(self) -> None:
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(self.folder.parent):  # Against another server on the same folder.
            if not NOTES.holds(self.folder):
                with NOTES.writing(self.folder, {}) as draft, closing(sqlite3.connect(draft / _DATABASE)) as database:
                    database.executescript(_SCHEMA)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        NOTES.read(self.folder)
        try:
            with closing(sqlite3.connect(self.folder / _DATABASE, timeout=30)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise VlparseError(f"The notes in {self.folder} cannot be used: {error}.") from error


def _put(database: sqlite3.Connection, run: str, place: Place, note: Note) -> None:
    tags = list(dict.fromkeys(filter(None, (" ".join(composed(tag).lower().split()) for tag in note.tags))))
    database.execute("REPLACE INTO errors VALUES (?, ?, ?, ?, ?)", (run, *place, json.dumps(tags), note.remark))


def _mark_of(folder: Path) -> str | None:
    with suppress(OSError, ValueError):
        return (folder / MARK).read_text(encoding="utf-8").strip()
    return None
