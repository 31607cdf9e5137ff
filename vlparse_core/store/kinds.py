"""Every kind of stored folder, in one place, so that any writer can tell whether a file belongs to one."""

from pathlib import Path

from vlparse_core.store.folder import FolderFormat

_WEIGHTS = "weights.safetensors"
_MAX_DEPTH = 2  # A store's file lies at most so many folders below it.

DATASET = FolderFormat(
    "dataset",
    version=6,
    made_by="vlparse data",
    keys={"splits": list},
    files=("captions.parquet", "gold/{split}.jsonl", "silver/{split}.jsonl", "scenes/{split}.jsonl"),
    guarded=("synthetic-photos/shapes-*.png",),
    columns=("id", "split", "image", "tokens"),
)
RUN = FolderFormat(
    "run",
    version=6,
    made_by="vlparse predict",
    keys={"note": str | None, "checkpoint": dict | None, "prediction": dict | None},
    files=("parses.parquet", "gold.parquet"),
    derived=(".index/own", ".index/own.lock", ".index/lent-*", ".index/reference-*"),
    columns=("id", "error", "image", "tokens", "heads", "scene_graph"),
)
REFINEMENT = FolderFormat(
    "refinement",
    version=5,
    made_by="vlparse annotate start",
    keys={"annotators": int, "source": str},
    files=("refinement.sqlite",),
)
EARLIER_GOLD = FolderFormat(
    "earlier-gold",
    version=1,
    made_by="vlparse gold",
    keys={"files": list, "captions": str, "note": str, "replaced": str, "replaced_by": str},
    files=("gold.parquet", "*.jsonl"),
)
FEATURES = FolderFormat(
    "features",
    version=4,
    made_by="vlparse features",
    keys={"extractor": dict},
    files=("regions-*.npy", "patches-*.npy", "phrases-*.npy", "siglip-*.npy", "encoder-*.json"),
)
CHECKPOINT = FolderFormat(
    "checkpoint",
    version=6,
    made_by="vlparse train",
    keys={"model": str, "config": dict, "words": list},
    files=(_WEIGHTS, "curves.csv"),
)
TAGGER = FolderFormat(
    "tagger",
    version=1,
    made_by="python -m vlparse_core.training.tagger",
    keys={"tags": list, "words": str},
    files=(_WEIGHTS,),
)
WORD_TABLE = FolderFormat(
    "vectors",
    version=1,
    made_by="python -m scripts.word_table",
    keys={"words": str},
    files=(_WEIGHTS,),
)
CONSTITUENCY = FolderFormat(
    "constituency",
    version=1,
    made_by="python -m vlparse_core.training.constituency",
    keys={"labels": list, "tags": list, "words": str},
    files=(_WEIGHTS,),
)
BACKGROUND = FolderFormat(
    "background",
    version=2,
    made_by="python -m vlparse_core.training.background",
    keys={"uses_meaning": bool, "thresholds": dict},
    files=(_WEIGHTS, "grammar.json"),
)
INDEX = FolderFormat("index", version=4, made_by="vlparse app", keys={"stamp": str}, files=("figures.json", "*.arrow"))
NOTES = FolderFormat("notes", version=2, made_by="vlparse app", files=("notes.sqlite",))
JOB = FolderFormat(
    "job",
    version=1,
    made_by="vlparse app",
    keys={"title": str, "commands": list, "output": str},
    files=("log.txt", "process.json", "progress.json", "status.json"),
)
_KINDS = (
    DATASET,
    RUN,
    REFINEMENT,
    EARLIER_GOLD,
    FEATURES,
    CHECKPOINT,
    TAGGER,
    WORD_TABLE,
    CONSTITUENCY,
    BACKGROUND,
    INDEX,
    NOTES,
    JOB,
)


def store_of(file: Path) -> tuple[FolderFormat, Path] | None:
    """The kind and the folder of the store that an existing file belongs to, if any."""
    for folder in dict.fromkeys(one for path in (file.absolute(), file.resolve()) for one in path.parents[:_MAX_DEPTH]):
        for kind in _KINDS:
            if any(own.exists() and own.samefile(file) for own in kind.files_in(folder)):
                return kind, folder
    return None
