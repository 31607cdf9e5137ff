"""The side of a row or a column of words on which arcs or spans stand."""

from typing import NamedTuple

from vlparse_core.render import svg


class Side(NamedTuple):
    """The side of the words on which brackets stand.

    Their feet lie on the line at `floor`, and they rise towards `up`.
    """

    floor: float
    up: svg.Point

    def at(self, along: float, height: float) -> svg.Point:
        """The point that lies so far along the words, and so high above the floor."""
        across = self.floor + height * sum(self.up)
        return (across, along) if self.up[0] else (along, across)

    def bracket(self, start: float, end: float, height: float) -> svg.Steps:
        """The steps of a bracket's path. It stops short of the floor at its end, to leave room for an arrowhead."""
        at, radius = self.at, max(min(abs(end - start) / 2, height - 7, 16), 0)
        turn = radius if end > start else -radius
        rise = ("M", at(start, 0), "L", at(start, height - radius), "Q", at(start, height), at(start + turn, height))
        return (*rise, "L", at(end - turn, height), "Q", at(end, height), at(end, height - radius), "L", at(end, 6))

    def arrowhead(self, along: float, colour: str) -> str:
        return svg.arrowhead(self.at(along, 0), (-self.up[0], -self.up[1]), colour)
