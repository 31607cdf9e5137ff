"""The patterns of captions, and the corpus as a dataset folder that holds its own photos.

Each pattern writes one true sentence about a picture, and returns its root.
"""

import random
from collections.abc import Callable, Sequence
from itertools import combinations, permutations
from pathlib import Path, PureWindowsPath

from vlparse_core.datasets.shapes.ambiguous import LAYOUTS, ambiguous_captions, arrange_twins
from vlparse_core.datasets.shapes.draft import CaptionDraft
from vlparse_core.datasets.shapes.picture import Fact, Shape, arrange, draw, facts, singles_out
from vlparse_core.errors import VlparseError
from vlparse_core.progress import track
from vlparse_core.store.dataset import DATASET, Contents, Dataset, writing_dataset
from vlparse_core.structure import JointParse, Pair, Scene, SceneObject, SceneRelationship

CAPTIONS_A_PHOTO = 5


def write_captions(shapes: Sequence[Shape], rng: random.Random, name: str, image: str) -> list[JointParse]:
    """Five captions, each of another pattern, with their gold."""
    captions = []
    for number, pattern in enumerate(rng.sample(_PATTERNS, CAPTIONS_A_PHOTO)):
        draft = CaptionDraft(shapes, rng)
        captions.append(draft.finished(pattern(draft), f"{name}#{number}", image))
    return captions


def _simple(draft: CaptionDraft) -> int:
    """A red circle is overlapped by a star."""
    return _sentence(draft, _fact(draft))[0]


def _fragment(draft: CaptionDraft) -> int:
    """A red circle sitting above a star."""
    return draft.modified(_fact(draft))


def _existential(draft: CaptionDraft) -> int:
    """There is a red circle in front of a star."""
    there, verb = draft.word("there", "EX"), draft.copula()
    return draft.attach(verb, expl=there, attr=draft.modified(_fact(draft)))


def _counting(draft: CaptionDraft) -> int:
    """There are two circles and a small star."""
    twins = next(pair for pair in combinations(draft.shapes, 2) if pair[0].kind == pair[1].kind)
    other = draft.rng.choice([shape for shape in draft.shapes if shape not in twins])
    there, verb = draft.word("there", "EX"), draft.word("are", "VBP", "be")
    both = draft.attach(draft.two(twins), cc=draft.word("and", "CC"), conj=draft.noun(other))
    return draft.attach(verb, expl=there, attr=both)


def _restrictive(draft: CaptionDraft) -> int:
    """The circle that lies below a star is small and red."""
    fact = _fact(draft, lambda fact: singles_out(fact, draft.shapes))
    noun = draft.noun(fact.subject, bare=True)
    draft.attach(noun, relcl=draft.clause(fact, noun, draft.word("that", "WDT"))[0])
    verb = draft.copula()
    if draft.rng.random() < 0.5:
        size = draft.attribute(draft.word(fact.subject.size, "JJ"), noun)
        conjunction, colour = draft.word("and", "CC"), draft.attribute(draft.word(fact.subject.colour, "JJ"), noun)
        return draft.attach(verb, nsubj=noun, acomp=draft.attach(size, cc=conjunction, conj=colour))
    return draft.attach(verb, nsubj=noun, acomp=draft.attribute(draft.word(fact.subject.colour, "JJ"), noun))


def _chain(draft: CaptionDraft) -> int:
    """A red circle is above a square, which contains a star."""
    first, second = _two_facts(draft, lambda first, second: second.subject == first.object)
    verb, _, noun = _sentence(draft, first)
    comma, which = draft.word(",", ","), draft.word("which", "WDT")
    draft.attach(noun, punct=comma, relcl=draft.clause(second, noun, which)[0])
    return verb


def _far_subject(draft: CaptionDraft) -> int:
    """A red circle to the left of a square overlaps a star."""
    first, second = _two_facts(draft, lambda first, second: second.subject == first.subject)
    noun = draft.modified(first)
    return draft.clause(second, noun, noun)[0]


def _two_verbs(draft: CaptionDraft) -> int:
    """A red circle lies beside a square and is surrounded by a blue circle."""
    first, second = _two_facts(draft, lambda first, second: second.subject == first.subject)
    verb, noun, _ = _sentence(draft, first)
    return draft.attach(verb, cc=draft.word("and", "CC"), conj=draft.clause(second, noun, None)[0])


def _two_sentences(draft: CaptionDraft) -> int:
    """A red circle is behind a star, and a square sits under the red circle."""
    first, second = _two_facts(draft, lambda first, second: second.subject not in (first.subject, first.object))
    verb = _sentence(draft, first)[0]
    comma, conjunction = draft.word(",", ","), draft.word("and", "CC")
    return draft.attach(verb, punct=comma, cc=conjunction, conj=_sentence(draft, second)[0])


_PATTERNS = (
    _simple, _fragment, _existential, _counting, _restrictive, _chain, _far_subject, _two_verbs, _two_sentences
)  # fmt: skip


def _sentence(draft: CaptionDraft, fact: Fact) -> tuple[int, int, int]:
    """Write a fact as a sentence, and return the tokens of its verb, its subject and its object."""
    noun = draft.noun(fact.subject)
    verb, target = draft.clause(fact, noun, noun)
    return verb, noun, target


def _fact(draft: CaptionDraft, fits: Callable[[Fact], bool] = lambda _: True) -> Fact:
    """A random fact that fits.

    Its position is drawn first, so that the rarer ones are spoken of as often as the rest.
    """
    fitting = list(filter(fits, facts(draft.shapes)))
    position = draft.rng.choice(sorted({fact.position for fact in fitting}))
    return draft.rng.choice([fact for fact in fitting if fact.position == position])


def _two_facts(draft: CaptionDraft, fit: Callable[[Fact, Fact], bool]) -> tuple[Fact, Fact]:
    """Two facts that are not about the same two shapes."""
    pairs = permutations(facts(draft.shapes), 2)
    return draft.rng.choice([(a, b) for a, b in pairs if {a.subject, a.object} != {b.subject, b.object} and fit(a, b)])


NOTE = "Synthetic: drawn shapes with generated captions and exact gold. Its figures say nothing of real photos."
PHOTOS = "synthetic-photos"
_SPLITS = ("train", "train", "train", "dev", "test")  # Photos are dealt to these in turn.
FEWEST_PHOTOS, MOST_PHOTOS = len(_SPLITS), 10_000


def write_corpus(folder: Path, photos: int, seed: int, ambiguous: bool = False) -> Contents:
    """Draw and write the corpus, and return its contents.

    A photo depends on the seed and its number alone, so a larger corpus begins with the smaller one. The photos of
    the `ambiguous` corpus come as twins, whose captions have the same words and different trees.
    """
    if ambiguous and (photos % 2 or not 2 * FEWEST_PHOTOS <= photos <= MOST_PHOTOS):
        raise VlparseError(
            f"--photos is {photos:,}, and ambiguous pictures come in twos. "
            f"Give an even number from {2 * FEWEST_PHOTOS} to {MOST_PHOTOS:,}."
        )
    if not FEWEST_PHOTOS <= photos <= MOST_PHOTOS:
        raise VlparseError(f"--photos is {photos:,}. Give a number from {FEWEST_PHOTOS} to {MOST_PHOTOS:,}.")
    DATASET.check_writable(folder)
    drawn = drawn_photos(folder)
    gold: dict[str, list[JointParse]] = {split: [] for split in _SPLITS}
    scenes: dict[str, list[Scene]] = {split: [] for split in _SPLITS}
    pictures = {}
    for number in track(range(photos), "Writing captions"):
        name = f"{'ambiguous' if ambiguous else 'shapes'}-{number:04}"
        image = str(folder.resolve() / PHOTOS / f"{name}.png")
        split, shapes, captions = (_twin_photo if ambiguous else _plain_photo)(seed, number, name, image)
        pictures[f"{name}.png"] = shapes
        gold[split] += captions
        scenes[split].append(_scene(shapes, image))
    pairs = {split: [Pair(one.id, tokens=one.tokens, image=one.image) for one in gold[split]] for split in gold}
    contents = Contents(pairs, gold, scenes=scenes, note=NOTE)

    with writing_dataset(folder, contents, drawn) as draft:  # The dataset and its photos are replaced in one step.
        (draft / PHOTOS).mkdir()
        for name, shapes in track(pictures.items(), "Drawing"):
            draw(shapes).save(draft / PHOTOS / name, optimize=True)
    return contents


def _plain_photo(seed: int, number: int, name: str, image: str) -> tuple[str, Sequence[Shape], list[JointParse]]:
    """A photo's split, shapes and captions."""
    rng = random.Random(f"{seed} {number}")
    shapes = arrange(rng)
    return _SPLITS[number % len(_SPLITS)], shapes, write_captions(shapes, rng, name, image)


def _twin_photo(seed: int, number: int, name: str, image: str) -> tuple[str, Sequence[Shape], list[JointParse]]:
    """An ambiguous photo's split, shapes and captions. Twins share a split, which takes the layouts in turn."""
    pair, twin = divmod(number, 2)
    turn, place = divmod(pair, len(_SPLITS))
    rng = random.Random(f"{seed} twins {pair}")
    picture = rng.sample(arrange_twins(LAYOUTS[turn % len(LAYOUTS)], rng), 2)[twin]
    return _SPLITS[place], picture.shapes, ambiguous_captions(picture, rng, name, image)


def drawn_photos(folder: Path) -> set[str]:
    """The photos of an earlier corpus in the folder, by their names in it. Any other dataset there is refused."""
    if not DATASET.holds(folder):
        return set()
    if (earlier := Dataset.open(folder)).note != NOTE:
        raise VlparseError(f"{folder} is a dataset of other photos, and would be lost. Choose another place.")
    return {f"{PHOTOS}/{PureWindowsPath(image).name}" for image in earlier.stored_photos()}


def _scene(shapes: Sequence[Shape], image: str) -> Scene:
    """The picture's scene graph. A shape's id is its colour, which no other in the picture has."""
    objects = (SceneObject(shape.colour, shape.kind, shape.box, (shape.size, shape.colour)) for shape in shapes)
    relationships = (SceneRelationship(one.colour, where.value, other.colour) for one, where, other in facts(shapes))
    return Scene(image, tuple(objects), tuple(relationships))
