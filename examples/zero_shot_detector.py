"""A zero-shot detector from Hugging Face as a model. It gives a box for each word that it finds, and no tree.

vlparse parse sample:coffee "A spoon beside a cup." --checkpoint examples/zero_shot_detector.py:Detector
"""

import torch
from PIL.Image import Image
from transformers import AutoModelForZeroShotObjectDetection, AutoProcessor

MODEL = "google/owlvit-base-patch32"
LEAST_SCORE = 0.05
FUNCTION_WORDS = {"a", "an", "the", "and", "is", "are", "of", "on", "in", "at", "to", "by", "with", "beside", "near"}


class Detector:
    def __init__(self) -> None:
        self.processor = AutoProcessor.from_pretrained(MODEL)
        self.model = AutoModelForZeroShotObjectDetection.from_pretrained(MODEL).eval()

    @torch.no_grad()
    def parse(self, tokens: list[str], photo: Image | None) -> dict[str, list]:
        words = {n: word for n, word in enumerate(tokens, 1) if word.isalpha() and word.lower() not in FUNCTION_WORDS}
        if photo is None or not words:
            return {"spans": []}
        queries = [f"a photo of a {word}" for word in words.values()]
        found = self.model(**self.processor(text=[queries], images=photo, truncation=True, return_tensors="pt"))
        scores, best = found.logits[0].sigmoid().max(0)
        centres, sizes = found.pred_boxes[0, best].split(2, -1)
        boxes = torch.cat([centres - sizes / 2, centres + sizes / 2], -1).clamp(0, 1) * torch.tensor(photo.size * 2)
        each = zip(words, boxes, scores, strict=True)
        spans = [{"token_range": [n, n], "box": box, "score": score} for n, box, score in each if score > LEAST_SCORE]
        return {"spans": spans}
