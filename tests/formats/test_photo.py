import io
import struct
import tracemalloc
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from pillow_heif import register_heif_opener

from vlparse_core import VlparseError
from vlparse_core.formats.photo import PHOTO_SUFFIXES, SAMPLES, photo_bytes, photo_size, read_photo
from vlparse_core.formats.photo_names import PhotoFolders

register_heif_opener()  # To write them.
UPRIGHT = np.zeros((32, 48, 3), np.uint8)
UPRIGHT[:16, :16], UPRIGHT[:16, 32:] = 250, 120
# How a camera stores the upright photo under each EXIF orientation.
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.swapaxes(0, 1),
    6: np.rot90(UPRIGHT),
    7: UPRIGHT[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(UPRIGHT, -1),
}
KINDS = [("RGB", kind) for kind in ("JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF")]
KINDS += [("RGBA", kind) for kind in ("PNG", "WEBP", "TIFF")]


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags.tobytes()


def png_chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


@pytest.fixture(scope="module")
def on_disk(tmp_path_factory):
    path = tmp_path_factory.mktemp("photo") / "photo"

    def write(data):
        path.write_bytes(data)
        return str(path)

    return write


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("RGB", "WEBP"), ("RGB", "HEIF"), ("RGBA", "PNG"), ("P", "PNG"), ("P", "GIF"), ("CMYK", "JPEG"), ("CMYK", "TIFF")],
)
def test_colours_come_out_as_rgb(mode, kind):
    pixels = read_photo(saved(Image.new("RGB", (6, 4), "red").convert(mode), kind))
    assert pixels.shape == (4, 6, 3)
    assert pixels[0, 0].tolist() == pytest.approx([255, 0, 0], abs=4)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "HEIF"])
def test_grey_fills_all_three_channels(kind):
    assert read_photo(saved(Image.new("L", (1, 1), 90), kind)).tolist() == [[pytest.approx([90] * 3, abs=2)]]


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
@pytest.mark.parametrize(
    ("stored", "shown"),
    [([0x8080], [128] * 3), ([0, 0x4040, 0xFFFF], [255, 64, 0]), ([0, 0x4040, 0xFFFF, 0xFFFF], [255, 64, 0])],
)
def test_sixteen_bits_are_scaled_and_not_clipped(suffix, stored, shown):
    assert read_photo(cv2.imencode(suffix, np.uint16([[stored]]))[1].tobytes()).tolist() == [[shown]]


def test_a_ten_bit_heic_is_scaled():
    assert read_photo(saved(Image.new("I;16", (8, 8), 0x8080), "HEIF"))[0, 0].tolist() == pytest.approx(
        [128] * 3, abs=2
    )


@pytest.mark.parametrize(
    ("mode", "kind"), [("LA", "PNG"), *(("RGBA", kind) for kind in ("PNG", "WEBP", "TIFF", "HEIF"))]
)
def test_transparency_shows_white_and_not_the_hidden_colour(mode, kind):
    image = Image.new(mode, (48, 16), "black")
    image.putalpha(Image.fromarray(np.uint8([[0, 128, 255]]).repeat(16, 0).repeat(16, 1)))
    assert read_photo(saved(image, kind))[8, 8::16, 0].tolist() == pytest.approx([255, 127, 0], abs=3)


@pytest.mark.parametrize("kind", ["PNG", "GIF"])
def test_a_palettes_transparent_colour_shows_white(kind):
    image = Image.fromarray(np.uint8([[0, 1]]))
    image.putpalette([0, 255, 0, 255, 0, 0])
    assert read_photo(saved(image, kind, transparency=0)).tolist() == [[[255, 255, 255], [255, 0, 0]]]


@pytest.mark.parametrize(("mode", "kind"), KINDS)
def test_every_exif_orientation_gives_the_upright_photo_and_its_size(on_disk, mode, kind):
    for orientation, stored in STORED.items():
        path = on_disk(saved(Image.fromarray(stored).convert(mode), kind, exif=exif(orientation)))
        assert photo_size(path) == (48, 32)
        assert np.abs(read_photo(path).astype(int) - UPRIGHT).mean() < 3


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_a_pngs_exif_may_follow_its_pixels(on_disk, mode):
    data = saved(Image.fromarray(STORED[6]).convert(mode), "PNG")
    path = on_disk(data[:-12] + png_chunk(b"eXIf", exif(6).removeprefix(b"Exif\0\0")) + data[-12:])
    assert (photo_size(path), read_photo(path).tolist()) == ((48, 32), UPRIGHT.tolist())


def test_a_webps_exif_may_start_as_a_jpegs_does(on_disk):
    path = on_disk(saved(Image.fromarray(STORED[6]), "WEBP", exif=b"Exif\0\0" + exif(6), lossless=True))
    assert (photo_size(path), read_photo(path).tolist()) == ((48, 32), UPRIGHT.tolist())


@pytest.mark.parametrize(("mode", "kind"), [("RGB", "JPEG"), ("RGBA", "WEBP"), ("RGBA", "PNG")])
@pytest.mark.parametrize("metadata", [{"xmp": b'<rdf:Description tiff:Orientation="6"/>'}, {"exif": b"Exif\0\0junk"}])
def test_an_orientation_in_xmp_or_in_broken_exif_turns_nothing(on_disk, mode, kind, metadata):
    path = on_disk(saved(Image.fromarray(UPRIGHT).convert(mode), kind, **metadata))
    assert (photo_size(path), read_photo(path).shape) == ((48, 32), (32, 48, 3))


@pytest.mark.parametrize("suffix", PHOTO_SUFFIXES)
def test_a_photo_of_each_suffix_is_found_by_name_and_read(tmp_path, suffix):
    Image.fromarray(UPRIGHT).save(tmp_path / f"IMG_1{suffix.upper()}")
    assert read_photo(PhotoFolders([tmp_path]).find("img_1")).shape == (32, 48, 3)


def test_fifty_megapixels_are_read_whole():
    pixels = read_photo(saved(Image.new("L", (8660, 5774), 90), "JPEG"))
    assert (pixels.shape, pixels[-1, -1].tolist()) == ((5774, 8660, 3), [90] * 3)


def test_past_the_limits_the_refusal_comes_before_the_memory_is_taken(tmp_path):
    with (tmp_path / "long.tif").open("wb") as file:
        file.truncate(101 * 2**20)
    small = saved(Image.new("RGB", (1, 1)), "PNG")
    for name, side in (("large.png", 11_000), ("vast.png", 100_000)):  # Pillow itself refuses the second.
        header = png_chunk(b"IHDR", struct.pack(">II", side, side) + small[24:29])
        (tmp_path / name).write_bytes(small[:8] + header + small[33:])
    tracemalloc.start()
    try:
        for name, limit in (("long.tif", "100 MB"), ("large.png", "120 megapixels"), ("vast.png", "120 megapixels")):
            with pytest.raises(VlparseError, match=f"{name}.* limit of {limit}"):
                read_photo(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


@given(
    arrays(np.uint8, st.tuples(st.integers(1, 9), st.integers(1, 9), st.just(3))),
    st.sampled_from(["RGB", "RGBA"]),
    st.sampled_from(["PNG", "WEBP", "BMP", "TIFF"]),
)
def test_lossless_formats_give_their_pixels_back(on_disk, pixels, mode, kind):
    path = on_disk(saved(Image.fromarray(pixels).convert(mode), kind, lossless=True))
    assert (read_photo(path).tolist(), photo_size(path)) == (pixels.tolist(), pixels.shape[1::-1])


WHOLE = [saved(Image.fromarray(STORED[6]).convert(mode), kind, exif=exif(6)) for mode, kind in KINDS]


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@settings(max_examples=150)
@given(st.sampled_from(WHOLE), st.integers(0, 400), st.integers(0, 8) | st.just(10**6), st.binary(max_size=8))
def test_damaged_bytes_give_pixels_or_the_projects_error(on_disk, data, start, lost, junk):
    path = on_disk(data[:start] + junk + data[start + lost :])
    for read, is_sound in (
        (read_photo, lambda pixels: (pixels.dtype, pixels.shape[2:]) == (np.uint8, (3,))),
        (photo_size, lambda size: min(size) > 0),
    ):
        try:
            assert is_sound(read(path))
        except VlparseError as error:
            assert path in str(error)


@pytest.mark.parametrize(("mode", "kind"), KINDS)
def test_a_truncated_photo_is_refused(mode, kind):
    data = saved(Image.fromarray(UPRIGHT).convert(mode), kind)
    with pytest.raises(VlparseError, match=r"cut short|only the start"):
        read_photo(data[:-30])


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
        (saved(Image.new("F", (1, 1)), "TIFF"), "floating-point"),
        ("no\0where.jpg", "Cannot read the photo"),
        ("nowhere.jpg", "nowhere.jpg: No such file"),
        ("sample:dog", "no sample photo 'dog'"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_names_the_cause(source, message):
    with pytest.raises(VlparseError, match=message):
        read_photo(source)
