"""Vision-language parsing: a caption's dependency tree, its photo's scene graph and the links between them.

    import vlparse_core as vl

    run = vl.open_run("sample:synthetic-shipped")
    vl.evaluate(run)

Each name is imported on first use. Only `Parser`, `train` and `predict` bring torch in.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vlparse_core.errors import VlparseError

__all__ = [
    "Failure",
    "JointParse",
    "Parser",
    "Run",
    "VlparseError",
    "compare",
    "evaluate",
    "open_run",
    "predict",
    "train",
]

if TYPE_CHECKING:
    from vlparse_core.api.comparing import compare
    from vlparse_core.api.models import predict, train
    from vlparse_core.api.runs import Run, open_run
    from vlparse_core.api.scoring import evaluate
    from vlparse_core.inference.parser import Parser
    from vlparse_core.structure import Failure, JointParse

_MODULES = {
    "compare": "api.comparing",
    "evaluate": "api.scoring",
    "Parser": "inference.parser",
    **dict.fromkeys(("predict", "train"), "api.models"),
    **dict.fromkeys(("Run", "open_run"), "api.runs"),
    **dict.fromkeys(("Failure", "JointParse"), "structure"),
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, *(name for name in globals() if name.startswith("__"))})
