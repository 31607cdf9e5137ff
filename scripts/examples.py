"""The commands and the Python that a page of the docs tells its reader to run."""

import re
import shlex

_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def commands_in(page: str) -> list[list[str]]:
    """The arguments of each call of `vlparse`, in its shell blocks or in its sentences, in order and once."""
    lines = []
    for place, part in enumerate(_BLOCK.split(page)):
        if place % 3 == 0:
            lines += re.findall(r"`(vlparse [^`]+)`", part)
        elif place % 3 == 2:
            lines += re.findall(r"^vlparse .+", part.replace("\\\n", " "), re.MULTILINE)
    return [list(words[1:]) for words in dict.fromkeys(tuple(shlex.split(line, comments=True)) for line in lines)]


def python_in(page: str) -> list[str]:
    return [code for language, code in _BLOCK.findall(page) if language == "python"]
