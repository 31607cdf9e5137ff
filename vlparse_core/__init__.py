"""Vision-language parsing: a caption's dependency tree, its photo's scene graph and the links between them."""

from typing import TYPE_CHECKING, Any

from vlparse_core.errors import VlparseError

if TYPE_CHECKING:
    from vlparse_core.inference.parser import Parser

__all__ = ["Parser", "VlparseError"]


def __getattr__(name: str) -> Any:
    if name == "Parser":  # On first use only: it brings torch in.
        from vlparse_core.inference.parser import Parser

        return Parser
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
