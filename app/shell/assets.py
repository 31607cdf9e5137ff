"""The app's scripts and styles, each read once."""

from functools import cache

from vlparse_core.shipped import ASSETS


@cache
def asset_text(*names: str) -> str:
    """The texts of those of these assets that exist, one after another."""
    return "".join(path.read_text(encoding="utf-8") for name in names if (path := ASSETS / name).exists())
