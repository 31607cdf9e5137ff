"""spaCy's parser as a model. It gives a labelled tree and no boxes, so `default` grounds it.

python -m spacy download en_core_web_sm
vlparse parse sample:cat "A cat with green eyes." --checkpoint examples/spacy_parser.py:SpacyParser
"""

import spacy
from PIL.Image import Image
from spacy.tokens import Doc


class SpacyParser:
    def __init__(self) -> None:
        self.pipeline = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])

    def parse(self, tokens: list[str], photo: Image | None) -> dict[str, list]:
        one_sentence = [True] + [False] * (len(tokens) - 1)
        words = self.pipeline(Doc(self.pipeline.vocab, tokens, sent_starts=one_sentence))
        return {
            "heads": [0 if word.head == word else word.head.i + 1 for word in words],
            "relations": [word.dep_ for word in words],
            "tags": [word.tag_ for word in words],
        }
