"""Regions from torchvision's Faster R-CNN (Ren et al., 2015). Its class labels are not passed on.

Its weights may come as torch's own files, which are pickles. Only torch's restricted reader opens one, and that runs no
code.
"""

import pickle
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import torch
from safetensors.torch import load_file
from torch.serialization import get_safe_globals, safe_globals

from vlparse_core.device import precision
from vlparse_core.errors import SetupError
from vlparse_core.formats.photo import Pixels
from vlparse_core.progress import console
from vlparse_core.store.folder import file_hash
from vlparse_core.structure import Box
from vlparse_core.vision.download import FASTER_RCNN
from vlparse_core.vision.extraction import BaseExtractor
from vlparse_core.vision.regions import DEFAULT_EPS, ExtractorRecord, Regions

_CLASS_BIAS, _COCO_CLASSES = "roi_heads.box_predictor.cls_score.bias", 91
_TIMEOUT = 10  # Seconds.


class FasterRcnn(BaseExtractor):
    """The Faster R-CNN extractor.

    `weights` is a state dict of `fasterrcnn_resnet50_fpn` with any classes. Without it, the published weights are
    downloaded.
    """

    def __init__(self, device: torch.device, weights: Path | None = None, exact: bool = False) -> None:
        if weights and not weights.is_file():
            raise SetupError(f"The Faster R-CNN weights {weights} are missing. Put the file there.")
        super().__init__(device, exact=exact)
        self._weights = weights
        self.record = ExtractorRecord("faster-rcnn", FASTER_RCNN, 800, regions=50, nms=0.6, nouns="", dimension=1024)
        if weights:
            digest = file_hash(weights)
            eps = 0.0 if _is_published(weights, digest) else DEFAULT_EPS
            self.record = replace(self.record, model=str(weights.resolve()), sha256=digest, norm_eps=eps)

    @torch.no_grad()
    def regions(self, pixels: Pixels, boxes: Sequence[Box] | None = None, path: str | None = None) -> Regions:
        """The regions, with the box head's features over RoI-Align.

        A confidence is the best class's log probability.
        """
        with precision(self.exact):
            return self._regions(pixels, boxes)

    def _regions(self, pixels: Pixels, boxes: Sequence[Box] | None) -> Regions:
        from torchvision.ops import clip_boxes_to_image, nms, remove_small_boxes

        model, heads = self._model, self._model.roi_heads
        images, _ = model.transform([torch.from_numpy(pixels).to(self.device).permute(2, 0, 1) / 255])
        maps, (height, width) = model.backbone(images.tensors), images.image_sizes[0]
        size = images.tensors.new_tensor(pixels.shape[1::-1])
        scale = (size.new_tensor([width, height]) / size).repeat(2)

        def describe(corners: torch.Tensor) -> tuple[torch.Tensor, ...]:
            features = heads.box_head(heads.box_roi_pool(maps, [corners], images.image_sizes))
            logits, deltas = heads.box_predictor(features)
            confidence, best = logits.log_softmax(-1)[:, 1:].max(-1)
            by_class = heads.box_coder.decode(deltas, [corners]).view(*logits.shape, 4)  # Even with no proposal.
            return features, confidence, by_class[torch.arange(len(best)), best + 1]

        if boxes is None:
            _, confidence, moved = describe(model.rpn(images, maps)[0][0])
            moved = clip_boxes_to_image(moved, (height, width))
            kept = remove_small_boxes(moved, 2)
            corners = moved[kept][nms(moved[kept], confidence[kept], self.record.nms)[: self.record.regions]] / scale
            corners = corners if len(corners) else torch.cat([0 * size, size])[None]
        else:
            corners = size.new_tensor(boxes)
        features, confidence, _ = describe(corners * scale)
        return Regions.without_text(*(part.cpu().numpy() for part in (size, corners, features, confidence)))

    @cached_property
    def _model(self) -> Any:
        """The network, built here since torchvision's own loading would unpickle its download with no restriction."""
        from torchvision.models.detection import FasterRCNN
        from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
        from torchvision.ops import FrozenBatchNorm2d

        state = read_state_dict(weights := self._weights or published_weights())
        norm = partial(FrozenBatchNorm2d, eps=self.record.norm_eps or 0.0)  # The published ones were trained with 0.
        try:
            classes = len(state[_CLASS_BIAS])
            model = FasterRCNN(resnet_fpn_backbone(backbone_name="resnet50", weights=None, norm_layer=norm), classes)
            model.load_state_dict(state)
        except (RuntimeError, KeyError, TypeError, IndexError) as error:
            raise SetupError(f"{weights} is no state dict of torchvision's fasterrcnn_resnet50_fpn.") from error
        return model.to(self.device).eval()


def published_weights() -> Path:
    """The file of torchvision's COCO weights, which is downloaded if need be."""
    try:
        return _downloaded(_published_url())
    except (OSError, HTTPException, RuntimeError) as error:
        raise SetupError(
            "Could not download Faster R-CNN. Check the connection and the free disk space, and run "
            "`vlparse prepare --all`. Or give a file of its weights with --from."
        ) from error


def _published_url() -> str:
    from torchvision.models.detection import FasterRCNN_ResNet50_FPN_Weights

    return FasterRCNN_ResNet50_FPN_Weights.COCO_V1.url


def _is_published(weights: Path, sha256: str) -> bool:
    """Whether the file holds torchvision's COCO weights.

    A copy as safetensors has another hash. It is known by COCO's classes, and a layer's name that torchvision has
    since changed.
    """
    if weights.suffix.lower() != ".safetensors":
        return sha256.startswith(_hash_prefix(_published_url()))
    state = read_state_dict(weights)
    return "rpn.head.conv.weight" in state and _CLASS_BIAS in state and state[_CLASS_BIAS].numel() == _COCO_CLASSES


def read_state_dict(path: Path) -> dict[str, Any]:
    """A state dict, from safetensors or from what `torch.save` wrote."""
    try:
        if path.suffix.lower() == ".safetensors":
            return load_file(path)
        # torchvision's training scripts save it as `model`, beside their flags in a Namespace, which is plain data.
        with safe_globals([] if Namespace in get_safe_globals() else [Namespace]):
            state = torch.load(path, map_location="cpu", weights_only=True)
        return state.get("model", state)
    except pickle.UnpicklingError as error:
        raise SetupError(
            f"{path} is no state dict, or holds more than tensors, which could run code. "
            "Save the model's `state_dict()` alone, best as .safetensors."
        ) from error
    except Exception as error:  # Damage shows as any error of zipfile, struct, torch or safetensors.
        raise SetupError(f"{path} is no state dict, or is damaged. Copy or download it again.") from error


def _hash_prefix(url: str) -> str:
    """The start of a published file's SHA-256, which torchvision puts at the end of its name."""
    return Path(url).stem.rpartition("-")[2]


def _downloaded(url: str) -> Path:
    """The file's place in torchvision's cache, after a download if need be. That must match the hash in its name."""
    path = Path(torch.hub.get_dir()) / "checkpoints" / url.rpartition("/")[2]
    if not path.exists():
        urlopen(url, timeout=_TIMEOUT).close()  # Torch would wait for ever.
        console.print(f"Downloading {url}, once.")
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.hub.download_url_to_file(url, str(path), hash_prefix=_hash_prefix(url))
    return path
