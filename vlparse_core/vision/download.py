"""Pretrained models, fetched from the Hugging Face hub by `vlparse prepare` or on first use."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from vlparse_core.errors import SetupError
from vlparse_core.progress import console

OWL_VIT = "google/owlvit-base-patch32"
DINOV2 = "facebook/dinov2-small"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
# What each is for. The shipped checkpoints and the app's pages need the first two.
NEEDED = {OWL_VIT: "the detector", MINILM: "the vectors of label-free models and of neighborhoods"}
OPTIONAL = {
    MULTILINGUAL: "the vectors for other languages",
    DINOV2: "selective search's features",
    MPNET: "the aligner's vectors",
}

_WEIGHTS = "model.safetensors"
_ENCODER_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json")
_FILES = {
    OWL_VIT: ("config.json", "tokenizer_config.json", "special_tokens_map.json", "vocab.json", "merges.txt"),
    DINOV2: ("config.json",),
}


def is_downloaded(model: str) -> bool:
    return all(_cached(model, name) for name in _files(model))


def model_folder(model: str, bar: Any = None) -> Path:
    """The model's local folder. The network is touched only for missing files, under `bar`, a tqdm class."""
    if not is_downloaded(model):
        _download(model, bar)
    return Path(str(_cached(model, _WEIGHTS))).parent


def pretrained(kind: Any, model: str) -> Any:
    """A model or a tokeniser of this class of transformers, from the local files alone."""
    from transformers import logging

    logging.disable_progress_bar()
    folder = model_folder(model)
    try:
        return kind.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
    except MemoryError:
        raise
    except Exception as error:  # JSON, safetensors and the tokenisers each have their own.
        cause = str(error).partition("\n")[0].rstrip(".") + "."
        raise SetupError(
            f"Cannot load {model}: {cause} "
            f"If it is damaged, delete {folder.parent.parent} and run `{_preparing(model)}`."
        ) from error


def _download(model: str, bar: Any) -> None:
    import huggingface_hub as hub
    from huggingface_hub.errors import (
        EntryNotFoundError,
        HfHubHTTPError,
        LocalEntryNotFoundError,
        RepositoryNotFoundError,
    )

    try:
        # A download that gets no answer tries again for half a minute or more. This asks once.
        with suppress(HfHubHTTPError):
            hub.get_hf_file_metadata(hub.hf_hub_url(model, "config.json"), timeout=hub.constants.HF_HUB_ETAG_TIMEOUT)
        console.print(f"Downloading {model}, once.")
        for name in _files(model):
            hub.hf_hub_download(model, name, tqdm_class=bar if name == _WEIGHTS else None)
    except Exception as error:  # The hub's HTTP library has changed between releases, and its errors are no OSError.
        is_absent = isinstance(error, EntryNotFoundError | RepositoryNotFoundError)
        if is_absent and not isinstance(error, LocalEntryNotFoundError):
            files = ", ".join(_files(model))
            raise SetupError(f"The hub has no public model {model} with the files {files}. Check the name.") from error
        raise SetupError(
            f"Could not download {model} from huggingface.co. Check the connection and the free disk space, and run "
            f"`{_preparing(model)}`." + (" Captions without photos parse without it." if model == OWL_VIT else "")
        ) from error


def _preparing(model: str) -> str:
    return "vlparse prepare" + ("" if model in NEEDED else " --all" if model in OPTIONAL else f" --vectors {model}")


def _files(model: str) -> tuple[str, ...]:
    return *_FILES.get(model, _ENCODER_FILES), _WEIGHTS


def _cached(model: str, name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        path = try_to_load_from_cache(model, name)
    except HFValidationError as error:
        raise SetupError(f"{model} is no name of a model on the hub. Give it as owner/model.") from error
    return path if isinstance(path, str) else None
