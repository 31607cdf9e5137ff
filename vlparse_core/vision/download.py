"""Pretrained models, fetched from the Hugging Face hub by `vlparse prepare` or on first use."""

import io
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from vlparse_core.errors import SetupError
from vlparse_core.progress import console, listeners


class Revision(NamedTuple):
    """A model's commit on the hub, and the SHA-256 of its weights. Another commit with those weights serves as well."""

    commit: str
    sha256: str


OWL_VIT = "google/owlvit-base-patch32"
SIGLIP = "google/siglip-base-patch16-224"
DINOV2 = "facebook/dinov2-small"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
FASTER_RCNN = "fasterrcnn_resnet50_fpn COCO_V1"  # It comes from torchvision, not from the hub.
# What each is for. The shipped checkpoints and the app's pages need the first three.
NEEDED = {
    OWL_VIT: "the detector",
    SIGLIP: "the model behind a pair's score",
    MINILM: "the vectors of label-free models and of neighborhoods",
}
OPTIONAL = {
    MULTILINGUAL: "the vectors for other languages",
    DINOV2: "selective search's features",
    MPNET: "the aligner's vectors",
}
# A cache or a checkpoint that gives only one of these names means these weights. So other weights need another name.
PINS = {
    OWL_VIT: Revision(
        "cbc355fb364588351c5d51c7f74465e8e7ec6f72", "4dbe0399f0b7d7c8dddf1535a98769cc30743bebc877aea681998c8d984ce52b"
    ),
    SIGLIP: Revision(
        "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed", "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"
    ),
    DINOV2: Revision(
        "ed25f3a31f01632728cabb09d1542f84ab7b0056", "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
    ),
    MINILM: Revision(
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"
    ),
    MULTILINGUAL: Revision(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"
    ),
    MPNET: Revision(
        "e8c3b32edf5434bc2275fc9bab85f82640a19130", "78c0197b6159d92658e319bc1d72e4c73a9a03dd03815e70e555c5ef05615658"
    ),
}

_MAIN = "main"
_WEIGHTS = "model.safetensors"
_ENCODER_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json")
_FILES = {
    OWL_VIT: ("config.json", "tokenizer_config.json", "special_tokens_map.json", "vocab.json", "merges.txt"),
    SIGLIP: ("config.json", "tokenizer.json"),
    DINOV2: ("config.json",),
}
_LOADING = threading.Lock()  # While transformers loads a model, it swaps functions of torch for the whole process.


def is_downloaded(model: str, revision: Revision | None = None) -> bool:
    """Whether the model is on this machine, at `revision` or else at its pin."""
    return _local_folder(model, revision or PINS.get(model)) is not None


def model_folder(model: str, bar: Any = None, revision: Revision | None = None) -> Path:
    """The local folder of the model at `revision`, or else at its pin, or else on its main branch.

    The network is touched only for missing files, under `bar`, a tqdm class.
    """
    revision = revision or PINS.get(model)
    if folder := _local_folder(model, revision):
        return folder
    _download(model, revision, bar)
    if folder := _local_folder(model, revision):
        return folder
    if revision is None:
        raise SetupError(f"{model} changed on the hub while it was downloading. Run `{_prepare_command(model, None)}`.")
    raise SetupError(
        f"The hub did not give the commit {revision.commit[:7]} of {model}, and its weights have changed since. "
        "Copy that model from the Hugging Face cache of a machine that has it, or train with other vectors or features."
    )


def counting_bar(note: Callable[[int, int], None]) -> Any:
    """A tqdm class for one download. It draws nothing, and tells `note` the bytes so far and in all."""
    from tqdm import tqdm

    bars: list[tqdm] = []  # The hub may make a second, for the bytes on the wire.

    class Bar(tqdm):
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())
            bars.append(self)
            self.update(0)

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            note(int(bars[0].n), int(bars[0].total or 0))

    return Bar


def revision_of(model: str) -> Revision:
    """The model's pin. One that has none is downloaded if need be, and has the revision of its local copy."""
    return PINS.get(model) or Revision((folder := model_folder(model)).name, _weights_hash(folder))


def pretrained(kind: Any, model: str, revision: Revision | None = None) -> Any:
    """The model as the transformers class `kind`, in float32 whatever type its weights were saved in."""
    with loading(model, revision) as folder:
        return kind.from_pretrained(folder, local_files_only=True, trust_remote_code=False, dtype="float32")


def pretrained_tokeniser(kind: Any, model: str, revision: Revision | None = None) -> Any:
    """The model's tokeniser. Of a text that is too long it keeps the end, where a phrase has its noun."""
    with loading(model, revision) as folder:
        return kind.from_pretrained(folder, local_files_only=True, trust_remote_code=False, truncation_side="left")


@contextmanager
def loading(model: str, revision: Revision | None = None) -> Iterator[Path]:
    """Yield the model's folder to a block that loads it through transformers, as `reading` does."""
    from transformers import logging

    logging.disable_progress_bar()
    with reading(model, revision) as folder, _LOADING:
        yield folder


@contextmanager
def reading(model: str, revision: Revision | None = None) -> Iterator[Path]:
    """Yield the model's folder to a block that reads it. Any error of the block becomes one that names the mend."""
    folder = model_folder(model, revision=revision)
    try:
        yield folder
    except MemoryError:
        raise
    except Exception as error:  # JSON, safetensors and the tokenisers each have their own.
        cause = str(error).partition("\n")[0].rstrip(".") + "."
        raise SetupError(
            f"Cannot load {model}: {cause} "
            f"If it is damaged, delete {folder.parent.parent} and run `{_prepare_command(model, revision)}`."
        ) from error


def _download(model: str, revision: Revision | None, bar: Any) -> None:
    import huggingface_hub as hub
    from huggingface_hub.errors import (
        EntryNotFoundError,
        HfHubHTTPError,
        LocalEntryNotFoundError,
        RepositoryNotFoundError,
    )

    def tell_listeners(done: int, total: int) -> None:
        for listener in listeners:
            listener(f"Downloading {model}, in MB", round(done / 1e6), round(total / 1e6) or None)

    if listeners and bar is None:  # A job shows what they are told.
        bar = counting_bar(tell_listeners)
    commit = revision.commit if revision else _MAIN
    try:
        try:  # A download that gets no answer tries again for half a minute or more. This asks once.
            address = hub.hf_hub_url(model, "config.json", revision=commit)
            hub.get_hf_file_metadata(address, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT)
        except HfHubHTTPError:  # A mirror may have only the main branch, and an owner may rewrite the history.
            commit = _MAIN
        console.print(f"Downloading {model}, once.")
        for name in _files(model):
            hub.hf_hub_download(model, name, revision=commit, tqdm_class=bar if name == _WEIGHTS else None)
    except Exception as error:  # The hub's HTTP library has changed between releases, and its errors are no OSError.
        is_absent = isinstance(error, EntryNotFoundError | RepositoryNotFoundError)
        if is_absent and not isinstance(error, LocalEntryNotFoundError):
            files = ", ".join(_files(model))
            raise SetupError(f"The hub has no public model {model} with the files {files}. Check the name.") from error
        other = " The copy on this machine has other weights." if revision and _snapshot(model, _MAIN) else ""
        raise SetupError(
            f"Could not download {model} from huggingface.co.{other} Check the connection and the free disk space, "
            f"and run `{_prepare_command(model, revision)}`."
            + (" Captions without photos parse without it." if model == OWL_VIT else "")
        ) from error


def _prepare_command(model: str, revision: Revision | None) -> str:
    """The command that downloads this model, for messages."""
    if revision not in (None, PINS.get(model)):
        return "vlparse prepare --checkpoint DIR"
    return "vlparse prepare" + ("" if model in NEEDED else " --all" if model in OPTIONAL else f" --vectors {model}")


def _files(model: str) -> tuple[str, ...]:
    return *_FILES.get(model, _ENCODER_FILES), _WEIGHTS


def _local_folder(model: str, revision: Revision | None) -> Path | None:
    """The folder of a local copy with this revision's commit or weights, if there is one."""
    if revision is None:
        return _snapshot(model, _MAIN)
    folders = filter(None, (_snapshot(model, name) for name in (revision.commit, _MAIN)))
    return next((one for one in folders if one.name == revision.commit or _weights_hash(one) == revision.sha256), None)


def _snapshot(model: str, commit_or_branch: str) -> Path | None:
    """The model's folder in the Hugging Face cache, which is named for its commit. None unless every file is there."""
    from huggingface_hub.constants import HF_HUB_CACHE

    # The library's own look-up imports its HTTP client, which takes a tenth of a second.
    pinned = Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}", "snapshots", commit_or_branch)
    if model in PINS and all((pinned / name).is_file() for name in _files(model)):
        return pinned

    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        paths = [try_to_load_from_cache(model, name, revision=commit_or_branch) for name in _files(model)]
    except HFValidationError as error:
        raise SetupError(f"{model} is no name of a model on the hub. Give it as owner/model.") from error
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


@cache
def _weights_hash(snapshot: Path) -> str:
    """The weights' SHA-256. Where the cache has links, it names the file that they lead to, which spares reading it."""
    from vlparse_core.store.folder import file_hash  # It brings Arrow in, and every command reads this module.

    weights = snapshot / _WEIGHTS
    if weights.is_symlink() and re.fullmatch("[0-9a-f]{64}", name := weights.readlink().name):
        return name
    return file_hash(weights)
