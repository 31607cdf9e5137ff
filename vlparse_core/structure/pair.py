"""What goes into the parser: a pair and its constraints. A failure is what comes out when it cannot be parsed."""

from dataclasses import dataclass, replace

from vlparse_core.structure.box import Box


@dataclass(frozen=True)
class Pair:
    """A caption, as text or tokens, with its photo and whatever is given in advance."""

    id: str | int | None = None
    text: str | None = None
    tokens: tuple[str, ...] | None = None
    image: str | None = None
    tags: tuple[str, ...] | None = None
    heads: tuple[int, ...] | None = None
    boxes: tuple[Box, ...] | None = None
    relationships: tuple[tuple[int, int], ...] | None = None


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

    def forcing(self, head: int, child: int) -> "Constraints":
        """These constraints with an arc forced, less any earlier one that it contradicts outright."""
        rivals = [arc for arc in self.forced if arc[1] == child or arc == (child, head) or arc[0] == head == 0]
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
