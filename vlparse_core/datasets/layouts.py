"""The registry of dataset layouts, from which `vlparse data` and the Runs page take their choices.

An installed package adds a layout with an entry point in the group `vlparse.layouts`. It names a function from the
source's path to captions, each a dict as `datasets/records.py` describes.
"""

import fnmatch
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from inspect import signature
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from vlparse_core.datasets.splits import Splitting
from vlparse_core.errors import VlparseError
from vlparse_core.registry import Registry
from vlparse_core.structure.sentence import ENGLISH

if TYPE_CHECKING:
    from vlparse_core.store.dataset import Contents

_USUAL_OPTIONS = ("images", "split", "seed", "language")
_OUTSIDE_IMPORTER = "vlparse_core.datasets.records:import_records"


@dataclass(frozen=True)
class DatasetLayout:
    """One way in which a dataset's files are arranged, with the function that imports them.

    `title` is its name in the app, and `summary` and `source_help` are its command's help. `importer` is given as
    "module:function", so that listing the layouts imports none. It takes the source, the `bound`
    arguments, and the `options` of `vlparse data` that the layout has, with `split` and `seed` as one `splitting`.
    It is given the `language` only if it asks for that.
    """

    title: str
    summary: str
    source_help: str
    importer: str
    options: tuple[str, ...] = _USUAL_OPTIONS
    bound: dict[str, object] = field(default_factory=dict)

    def read(self, source: Path, language: str = ENGLISH, **options: Any) -> "Contents":
        importer, language = resolve_name(self.importer), language_code(language)
        if "split" in options:
            options["splitting"] = Splitting.parse(options.pop("split"), options.pop("seed"))
        if "language" in signature(importer).parameters:
            options["language"] = language
        return replace(importer(source, **self.bound, **options), language=language)


def language_code(language: str) -> str:
    """The language's code without its region, since en-GB is English to the tagger."""
    if not (match := re.fullmatch(r"([a-z]{2,3})([-_]\w+)?", language.strip().lower())):
        raise VlparseError(f"{language!r} is no language code. Give one such as en or fr.")
    return ENGLISH if match[1] == "eng" else match[1]


LAYOUTS: Registry[DatasetLayout | Callable[[Path], Any]] = Registry(
    "dataset layout",
    "vlparse.layouts",
    {
        "folder": DatasetLayout(
            "Photos with a table of captions",
            "Import your own photos, with a file of captions or a .txt beside each.",
            "A folder of photos with their captions, or the file of captions.",
            "vlparse_core.datasets.folder:import_folder",
            ("captions", "photo_column", "caption_column", *_USUAL_OPTIONS),
        ),
        "flickr": DatasetLayout(
            "Flickr8k or Flickr30k Entities",
            "Import Flickr8k or Flickr30k Entities.",
            "A Flickr8k or Flickr30k folder, or its file of captions.",
            "vlparse_core.datasets.flickr:import_flickr",
            ("images", "language"),
        ),
        "coco": DatasetLayout(
            "COCO",
            "Import COCO's captions, with its photos and instance boxes if they are there.",
            "COCO's or Karpathy's captions, or a folder that holds them.",
            "vlparse_core.datasets.coco:import_coco",
            ("instances", *_USUAL_OPTIONS),
        ),
        "genome": DatasetLayout(
            "Visual Genome",
            "Import Visual Genome's scene graphs, with its region descriptions or other captions.",
            "Visual Genome's folder, or its scene_graphs.json.",
            "vlparse_core.datasets.scene_graphs:import_genome",
            ("captions", *_USUAL_OPTIONS),
        ),
        "gqa": DatasetLayout(
            "GQA",
            "Import GQA's scene graphs, with any captions of their photos.",
            "A file of GQA's scene graphs, or a folder that holds *sceneGraphs.json.",
            "vlparse_core.datasets.scene_graphs:import_gqa",
            ("captions", *_USUAL_OPTIONS),
        ),
        "vlparse": DatasetLayout(
            "vlparse.json",
            "Import the paper's vlparse.json as gold.",
            "A vlparse.json, or a folder that holds one.",
            "vlparse_core.datasets.vlparse:import_vlparse",
        ),
        "conllu": DatasetLayout(
            "CoNLL-U or CoNLL-X",
            "Import tokenised sentences in any language, with their trees as gold and any photos that they name.",
            "A CoNLL-U/X file, or a folder with one for each split.",
            "vlparse_core.datasets.treebank:import_treebank",
            ("prefix", *_USUAL_OPTIONS),
        ),
        "trees": DatasetLayout(
            "Bracketed trees",
            "Import sentences with their brackets as gold: Penn trees, bare brackets or VC-PCFG's lines.",
            "A file of trees, or a folder of .trees or .mrg files.",
            "vlparse_core.datasets.treebank:import_parses",
            bound={"patterns": ("*.trees", "*.mrg", "*.ptb")},
        ),
        "factual": DatasetLayout(
            "FACTUAL",
            "Import captions with their text scene graphs as gold.",
            "A table with `caption` and `scene_graph`, or a folder of them.",
            "vlparse_core.datasets.treebank:import_parses",
            bound={"patterns": ("*.csv", "*.tsv")},
        ),
    },
    "collections.abc:Callable",
)


_TELLTALES = {  # The first that fits counts, since Flickr may have CoNLL-U beside its own files.
    "flickr": ("*.token.txt", "*.token", "dataset_flickr*.json"),
    "conllu": ("*.conllu", "*.conllx", "*.conll"),
    "trees": ("*.trees", "*.mrg", "*.ptb"),
    "vlparse": ("vlparse.json",),
    "gqa": ("*scenegraphs*.json",),
    "genome": ("scene_graphs*.json", "objects.json"),
    "coco": ("captions_*.json", "dataset_coco.json"),
}


def likely_layout(source: Path) -> str | None:
    """The layout that the names of a source's files speak of, if any."""
    names = [path.name.lower() for path in ([source] if source.is_file() else (*source.glob("*"), *source.glob("*/*")))]
    return next((name for name, own in _TELLTALES.items() if any(fnmatch.filter(names, one) for one in own)), None)


def layout_named(name: str) -> DatasetLayout:
    """The registered layout of this name. An installed package's code is not imported until the layout is read."""
    plugins = {entry.name.lower(): entry.value for entry in LAYOUTS.plugins()}
    if name not in plugins and isinstance(layout := LAYOUTS[name], DatasetLayout):
        return layout
    summary, source_help = f"Import a dataset with {plugins[name]}.", "The dataset's file or folder."
    return DatasetLayout(name, summary, source_help, _OUTSIDE_IMPORTER, bound={"layout": name})
