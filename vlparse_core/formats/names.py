"""What two names are compared by. macOS writes "é" as "e" and an accent, and most other systems as one character."""

import unicodedata


def composed(name: str) -> str:
    """The name in Unicode's composed form, NFC."""
    return unicodedata.normalize("NFC", name)


def folded(name: str) -> str:
    """The name in composed form and without letter case."""
    return composed(name).casefold()
