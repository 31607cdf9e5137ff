"""What goes into the parser: a pair and its constraints. A failure is what comes out when it cannot be parsed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from vlparse_core.structure.box import Box
from vlparse_core.structure.sentence import Span


@dataclass(frozen=True)
class Pair:
    """A caption, as text or tokens, with its photo and whatever is given in advance.

    A text is split into sentences. Tokens are one sentence, unless `sentences` gives each one's first and last token.
    """

    id: str | int | None = None
    text: str | None = None
    tokens: tuple[str, ...] | None = None
    image: str | None = None
    tags: tuple[str, ...] | None = None
    heads: tuple[int, ...] | None = None
    boxes: tuple[Box, ...] | None = None
    relationships: tuple[tuple[int, int], ...] | None = None
    sentences: tuple[Span, ...] | None = field(default=None, repr=False)  # Stored runs hold a digest of the `repr`.


@dataclass(frozen=True)
class Failure:
    """What stands in a batch for an input that could not be read or parsed."""

    id: str | int | None
    error: str


@dataclass(frozen=True)
class Constraints:
    """What a parse must obey. Arcs are a head and its child, `pins` give tokens a box, and `boxes` are on offer."""

    forced: tuple[tuple[int, int], ...] = ()
    forbidden: tuple[tuple[int, int], ...] = ()
    pins: tuple[tuple[int, Box], ...] = ()
    boxes: tuple[Box, ...] = ()

    def __bool__(self) -> bool:
        return any((self.forced, self.forbidden, self.pins, self.boxes))

    def forcing(self, head: int, child: int, sentences: Sequence[Span] | None = None) -> "Constraints":
        """These constraints with an arc forced, less any earlier one that it contradicts outright.

        Each of a text's `sentences` may have its own root.
        """
        rivals = [arc for arc in self.forced if arc[1] == child or arc == (child, head)]
        for root in (arc for arc in self.forced if arc[0] == head == 0):
            if all((first <= root[1] <= last) == (first <= child <= last) for first, last in sentences or ()):
                rivals.append(root)
        forced = (*(arc for arc in self.forced if arc not in rivals), (head, child))
        return replace(self, forced=forced, forbidden=tuple(arc for arc in self.forbidden if arc != (head, child)))

    def forbidding(self, head: int, child: int) -> "Constraints":
        forbidden = tuple(dict.fromkeys([*self.forbidden, (head, child)]))
        return replace(self, forced=tuple(arc for arc in self.forced if arc != (head, child)), forbidden=forbidden)

    def pinning(self, token: int, box: Box) -> "Constraints":
        return replace(self, pins=(*(pin for pin in self.pins if pin[0] != token), (token, box)))

    def offering(self, box: Box) -> "Constraints":
        return replace(self, boxes=(*self.boxes, box))

    def without_boxes(self) -> "Constraints":
        """The constraints on arcs alone, for another photo, in which the boxes would mean nothing."""
        return replace(self, pins=(), boxes=())
