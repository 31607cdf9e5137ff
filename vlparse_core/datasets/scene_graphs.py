"""Visual Genome's or GQA's scene graphs, with any captions of their photos, as the contents of a dataset."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vlparse_core.datasets.builder import DatasetBuilder
from vlparse_core.datasets.sources import files_in, find_photos, named_or_found, no_photo_found, photo_folders_of
from vlparse_core.datasets.splits import Splitting, split_in
from vlparse_core.errors import VlparseError
from vlparse_core.formats.caption_files import read_captions
from vlparse_core.formats.caption_table import ColumnNames
from vlparse_core.formats.coco import Coco
from vlparse_core.formats.gqa import read_gqa_scenes
from vlparse_core.formats.photo_names import PhotoFolders, photo_stem, plain_file_name
from vlparse_core.formats.raw import RawCaption, RawScene
from vlparse_core.formats.text import composed
from vlparse_core.formats.visual_genome import ImageData, read_genome_scenes, read_image_data
from vlparse_core.progress import console
from vlparse_core.store.dataset import Contents

_GENOME_GRAPHS = ("scene_graphs*.json", "objects*.json", "attributes*.json", "relationships*.json")
_Captions = Mapping[str, Sequence[RawCaption]]


@dataclass(frozen=True)
class _Graphs:
    """The scenes of one split, or of none, by the photos' ids."""

    name: str
    split: str | None
    scenes: Mapping[str, RawScene]


def import_gqa(source: Path, captions: Sequence[Path] | None, images: Path | None, splitting: Splitting) -> Contents:
    """The dataset of GQA's scene graphs, with any `captions` of their photos."""
    problems: list[str] = []
    paths = named_or_found(source, "*sceneGraphs.json", "*scenegraphs*.json")
    stated = _captions(captions or (), _image_data(source, problems), problems)
    graphs = [_Graphs(path.name, split_in(path.name), read_gqa_scenes(path, problems)) for path in paths]
    return _builder_of(graphs, stated, photo_folders_of(source, images), problems).contents(splitting)


def import_genome(source: Path, captions: Sequence[Path] | None, images: Path | None, splitting: Splitting) -> Contents:
    """The dataset of Visual Genome's scene graphs.

    Without `captions`, the region descriptions serve, if they are there.
    """
    problems: list[str] = []
    paths = named_or_found(source, "scene_graphs.json or objects.json", *_GENOME_GRAPHS)
    if paths[0].name.lower().startswith("scene_graphs"):  # It holds the objects and relationships already.
        paths = [path for path in paths if not path.name.lower().startswith(("objects", "relationships"))]
    data = _image_data(source, problems)
    stated = _captions(captions or files_in(source, "region_descriptions*.json"), data, problems)
    scenes = read_genome_scenes(paths, problems, lambda photo: not stated or composed(photo) in stated)
    sized = {
        photo: replace(scene, size=data[photo].size) if photo in data else scene for photo, scene in scenes.items()
    }
    graphs = [_Graphs(paths[0].name, None, sized)]
    return _builder_of(graphs, stated, photo_folders_of(source, images), problems).contents(splitting)


def _image_data(source: Path, problems: list[str]) -> dict[str, ImageData]:
    paths = files_in(source, "image_data*.json")
    return read_image_data(paths[0], problems) if paths else {}


def _captions(paths: Sequence[Path], data: Mapping[str, ImageData], problems: list[str]) -> _Captions:
    """The files' captions by Visual Genome's id of the photo, which is GQA's too, in composed form."""
    by_photo = defaultdict(list)
    for path in dict.fromkeys(paths):
        faults: list[str] = []
        read = read_captions(path, ColumnNames(), faults)
        captions = _shared_with_coco(read, data, path) if isinstance(read, Coco) else read
        if not captions:
            raise VlparseError(f"{path} has no captions of these photos. {' '.join(faults[:1])}".strip())
        problems += faults
        for caption in captions:
            by_photo[composed(photo_stem(plain_file_name(caption.photo)))].append(caption)
    return dict(by_photo)


def _shared_with_coco(coco: Coco, data: Mapping[str, ImageData], path: Path) -> list[RawCaption]:
    """COCO's captions of the photos that Visual Genome has too, under the latter's ids.

    Where it has a photo twice, the first takes the captions.
    """
    if not data:
        raise VlparseError(
            f"{path} is COCO's. To join it, put Visual Genome's image_data.json beside the scene graphs."
        )
    genome_id = {row.coco_id: row.id for row in reversed(list(data.values()))}
    shared = {genome_id[key]: captions for key, captions in coco.captions.items() if key in genome_id}
    console.print(f"{len(shared):,} of the {len(coco.captions):,} photos of {path.name} are in Visual Genome.")
    return [replace(caption, photo=photo) for photo, captions in shared.items() for caption in captions]


def _builder_of(
    graphs: Sequence[_Graphs], captions: _Captions, photos: PhotoFolders, problems: list[str]
) -> DatasetBuilder:
    """The scenes joined to their photos and captions.

    With captions, only the photos that have both a caption and a scene are taken.
    """
    known = {composed(photo) for part in graphs for photo in part.scenes}
    strays = [
        f"{own[0].place}: the photo {key!r} has no scene graph." for key, own in captions.items() if key not in known
    ]
    if not known or (captions and len(strays) == len(captions)):
        raise VlparseError(f"There is nothing to import. {' '.join([*problems, *strays][:1])}".strip())
    if captions and (bare := known - captions.keys()):
        console.print(f"Passed over the photos without a caption: {len(bare):,} of {len(known):,}.")
    problems += strays
    wanted = [[key for key in part.scenes if composed(key) in captions or not captions] for part in graphs]
    found = [find_photos(keys, photos) for keys in wanted]
    if not any(paths for paths, _ in found):
        raise no_photo_found(fault for _, faults in found for fault in faults.values())
    builder = DatasetBuilder(problems, lost_photos=sum(len(faults) for _, faults in found))
    for part, (paths, faults) in zip(graphs, found, strict=True):
        problems += [f"{part.name}: {fault}" for fault in faults.values()]
        for key, image in paths.items():
            builder.add(image, part.split, captions.get(composed(key), ()), part.scenes[key])
    return builder
