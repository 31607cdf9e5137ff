"""The words for scores against the reference trees, which are a model's. Those are agreement, and never accuracy."""

import re

REFERENCE = "supervised"  # The checkpoint whose trees they are.
AGREEMENT_NOTE = (
    f"This is agreement with the reference trees, which the checkpoint “{REFERENCE}” made from the words alone. "
    "They follow ClearNLP's conventions. Where the run differs from them, either may be mistaken."
)
# Of two phrases that start at one place, the longer counts.
_PHRASES = {
    # Metrics and tables
    "DDA": "Directed agreement",
    "lowest DDA": "lowest agreement",
    "sentence's DDA": "sentence's agreement",
    "UDA": "Undirected agreement",
    "Prepositional attachment": "Agreement on prepositions",
    "Prepositions of": "Agreement on prepositions of",
    "After an object, of": "Agreement after an object, on prepositions of",
    "Noun PPs": "Agreement on noun PPs",
    "Verb PPs": "Agreement on verb PPs",
    "Scores": "Agreement",
    "Right": "Agreement",
    "are right": "agree",
    "heads right": "heads agree",
    "Recall of gold arcs": "Agreement on the reference's arcs",
    "for want of gold": "for want of a reference tree",
    "count as wrong": "count as differing",
    # Plots
    "Recall by arc length": "Agreement by the reference arc's length",
    "Precision by arc length": "Agreement by the predicted arc's length",
    "Recall and precision": "Agreement",
    "Recall": "Agreement",
    "Precision": "Agreement",
    "recall": "(reference)",
    "precision": "(predicted)",
    "Attachment of prepositions": "Agreement on prepositions",
    "Prepositions straight": "Agreement on prepositions straight",
    "Calibration of the": "Agreement against the",
    "Expected calibration error": "Mean gap from posterior to agreement",
    "the wrong": "another",
    # Filters
    "Kind of error": "Kind of difference",
    "error:": "difference:",
    "dda:": "agreement:",
    # Anywhere
    "Accuracy": "Agreement",
    "accuracy": "agreement",
    "Gold": "Reference",
    "gold": "reference",
    "Wrong": "Differing",
    "wrong": "differing",
    "is wrong": "differs",
    "Error": "Difference",
    "error": "difference",
}
_ANY_PHRASE = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(_PHRASES, key=len, reverse=True)))})")


def worded(text: str, is_agreement: bool) -> str:
    """One of our own labels, which are written for gold, as it reads for the reference trees if `is_agreement`.

    A user's text, such as a caption or a run's name, must not pass through here.
    """
    return _ANY_PHRASE.sub(lambda found: _PHRASES[found[0]], text) if is_agreement else text
