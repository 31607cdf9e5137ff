"""COCO's captions and instances (Lin et al., 2014). A file may hold either, or both."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import NonNegativeFloat

from vlparse_core.errors import VlparseError, noted
from vlparse_core.formats.json_file import JsonRow, SizedRow, as_row, read_json, valid_rows
from vlparse_core.formats.raw import RawCaption, RawScene, build_raw_scene
from vlparse_core.structure import Box, SceneObject


class _File(JsonRow):
    images: list[Any]
    annotations: list[Any]
    categories: tuple[Any, ...] = ()


class _Image(SizedRow):
    id: str
    file_name: str


class _Category(JsonRow):
    id: str
    name: str


class _Annotation(JsonRow):
    image_id: str
    id: str | None = None
    caption: str | None = None
    category_id: str | None = None
    bbox: tuple[float, float, NonNegativeFloat, NonNegativeFloat] | None = None


@dataclass(frozen=True)
class Coco:
    """The contents of one of COCO's files, keyed by COCO's id of the photo.

    In a file with any box, every photo has a scene.
    """

    file_names: dict[str, str]
    captions: dict[str, list[RawCaption]]
    scenes: dict[str, RawScene]


def read_coco(path: Path, problems: list[str]) -> Coco:
    return as_coco(read_json(path, ignoring="segmentation"), path, problems)


def as_coco(record: object, path: Path, problems: list[str]) -> Coco:
    """The contents of a decoded file. A bad image, category or annotation goes into `problems`."""
    file = as_row(_File, record, f"{path} is not COCO's, which lists `images` and `annotations`")
    images: dict[str, _Image] = {}
    for _, image in valid_rows(_Image, file.images, f"{path.name}, image", problems):
        if images.setdefault(image.id, image).file_name != image.file_name:
            raise VlparseError(f"{path}: two images have the id {image.id}. Give each its own.")
    labels = {row.id: row.name for _, row in valid_rows(_Category, file.categories, f"{path.name}, category", problems)}
    captions, objects = defaultdict(list), defaultdict(list)
    for number, row in valid_rows(_Annotation, file.annotations, f"{path.name}, annotation", problems):
        place = f"{path.name}, annotation {number}"
        with noted(problems):
            if row.image_id not in images:
                raise VlparseError(f"{place}: `image_id` is {row.image_id}, which is not among the `images`.")
            if row.caption is not None:
                captions[row.image_id].append(RawCaption(place, images[row.image_id].file_name, row.caption))
            elif row.bbox is None:
                raise VlparseError(f"{place}: it has neither a `caption` nor a `bbox`.")
            elif row.category_id not in labels:
                raise VlparseError(f"{place}: `category_id` is {row.category_id}, which is not among the `categories`.")
            else:
                x, y, width, height = row.bbox
                box = Box(x, y, round(x + width, 6), round(y + height, 6))
                objects[row.image_id].append(SceneObject(row.id or number, labels[row.category_id], box))
    return Coco(
        {key: image.file_name for key, image in images.items()},
        {key: captions[key] for key in images if key in captions},
        {key: build_raw_scene(image.file_name, image.size, objects[key], ()) for key, image in images.items()}
        if objects
        else {},
    )


def coco_file_names(coco_id: str) -> list[str]:
    """What the photo's file is called, without its suffix, in the 2017 release and in that of 2014."""
    return [prefix + coco_id.zfill(12) for prefix in ("", "COCO_val2014_", "COCO_train2014_")]
