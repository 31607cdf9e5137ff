"""Photos' paths as a labelling tool or another machine wrote them. They are only read as text, and never fetched."""

import re
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

_ELIDED = "..."
# A root, a home, a variable, a drive or a URL's scheme.
_FOREIGN = re.compile(rf"[/\\~]|(?:\$\S+?|%\w+%|[\w@.-]+:|{re.escape(_ELIDED)})[/\\]")
_WEB = re.compile(r"https?://", re.IGNORECASE)
# Label Studio serves a local file by a query, and puts eight hexadecimal digits before the name of an uploaded one.
_LOCAL_FILE = re.compile(r"(?:^|/)data/local-files/?\?d=(.+)")
_UPLOAD = re.compile(r"(?:^|/)upload/(?:\d+/)?(?P<stored>[0-9a-f]{8}-(?P<name>[^/]+))$")


class PhotoPath(NamedTuple):
    """One way to read a photo's name as a path.

    A foreign path starts outside this machine's folder of photos. `is_upload` says that `file` is `as_uploaded`.
    """

    folders: tuple[str, ...]
    file: str
    is_foreign: bool
    is_upload: bool = False


def path_readings(name: str) -> list[PhotoPath]:
    """The paths that a name may stand for, the most literal first, since a file's own name may hold `%20` or `#`."""
    name = name.strip()
    if served := _LOCAL_FILE.search(name):
        texts = [in_any_folder(decode(served[1])) for decode in (unquote, unquote_plus)]
    else:
        bare = re.split(r"[?#]", name)[0] if _WEB.match(name) else name
        texts = [bare, unquote(bare)]
    readings = [reading for text in texts if (reading := _reading(text))]
    if upload := _UPLOAD.search(texts[-1].replace("\\", "/")):
        readings += [PhotoPath((), upload["stored"], True), PhotoPath((), upload["name"], True, is_upload=True)]
    return list(dict.fromkeys(readings))


def plain_file_name(name: str) -> str:
    """The file's own name, without folders, escapes, a URL's query or an upload's prefix."""
    readings = path_readings(name)
    return readings[-1].file if readings else ""


def in_any_folder(path: str) -> str:
    """A relative path as a foreign one, whose folders only help to choose among photos of one name."""
    return f"{_ELIDED}/{path}"


def as_uploaded(file_name: str) -> str:
    """The name as Label Studio stores an upload, with underscores for spaces and no other marks than `-` and `.`."""
    return re.sub(r"[^-\w.]", "", file_name.strip().replace(" ", "_"))


def _reading(text: str) -> PhotoPath | None:
    parts = [part for part in re.split(r"[/\\]", text) if part not in ("", ".", "..")]
    return PhotoPath(tuple(parts[:-1]), parts[-1], bool(_FOREIGN.match(text))) if parts else None
