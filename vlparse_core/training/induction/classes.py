"""From a corpus to its word classes, with their roles."""

from collections.abc import Sequence
from dataclasses import replace

from vlparse_core.errors import VlparseError
from vlparse_core.models.config import Cue, ModelConfig
from vlparse_core.progress import console
from vlparse_core.syntax.word_classes import Role, WordClasses, words_of
from vlparse_core.training.corpus import Group
from vlparse_core.training.induction import content
from vlparse_core.training.induction.clustering import word_classes
from vlparse_core.training.induction.roles import roles
from vlparse_core.vision.cache import FeatureCache

_STARTS = 3
_LEAST_CLASSES = 3
_FEW_CAPTIONS = 500
_MOST_PHOTOS, _MOST_CAPTIONS = 10_000, 50_000  # For the roles. The classes come from all captions.


def induce_classes(groups: Sequence[Group], cache: FeatureCache | None, config: ModelConfig, seed: int) -> WordClasses:
    """The classes of all the groups' words. Where photos are the cue, those groups that have one give the roles."""
    captions = [words for group in groups for _, caption in group if (words := words_of(caption.tokens))]
    if len({word for caption in captions for word in caption}) < _LEAST_CLASSES:
        raise VlparseError(f"Word classes need at least {_LEAST_CLASSES} different words. Give more captions.")
    classes = word_classes(captions, config.classes, _STARTS, seed)
    if config.cue == Cue.PHOTOS and cache:
        seen = [(key, group) for group in groups if (key := group[0].photo)][:_MOST_PHOTOS]
        by_photo = [[word for _, caption in group for word in words_of(caption.tokens)] for _, group in seen]
        scores = content.likeness(by_photo, content.photo_vectors(cache.regions(key) for key, _ in seen))
    else:
        scores = content.rarity(captions)
    classes = replace(classes, roles=roles(classes, captions[:_MOST_CAPTIONS], scores))
    _show(classes)
    if len(captions) < _FEW_CAPTIONS:
        warning = f"Warning: word classes need about {_FEW_CAPTIONS} captions, and there are {len(captions)}."
        console.print(f"{warning} Expect poor parses.", style="yellow")
    return classes


def _show(classes: WordClasses) -> None:
    """Print the commonest word of each class by role, from which a user sees at once if induction went wrong."""
    for role in Role:
        words = [
            members[0] for members, own in zip(classes.members, classes.roles, strict=True) if members and own == role
        ]
        console.print(f"  {role.name.capitalize()} classes: {', '.join(words) or 'none'}")
