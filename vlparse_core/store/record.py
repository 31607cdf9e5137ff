"""Stored JSON files: each names its kind and its format version."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from vlparse_core.errors import VlparseError, located
from vlparse_core.formats.jsonl import validated
from vlparse_core.formats.text import read_text
from vlparse_core.store.folder import too_new
from vlparse_core.store.outputs import OutputFile

Record = TypeVar("Record")


@dataclass(frozen=True)
class FileFormat(Generic[Record]):
    """A kind of stored JSON file, whose fields are those of `schema`. `made_by` is the command that writes one."""

    kind: str
    version: int
    made_by: str
    schema: type[Record]

    def to_json(self, record: Record) -> str:
        fields = TypeAdapter(self.schema).dump_python(record, mode="json")
        stamped = {"format": f"vlparse {self.kind}", "version": self.version, **fields}
        return json.dumps(stamped, ensure_ascii=False, separators=(",", ":")) + "\n"

    def from_json(self, content: str | bytes) -> Record:
        try:
            fields: Any = json.loads(content)
            is_this_kind, is_newer = fields["format"] == f"vlparse {self.kind}", fields["version"] > self.version
        except (ValueError, KeyError, TypeError, RecursionError):
            is_this_kind = False
        if not is_this_kind:
            raise VlparseError(f"This is not a {self.kind} file, or it is damaged. `{self.made_by}` makes one.")
        if is_newer:
            raise too_new("It", self.kind, fields["version"], self.version)
        return validated(TypeAdapter(self.schema), fields)

    def check_writable(self, path: Path, source: Path) -> None:
        """Refuse an output path before the work that makes the record from `source` begins."""
        OutputFile(path, (source,), kind=self.kind)

    def write(self, path: Path, record: Record) -> None:
        OutputFile(path, kind=self.kind).write_text(self.to_json(record))

    def read(self, path: Path) -> Record:
        text = read_text(path)
        with located(path):
            return self.from_json(text)
