import re

import cv2
import numpy as np

from vlparse_core.formats.photo import photo_bytes, read_photo
from vlparse_core.render.photo_cache import FOR_A_CARD, CompressedPhoto, read_reduced
from vlparse_core.render.photo_panel import MAX_CACHED_SIZES
from vlparse_core.render.thumbnail import with_boxes
from vlparse_core.structure import Box


def test_boxes_keep_their_place_on_a_reduced_photo(tmp_path):
    cv2.imwrite(str(path := tmp_path / "wide.png"), np.zeros((1000, 2000, 3), np.uint8))
    photo = read_reduced(path, FOR_A_CARD)
    assert photo.pixels.shape == (230, 460, 3)
    drawn = re.search(r'<rect[^>]*class="stroke"[^>]*>', with_boxes(photo, {Box(1000, 0, 1500, 500): "red"}, 200, 200))[
        0
    ]
    assert [float(re.search(f' {name}="(.*?)"', drawn)[1]) for name in ("x", "width", "height")] == [100, 50, 50]


def test_a_photo_is_decoded_once_until_its_file_changes(tmp_path):
    cv2.imwrite(str(path := tmp_path / "photo.png"), np.zeros((8, 8, 3), np.uint8))
    assert read_reduced(path) is read_reduced(path)
    cv2.imwrite(str(path), np.zeros((8, 90, 3), np.uint8))
    assert read_reduced(path).shape == (8, 90, 3)


def test_a_compressed_photo_is_drawn_as_its_pixels_are_and_keeps_few_jpegs():
    pixels = read_photo("sample:coffee")
    photo = CompressedPhoto.of(photo_bytes("sample:coffee"))
    for width in (100, 100, *range(101, 120)):
        assert with_boxes(photo, {}, width, 200) == with_boxes(pixels, {}, width, 200)
        assert 1 <= len(photo.encoded) <= MAX_CACHED_SIZES


def test_a_large_compressed_photo_is_kept_at_a_figures_size_with_its_own_shape_and_colours():
    _, file = cv2.imencode(".png", np.full((3000, 4000, 3), (200, 90, 20), np.uint8))
    photo = CompressedPhoto.of(file.tobytes())
    assert (photo.shape, photo.pixels.shape) == ((3000, 4000, 3), (1275, 1700, 3))
    np.testing.assert_allclose(photo.pixels[600, 800], (20, 90, 200), atol=2)
