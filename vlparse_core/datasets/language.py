"""Whether a dataset's captions look like the language that it declares."""

from vlparse_core.store.dataset import Contents
from vlparse_core.syntax.language import language_name, seeming_language

_SAMPLED = 200


def language_of(contents: Contents) -> str | None:
    """The language that a sample of the captions looks like, or None for one that is foreign and unknown."""
    pairs = [pair for own in contents.pairs.values() for pair in own]
    return seeming_language([pair.tokens or () for pair in pairs[:: len(pairs) // _SAMPLED + 1]], contents.language)


def language_doubt(declared: str, seeming: str | None) -> str:
    """A warning for captions that look like another language than they are stored as, and otherwise nothing."""
    if seeming == declared:
        return ""
    stored = f"The captions are stored as {language_name(declared)}"
    if seeming is None:
        return f"{stored}, and do not look like it. Give their language's code with --language."
    return f"{stored}, and look like {language_name(seeming)}. If they are, use --language {seeming}."
