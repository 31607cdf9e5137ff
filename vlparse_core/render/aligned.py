"""Descriptions as HTML, in which the phrases of one latent symbol have one colour. The classes are the app's."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from vlparse_core.render.svg import element, escaped
from vlparse_core.structure.constituent import Constituent


def aligned_html(derivation: Constituent, colours: Mapping[str, str]) -> str:
    inside = " ".join(aligned_html(child, colours) for child in derivation.children) or escaped(derivation.word)
    if derivation.label not in colours:
        return inside
    name = element("sub", escaped(derivation.label))
    return element("span", inside, name, class_="phrase", style=f"background:{colours[derivation.label]}")


def symbol_html(name: str, phrases: Counter[tuple[str, ...]], colours: Mapping[str, str], most: int = 8) -> str:
    """A table's row."""
    listed = [
        escaped(" ".join(words)) + element("small", f" ×{uses}") * (uses > 1)
        for words, uses in phrases.most_common(most)
    ]
    style = f"background:{colours[name]}" if name in colours else None
    chip = element("span", escaped(name), class_="phrase" if style else None, style=style)
    more = [f"and {len(phrases) - most} more"] * (len(phrases) > most)
    return element("tr", element("th", chip), element("td", " · ".join(listed + more)))


def marked_html(words: Sequence[str], places: Collection[int]) -> str:
    """With the words at those places struck out."""
    marked = (element("s", escaped(word)) if place in places else escaped(word) for place, word in enumerate(words))
    return " ".join(marked)
