"""COCO's captions or Karpathy's, with the boxes of COCO's instances as scenes, as the contents of a dataset."""

from collections import defaultdict
from pathlib import Path

from vlparse_core.datasets import sources
from vlparse_core.datasets.builder import DatasetBuilder
from vlparse_core.datasets.splits import Splitting, split_in
from vlparse_core.errors import VlparseError
from vlparse_core.formats.coco import Coco, as_coco, read_coco
from vlparse_core.formats.json_file import read_json
from vlparse_core.formats.karpathy import as_karpathy, is_karpathy
from vlparse_core.formats.photo_names import in_any_folder
from vlparse_core.formats.raw import RawScene
from vlparse_core.formats.text import composed
from vlparse_core.progress import console
from vlparse_core.store.dataset import Contents

_CAPTIONS = "*captions*.json"


def import_coco(source: Path, images: Path | None, instances: Path | None, splitting: Splitting) -> Contents:
    """The dataset in COCO's or Karpathy's captions.

    With no photo at hand, the dataset holds the captions alone, unless `images` or `instances` asks for more.
    """
    problems: list[str] = []
    files = {path: _captions(path, problems) for path in _files(source)}
    photos = sources.photo_folders_of(source, images)
    names = {path: [coco.file_names[key] for key in coco.captions] for path, coco in files.items()}
    found = {path: sources.find_photos(own, photos) for path, own in names.items()}
    has_photos = any(paths for paths, _ in found.values())
    if not has_photos:
        if images or instances:
            raise sources.no_photo_found(fault for _, faults in found.values() for fault in faults.values())
        console.print(f"No photo was found under {photos}. To have photos and boxes, name their folder with --images.")
    builder = DatasetBuilder(problems, has_photos)
    given = _scenes(instances, problems) if instances else None
    for path, coco in files.items():
        paths, faults = found[path]
        builder.lost_photos += len(faults)
        if not has_photos:
            paths, scenes = {name: name for name in coco.file_names.values()}, {}
        elif paths:
            problems += faults.values()
            scenes = given or _by_file_name(coco) or _scenes_beside(path, problems)
        else:  # The annotations of every split come in one archive, and the photos in one each.
            console.print(f"Passed over {path.name}: none of its photos is under {photos}.")
            continue
        if instances and scenes.keys().isdisjoint(map(_scene_key, paths)):
            problems.append(f"{instances.name} has none of the photos of {path.name}.")
        for key, captions in coco.captions.items():
            if (name := coco.file_names[key]) in paths:
                builder.add(paths[name], split_in(path.name), captions, scenes.get(_scene_key(name)))
    return builder.contents(splitting, "" if has_photos else "This dataset has captions alone, and no photos.")


def _files(source: Path) -> list[Path]:
    """COCO's own files of captions or, without any, Karpathy's."""
    lacks_own = source.is_dir() and not sources.files_in(source, _CAPTIONS)
    if lacks_own and (found := sources.karpathy_files(source, "coco")):
        return sources.one_for_each_split(found, source, "Give one of them as the source.")
    found = sources.named_or_found(source, "captions*.json or dataset_coco.json", _CAPTIONS)
    sources.note_passed_over(source, found)
    return found


def _captions(path: Path, problems: list[str]) -> Coco:
    """The file's captions by photo. Where Karpathy's file has no COCO ids, the photos' names stand for them."""
    record, faults = read_json(path, ignoring="segmentation"), list[str]()
    coco = as_karpathy(record, path, faults) if is_karpathy(record) else as_coco(record, path, faults)
    if not isinstance(coco, Coco):
        captions = defaultdict(list)
        for caption in coco:
            captions[caption.photo].append(caption)
        coco = Coco({photo: photo for photo in captions}, dict(captions), {})
    if not coco.captions:
        cause = faults[0] if faults else "Give the captions' file as the source, and boxes with --instances."
        raise VlparseError(f"{path} has no captions. {cause}")
    problems += faults
    return coco


def _scenes(path: Path, problems: list[str]) -> dict[str, RawScene]:
    faults: list[str] = []
    if not (scenes := _by_file_name(read_coco(path, faults))):
        raise VlparseError(f"{path} has no annotation with a `bbox`. {' '.join(faults[:1])}".strip())
    problems += faults
    return scenes


def _scenes_beside(captions: Path, problems: list[str]) -> dict[str, RawScene]:
    """The scenes of the file of instances that is named as this file of captions is, if there is one."""
    name = composed(captions.name).lower().replace("captions", "instances")
    found = sources.files_in(captions, "*instances*.json")
    beside = [path for path in found if composed(path.name).lower() == name and path != captions]
    return _scenes(beside[0], problems) if beside else {}


def _by_file_name(coco: Coco) -> dict[str, RawScene]:
    return {composed(stated.scene.image): stated for stated in coco.scenes.values()}


def _scene_key(name: str) -> str:
    """A photo's name as COCO's instances have it, without the folder that Karpathy puts before it."""
    return composed(name.rpartition("/")[2] if name.startswith(in_any_folder("")) else name)
