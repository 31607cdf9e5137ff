"""The outside models that `vlparse app --model` named. Each is made once, and no other is ever imported."""

from threading import Lock

from vlparse_app.shell import settings
from vlparse_core import VlparseError
from vlparse_core.inference.outside.code import OutsideModel, full_name
from vlparse_core.store.run import Run

_MADE: dict[str, OutsideModel] = {}
_MAKING = Lock()


def outside_model(name: str) -> OutsideModel:
    """The model of this name, which all browsers share."""
    if name not in settings.outside_models():
        raise VlparseError(f"The app was not started with --model {name}.")
    with _MAKING:
        if (code := full_name(name)) not in _MADE:
            _MADE[code] = OutsideModel(name)
        return _MADE[code]


def own_model(run: Run) -> str | None:
    """The name of the outside model that made a run, if `--model` named it too."""
    code, named = run.checkpoint.get("code"), run.checkpoint.get("name")
    return next(
        (name for name in settings.outside_models() if code and (code == full_name(name) or named == name)), None
    )
