"""Parses gathered by photo. Captions of one photo may lie far apart, so they wait in a temporary file."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from vlparse_core.errors import SetupError
from vlparse_core.formats.names import composed
from vlparse_core.formats.photo_names import photo_ids
from vlparse_core.structure import JointParse, Scene

# Only photos of one `family`, whose files' names agree up to the first dot, can be given the same id.
_TABLES = """
    CREATE TABLE photos (image TEXT UNIQUE, family TEXT, id TEXT);
    CREATE TABLE parses (image TEXT, parse BLOB);
    CREATE TABLE scenes (image TEXT PRIMARY KEY, scene BLOB);
    CREATE INDEX by_family ON photos (family);
    CREATE INDEX by_image ON parses (image);
"""


class PhotoGroup(NamedTuple):
    """One photo's scene and parses. `id` is the one that `photo_ids` gives the photo among all the others."""

    id: str
    scene: Scene
    parses: list[JointParse]


def by_photo(parses: Iterable[JointParse], scenes: Iterable[Scene] = ()) -> Iterator[PhotoGroup]:
    """A group for each photo that a parse names, in the order of first mention. One with no scene gets an empty one."""
    try:
        with closing(sqlite3.connect("")) as database:  # With no name, the file goes when the process does.
            database.executescript(_TABLES)
            _insert(database, parses, scenes)
            _lengthen_shared_ids(database)
            for image, name in database.execute("SELECT image, id FROM photos ORDER BY rowid"):
                scene = database.execute("SELECT scene FROM scenes WHERE image = ?", [image]).fetchone()
                own = database.execute("SELECT parse FROM parses WHERE image = ? ORDER BY rowid", [image])
                group = [pickle.loads(parse) for (parse,) in own]
                yield PhotoGroup(name, pickle.loads(scene[0]) if scene else Scene(image, ()), group)
    except sqlite3.OperationalError as error:
        raise SetupError(f"Cannot write a temporary file: {error}. Set TMPDIR to a folder with room.") from error


def _insert(database: sqlite3.Connection, parses: Iterable[JointParse], scenes: Iterable[Scene]) -> None:
    for parse in parses:
        if parse.image:
            stem = Path(parse.image).stem
            photo = parse.image, composed(stem).partition(".")[0], stem
            database.execute("INSERT OR IGNORE INTO photos VALUES (?, ?, ?)", photo)
            database.execute("INSERT INTO parses VALUES (?, ?)", (parse.image, pickle.dumps(parse)))
    database.executemany("REPLACE INTO scenes VALUES (?, ?)", ((scene.image, pickle.dumps(scene)) for scene in scenes))


def _lengthen_shared_ids(database: sqlite3.Connection) -> None:
    """Give longer ids to the photos whose names are the same."""
    for family in database.execute("SELECT family FROM photos GROUP BY family HAVING count(*) > 1"):
        images = [image for (image,) in database.execute("SELECT image FROM photos WHERE family = ?", family)]
        ids = ((name, image) for image, name in photo_ids(images).items())
        database.executemany("UPDATE photos SET id = ? WHERE image = ?", ids)
