"""What a person notes about a folder of runs: saved slices, and tags and remarks on errors."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from vlparse_core.errors import VlparseError
from vlparse_core.formats.text import composed
from vlparse_core.store.kinds import NOTES

LONGEST_NAME = 60
_DATABASE = "notes.sqlite"
_CREATING = Lock()  # Or a second browser's first note could replace the database that holds the first one's.
_SCHEMA = """
CREATE TABLE slices (name TEXT PRIMARY KEY, query TEXT NOT NULL);
CREATE TABLE errors (
    run TEXT, sentence TEXT, error TEXT, tags TEXT NOT NULL, remark TEXT NOT NULL, PRIMARY KEY (run, sentence, error)
);
"""


class Note(NamedTuple):
    """The tags and the remark that a person gave one error."""

    tags: tuple[str, ...] = ()
    remark: str = ""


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
        if self.slices().get(name, query) != query:
            raise VlparseError(f"There is a slice {name!r} already. Choose another name, or delete that one.")
        self._write("INSERT OR IGNORE INTO slices VALUES (?, ?)", name, query)

    def delete_slice(self, name: str) -> None:
        self._write("DELETE FROM slices WHERE name = ?", name)

    def on_errors(self, run: str) -> dict[tuple[str, str], Note]:
        """The notes on one run's errors, by the sentence's name and the error's."""
        rows = self._read("SELECT sentence, error, tags, remark FROM errors WHERE run = ?", run)
        return {(sentence, error): Note(tuple(json.loads(tags)), remark) for sentence, error, tags, remark in rows}

    def save_note(self, run: str, sentence: str, error: str, tags: Sequence[str], remark: str) -> None:
        """Save the note on one error. Letter case and spaces do not tell tags apart."""
        own = list(dict.fromkeys(filter(None, (" ".join(composed(tag).lower().split()) for tag in tags))))
        self._write("REPLACE INTO errors VALUES (?, ?, ?, ?, ?)", run, sentence, error, json.dumps(own), remark)

    def _read(self, query: str, *values: str) -> list[Any]:
        return self._execute(query, values) if NOTES.holds(self.folder) else []

    def _write(self, query: str, *values: str) -> None:
        try:
            with _CREATING:
                if not NOTES.holds(self.folder):
                    self._create()
        except (OSError, sqlite3.Error) as error:
            raise VlparseError(f"Nothing can be saved in {self.folder}: {error}.") from error
        self._execute(query, values)

    def _create(self) -> None:
        with NOTES.writing(self.folder, {}) as draft, closing(sqlite3.connect(draft / _DATABASE)) as database:
            database.executescript(_SCHEMA)

    def _execute(self, query: str, values: Sequence[str]) -> list[Any]:
        NOTES.read(self.folder)
        try:
            with closing(sqlite3.connect(self.folder / _DATABASE, timeout=30)) as database, database:
                return database.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise VlparseError(f"The notes in {self.folder} cannot be used: {error}.") from error
