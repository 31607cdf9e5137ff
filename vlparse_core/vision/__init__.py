"""Region extraction and the feature cache. An outside extractor subclasses `BaseExtractor`."""

from typing import Any


def __getattr__(name: str) -> Any:
    if name == "BaseExtractor":  # It is imported on first use, since it brings torch in.
        from vlparse_core.vision.extraction import BaseExtractor

        return BaseExtractor
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
