"""A parse that can draw itself."""

from dataclasses import dataclass, field

from vlparse_core.formats.photo import PhotoSource, read_photo
from vlparse_core.render.linked_view import linked_view
from vlparse_core.structure import JointParse


@dataclass(frozen=True, kw_only=True)
class DrawnParse(JointParse):
    """A joint parse with its photo, which draws itself in a notebook."""

    photo: PhotoSource | None = field(default=None, repr=False, compare=False)

    def svg(self) -> str:
        """The linked view, as a stand-alone SVG."""
        return linked_view(self, None if self.photo is None else read_photo(self.photo))

    def _repr_svg_(self) -> str:
        return self.svg()
