from dataclasses import replace
from itertools import product
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from vlparse_core import VlparseError
from vlparse_core.vision.cache import FeatureCache
from vlparse_core.vision.regions import photo_key


@pytest.fixture
def cache(tmp_path, halves):
    return FeatureCache.open_or_create(tmp_path / "features", halves.record)


def test_an_interrupted_extraction_resumes(tmp_path, cache, halves, monkeypatch):
    photos = [halves.draw(tmp_path / f"{a}{b}.png", a, b) for a, b in product(range(5), range(8))]
    regions = halves.regions

    def interrupted(pixels, *_):
        if halves.calls == 35:
            raise KeyboardInterrupt
        return regions(pixels)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(halves, "regions", interrupted)
        cache.add_photos(photos, halves)
    halves.calls = 0
    FeatureCache(cache.folder).add_photos(photos, halves)
    assert halves.calls == 40 - 32
    found = FeatureCache(cache.folder).regions(photo_key(tmp_path / "47.png"))
    assert found.features.argmax(-1).tolist() == [4, 7]
    assert found.proposals == ((0, 0, 4, 8), (4, 0, 8, 8))


def test_a_changed_photo_is_extracted_again_and_a_moved_one_is_not(tmp_path, cache, halves):
    cache.add_photos([halves.draw(tmp_path / "a.png", 1, 2)], halves)
    cache.add_photos([str((tmp_path / "a.png").rename(tmp_path / "b.png"))], halves)
    assert halves.calls == 1
    cache.add_photos([halves.draw(tmp_path / "b.png", 3, 4)], halves)
    assert cache.regions(photo_key(tmp_path / "b.png")).features.argmax(-1).tolist() == [3, 4]


def test_a_bad_photo_is_reported_and_the_others_kept(tmp_path, cache, halves):
    (tmp_path / "bad.jpg").write_text("words")
    good = halves.draw(tmp_path / "good.png", 1, 2)
    (problem,) = cache.add_photos([str(tmp_path / "bad.jpg"), good], halves)
    assert "bad.jpg: This file is not a photo" in problem
    assert photo_key(good) in cache


def test_phrase_vectors_are_kept_apart_for_each_encoder(cache, halves):
    cache.phrase_vectors(["a cat", "a dog"], halves)
    cache.phrase_vectors(["a cat"], SimpleNamespace(source="other", embed_phrases=lambda _: np.float32([[1, 2]])))
    reopened = FeatureCache(cache.folder)
    own = reopened.phrase_vectors(["a dog", "a cat"], SimpleNamespace(source=""))
    assert {phrase: vector.argmax() for phrase, vector in own.items()} == {"a dog": 8, "a cat": 9}
    assert reopened.phrase_vectors(["a cat"], SimpleNamespace(source="other"))["a cat"].tolist() == [1, 2]


def test_another_extractor_is_refused_by_its_difference(cache, halves):
    with pytest.raises(VlparseError, match=r"another extractor.*image_size 8, not 512"):
        FeatureCache.open_or_create(cache.folder, replace(halves.record, image_size=512))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data[:40],
        lambda data: data.replace(b"(3, 16)", b"(3, 8) "),  # As from another extractor's cache.
        lambda data: data.replace(b"[(", b"[["),
    ],
)
def test_a_damaged_shard_is_named_and_deleting_it_mends_the_cache(tmp_path, cache, halves, damage):
    cache.add_photos([photo := halves.draw(tmp_path / "a.png", 1, 2)], halves)
    (shard,) = cache.folder.glob("regions-*")
    shard.write_bytes(damage(shard.read_bytes()))
    with pytest.raises(VlparseError, match=f"{shard.name} is damaged. Delete it"):
        FeatureCache(cache.folder)
    shard.unlink()
    (mended := FeatureCache(cache.folder)).add_photos([photo], halves)
    assert mended.regions(photo_key(photo)).features.argmax(-1).tolist() == [1, 2]


def test_a_damaged_record_is_named(cache):
    (cache.folder / "features.json").write_text('{"version": 2, "extractor": {"name": "halves"}}')
    with pytest.raises(VlparseError, match=r"features\.json is damaged"):
        FeatureCache(cache.folder)


def test_a_table_of_many_shards_holds_no_file_open(tmp_path, cache, halves):
    photos = [halves.draw(tmp_path / f"{shade}.png", shade, 7 - shade) for shade in range(8)]
    for photo in photos:
        cache.add_photos([photo], halves)
    table = cache.table(map(photo_key, photos))
    assert table.rows([5, 2])["features"][:, :2].argmax(-1).tolist() == [[5, 2], [2, 5]]
    assert not [file for file in psutil.Process().open_files() if str(cache.folder) in file.path]
