"""COCO's captions, with the boxes of its instances as scenes, as the contents of a dataset."""

from pathlib import Path

from vlparse_core.annotation.datasets.assembly import Assembly
from vlparse_core.annotation.datasets.sources import files_in, find_photos, named_or_found, none_found, photos_for
from vlparse_core.annotation.datasets.splits import Splitting, split_in
from vlparse_core.errors import VlparseError
from vlparse_core.formats.coco import Coco, read_coco
from vlparse_core.formats.stated_scene import StatedScene
from vlparse_core.progress import console
from vlparse_core.store.dataset import Contents


def import_coco(source: Path, images: Path | None, instances: Path | None, splitting: Splitting) -> Contents:
    """With no photo at hand, the dataset holds the captions alone, unless `images` or `instances` asks for more."""
    problems: list[str] = []
    files = {path: _captions(path, problems) for path in named_or_found(source, "captions*.json", "*captions*.json")}
    photos = photos_for(source, images)
    found = {path: find_photos(map(coco.file_names.__getitem__, coco.captions), photos) for path, coco in files.items()}
    has_photos = any(paths for paths, _ in found.values())
    if not has_photos:
        if images or instances:
            raise none_found(fault for _, faults in found.values() for fault in faults)
        console.print(f"No photo was found under {photos}. To have photos and boxes, name their folder with --images.")
    assembly = Assembly(problems, has_photos)
    given = _scenes(instances, problems) if instances else None
    for path, coco in files.items():
        paths, faults = found[path]
        if not has_photos:
            paths, scenes = {name: name for name in coco.file_names.values()}, {}
        elif paths:
            problems += faults
            scenes = given or _by_file_name(coco) or _scenes_beside(path, problems)
        else:  # The annotations of every split come in one archive, and the photos in one each.
            console.print(f"Passed over {path.name}: none of its photos is under {photos}.")
            continue
        if instances and not scenes.keys() & paths.keys():
            problems.append(f"{instances.name} has none of the photos of {path.name}.")
        for key, captions in coco.captions.items():
            if (name := coco.file_names[key]) in paths:
                assembly.add(paths[name], split_in(path.name), captions, scenes.get(name))
    return assembly.contents(splitting, "" if has_photos else "This dataset has captions alone, and no photos.")


def _captions(path: Path, problems: list[str]) -> Coco:
    faults: list[str] = []
    coco = read_coco(path, faults)
    if not coco.captions:
        cause = faults[0] if faults else "Give the captions' file as the source, and boxes with --instances."
        raise VlparseError(f"{path} has no captions. {cause}")
    problems += faults
    return coco


def _scenes(path: Path, problems: list[str]) -> dict[str, StatedScene]:
    faults: list[str] = []
    if not (scenes := _by_file_name(read_coco(path, faults))):
        raise VlparseError(f"{path} has no annotation with a `bbox`. {' '.join(faults[:1])}".strip())
    problems += faults
    return scenes


def _scenes_beside(captions: Path, problems: list[str]) -> dict[str, StatedScene]:
    name = captions.name.lower().replace("captions", "instances")
    beside = [path for path in files_in(captions, "*instances*.json") if path.name.lower() == name and path != captions]
    return _scenes(beside[0], problems) if beside else {}


def _by_file_name(coco: Coco) -> dict[str, StatedScene]:
    return {stated.scene.image: stated for stated in coco.scenes.values()}
