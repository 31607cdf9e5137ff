"""The registry of the formats of files of parses, each named after its files' suffix. `by_suffix` puts it to use.

An installed package adds a format with an entry point in the group `vlparse.formats`. It names a module, class or
object with either or both of these functions, whose records are dicts with the keys of `parses.jsonl`:

    def read(path): ...            # yields a record for each sentence
    def write(path, records): ...  # goes through the records once. `path` is a draft, under another name

Either refuses its input by raising a `ValueError`, whose message the user sees.

This module is apart from `by_suffix` so that help can list the formats without importing any.
"""

from vlparse_core.registry import Registry

PARSE_FORMATS: Registry[object] = Registry(
    "parse format",
    "vlparse.formats",
    {
        "jsonl": "vlparse_core.formats.by_suffix:JSON_LINES",
        "conllu": "vlparse_core.formats.by_suffix:CONLL",
        "json": "vlparse_core.formats.by_suffix:VLPARSE_JSON",
        "trees": "vlparse_core.formats.by_suffix:TREES",
    },
)


def listed_suffixes() -> str:
    """The formats' suffixes in words, as in ".jsonl, .conllu, .json or .trees"."""
    *others, last = (f".{name}" for name in PARSE_FORMATS)
    return f"{', '.join(others)} or {last}"
