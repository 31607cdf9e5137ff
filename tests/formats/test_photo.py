import io

import pytest
from PIL import Image

from vlparse_core import VlparseError
from vlparse_core.formats.photo import SAMPLES, photo_bytes, read_photo


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(("mode", "kind"), [("RGB", "WEBP"), ("RGBA", "PNG"), ("P", "PNG"), ("CMYK", "JPEG")])
def test_colours_come_out_as_rgb(mode, kind):
    pixels = read_photo(saved(Image.new("RGB", (6, 4), "red").convert(mode), kind))
    assert pixels.shape == (4, 6, 3)
    assert pixels[0, 0].tolist() == pytest.approx([255, 0, 0], abs=4)


def test_exif_orientation_turns_the_photo_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert read_photo(saved(Image.new("RGB", (60, 40)), "JPEG", exif=exif)).shape == (60, 40, 3)


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_is_bundled(name):
    assert min(read_photo(f"sample:{name}").shape[:2]) >= 300


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"", "not a photo"),
        (b"%PDF-1.7", "not a photo"),
        (photo_bytes("sample:cat")[:5000], "damaged or cut short"),
        (photo_bytes("sample:rocket")[:50_000], "damaged or cut short"),
        (saved(Image.new("1", (12_000, 11_000)), "PNG"), "limit of 120 megapixels"),
        ("nowhere.jpg", "nowhere.jpg: No such file"),
        ("sample:dog", "no sample photo 'dog'"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_names_the_cause(source, message):
    with pytest.raises(VlparseError, match=message):
        read_photo(source)
