"""The detector's patches, in the feature cache and in the parser."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from torchvision.ops import box_iou

from benchmarks.generated_corpus import RandomPatches
from vlparse_core import Parser, VlparseError
from vlparse_core.errors import SetupError
from vlparse_core.inference.features import PHOTOS_AT_ONCE, FeatureProvider
from vlparse_core.models.checkpoint import load_checkpoint
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.store.dataset import Contents, write_dataset
from vlparse_core.structure import Box, Pair
from vlparse_core.vision.cache import FeatureCache
from vlparse_core.vision.owlvit import OWLVIT, select_regions
from vlparse_core.vision.regions import REGION_FIELDS, photo_key

QUARTER = Box(4.2, 4, 8, 8)  # Nearly the last patch, whose feature is number 15.


@pytest.fixture
def heads():
    """What the detector's heads might give for one photo."""
    chance = torch.Generator().manual_seed(0)
    starts, sides = 200 * torch.rand(2, 576, 2, generator=chance)
    features = torch.nn.functional.normalize(torch.randn(576, 512, generator=chance))
    numbers = torch.randn(3, 576, generator=chance)
    return torch.tensor([400.0, 400.0]), torch.cat([starts, starts + sides], 1), features, *numbers


@pytest.fixture
def photo(tmp_path, halves):
    return halves.draw(tmp_path / "a.png", 1, 2)


@pytest.fixture
def old_cache(tmp_path, halves, photo):
    """A folder with the photo's regions, and no patches."""
    FeatureCache.open_or_create(tmp_path / "features", halves.record).add_photos([photo], halves)
    return tmp_path / "features"


def provider(extractor, reads_patches=True):
    (features := FeatureProvider(extractor, None)).reads_patches = reads_patches
    return features


def without_weights(extractor):
    def fail(*_):
        extractor.calls += 1
        raise SetupError("Run `vlparse prepare`.")

    extractor.regions = fail
    return extractor


def test_a_cache_returns_the_very_patches_of_the_detector_from_about_300_kb(heads, photo, tmp_path):
    fresh, extractor = select_regions(None, *heads), RandomPatches()
    extractor.regions = lambda *_: fresh
    FeatureCache.open_or_create(folder := tmp_path / "features", OWLVIT).add_photos([photo], extractor)
    cached = FeatureCache(folder).patches(photo_key(photo))
    for name in ("size", *REGION_FIELDS):
        np.testing.assert_array_equal(getattr(cached, name), getattr(fresh.patches, name), strict=True)
    np.testing.assert_allclose(np.linalg.norm(cached.features, axis=1), 1, atol=1e-6)
    assert (cached.features * heads[2].numpy()).sum(1).min() > 0.9999
    assert [path.stat().st_size < 320_000 for path in folder.glob("patches-*")] == [True]


def test_a_given_box_borrows_from_the_most_confident_patch_near_it(heads):
    boxes = [Box(10, 20, 150, 130), Box(200, 100, 390, 300)]
    regions, iou = select_regions(boxes, *heads), box_iou(torch.tensor(boxes).float(), heads[1])
    best = [heads[-1][own >= 0.8 * own.max()].max().item() for own in iou]
    assert (regions.proposals, regions.confidence.tolist(), len(regions.patches.boxes)) == (tuple(boxes), best, 576)


@pytest.mark.parametrize("reads_patches", [True, False])
def test_boxes_are_described_with_no_second_pass(quarters, photo, tmp_path, reads_patches):
    (features := provider(quarters, reads_patches)).regions(photo)
    assert (features.regions(photo, [QUARTER]).features.argmax(), quarters.calls) == (15, 1)
    for boxes in ([QUARTER], [Box(0, 0, 4, 4), QUARTER]):
        (features := provider(quarters, reads_patches)).fill_cache(tmp_path / "features", [], given={photo: boxes})
        assert (features.regions(photo, boxes).features[-1].argmax(), quarters.calls) == (15, 2)
    with pytest.raises(VlparseError, match="outside the 8 × 8 photo"):
        features.regions(photo, [Box(9, 0, 12, 4)])


def test_a_model_that_reads_no_patches_causes_no_pass(quarters, photo, old_cache):
    FeatureCache(old_cache).add_photos([photo], type(quarters)(), given := {photo: [QUARTER]})
    (features := provider(quarters, reads_patches=False)).fill_cache(old_cache, [photo], given=given)
    assert (features.regions(photo).patches, features.regions(photo, [QUARTER]).patches) == (None, None)
    assert quarters.calls == 0


@pytest.mark.parametrize("opening", ["read", "read-only"])
def test_a_cache_that_is_only_read_gets_its_patches_in_memory(quarters, photo, old_cache, monkeypatch, opening):
    before, features = sorted(old_cache.iterdir()), provider(quarters)
    monkeypatch.setattr(os, "access", lambda *_: False)  # No mode keeps the superuser from writing.
    features.read_cache(old_cache) if opening == "read" else features.fill_cache(old_cache, [photo])
    assert [len(features.regions(photo).patches.boxes) for _ in range(2)] == [6, 6]
    assert (quarters.calls, sorted(old_cache.iterdir())) == (1, before)


@pytest.mark.parametrize("opening", ["read", "fill"])
def test_without_the_detector_the_old_regions_serve_after_one_try(quarters, photo, old_cache, capsys, opening):
    features = provider(without_weights(quarters))
    features.read_cache(old_cache) if opening == "read" else features.fill_cache(old_cache, [photo])
    assert [(len(own.boxes), own.patches) for own in map(features.regions, [photo] * 2)] == [(2, None)] * 2
    assert (quarters.calls, capsys.readouterr().err.count("without their patches. Run `vlparse prepare`")) == (1, 1)


def test_features_leaves_patches_out_if_told_and_adds_them_later(quarters, photo, tmp_path, monkeypatch, vlparse):
    write_dataset(data := tmp_path / "data", Contents({"train": [Pair("a", tokens=("dog",), image=photo)]}))

    def run(extractor, *options):
        monkeypatch.setattr("vlparse_core.cli.training.open_extractor", lambda *_: extractor)
        status, _, said = vlparse("features", data, *options)
        return status, len(list(data.glob("features/patches-*"))), said.count("runs again"), said.count("Warning")

    assert run(quarters, "--no-patches") == (0, 0, 0, 0)
    assert run(without_weights(type(quarters)())) == (0, 0, 1, 1)
    assert [run(quarters), run(quarters), quarters.calls] == [(0, 1, 1, 0), (0, 1, 0, 0), 2]


def test_training_opens_no_shard_of_patches_and_parsing_names_a_damaged_one(quarters, photo, old_cache):
    (old_cache / "patches-0.npy").write_bytes(next(old_cache.glob("regions-*")).read_bytes())
    assert len(FeatureCache(old_cache).table([photo_key(photo)]).rows([0])) == 1
    with pytest.raises(VlparseError, match=r"patches-0\.npy is damaged"):
        provider(quarters).fill_cache(old_cache, [photo])


def test_many_photos_are_each_detected_once_and_few_are_held(halves, tmp_path, cpu):
    class Counted(RandomPatches):
        calls, batch_size, prepared = 0, 4, staticmethod(np.shape)

        def regions_of(self, photos, boxes):
            self.calls += len(photos)
            return [RandomPatches().regions(None) for _ in photos]

        def regions(self, *_):
            pytest.fail("A photo left memory before its captions were parsed.")

    photos = [halves.draw(tmp_path / f"{one}.png", one / 32, 0) for one in range(PHOTOS_AT_ONCE + 20)]
    features = FeatureProvider(extractor := Counted(), extractor)
    pair = Pair(tokens=("dog",), tags=("NN",))
    parses = Parser(load_checkpoint(CHECKPOINTS / "default"), features, cpu, {}).parse_all(
        [replace(pair, image=photo) for photo in photos], score=False
    )
    assert ([Path(one.image).name for one in parses], extractor.calls) == ([Path(p).name for p in photos], len(photos))
    assert PHOTOS_AT_ONCE <= sum(photo_key(photo) in features for photo in photos) < len(photos)
