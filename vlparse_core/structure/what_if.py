"""What a parse is made to obey."""

from dataclasses import dataclass, replace

from vlparse_core.structure.box import Box


@dataclass(frozen=True)
class WhatIf:
    """Arcs are a head and its child. `pins` give a token its box, and `boxes` join those on offer."""

    forced: tuple[tuple[int, int], ...] = ()
    forbidden: tuple[tuple[int, int], ...] = ()
    pins: tuple[tuple[int, Box], ...] = ()
    boxes: tuple[Box, ...] = ()

    def __bool__(self) -> bool:
        return any((self.forced, self.forbidden, self.pins, self.boxes))

    def forcing(self, head: int, child: int) -> "WhatIf":
        """The newest wish wins over an earlier one that it contradicts outright."""
        rivals = [arc for arc in self.forced if arc[1] == child or arc == (child, head) or arc[0] == head == 0]
        forced = (*(arc for arc in self.forced if arc not in rivals), (head, child))
        return replace(self, forced=forced, forbidden=tuple(arc for arc in self.forbidden if arc != (head, child)))

    def forbidding(self, head: int, child: int) -> "WhatIf":
        forbidden = tuple(dict.fromkeys([*self.forbidden, (head, child)]))
        return replace(self, forced=tuple(arc for arc in self.forced if arc != (head, child)), forbidden=forbidden)

    def pinning(self, token: int, box: Box) -> "WhatIf":
        return replace(self, pins=(*(pin for pin in self.pins if pin[0] != token), (token, box)))

    def offering(self, box: Box) -> "WhatIf":
        return replace(self, boxes=(*self.boxes, box))

    def without_boxes(self) -> "WhatIf":
        """For another photo, in which they would mean nothing."""
        return replace(self, pins=(), boxes=())
