"""Training of the shipped tagger: `python -m vlparse_core.training.tagger DATA OUTPUT`. Its card has the recipe."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from vlparse_core.fitting import Batch, fit, state_path
from vlparse_core.formats.brackets import read_tagged
from vlparse_core.formats.flickr import read_token_file
from vlparse_core.prefetch import chunked
from vlparse_core.structure.sentence import PENN_TAGS
from vlparse_core.syntax.tagger import UNKNOWN, Tagger, normalise
from vlparse_core.syntax.tokeniser import tokenise

TaggedTokens = Sequence[tuple[str, str | None]]
NO_TAG = -100  # What cross_entropy ignores.
_VOCABULARY = 11_000
_GUESSED_WORDS = 1_500
_CAPTION_WEIGHT = 3
_CASES: list[Callable[[str], str]] = [str, str.lower, str.upper, str.capitalize]


def train_tagger(
    prose: Sequence[TaggedTokens],
    captions: Sequence[TaggedTokens],
    untagged: Sequence[Sequence[str]],
    output: Path,
    epochs: int,
) -> Tagger:
    """Learn tags from `prose` and `captions`. Guessing each word's neighbours teaches the words of `untagged` too."""
    torch.manual_seed(0)
    plain: list[TaggedTokens] = [[(token, None) for token in tokens] for tokens in untagged]
    sentences = [*prose, *list(captions) * _CAPTION_WEIGHT, *plain]
    counts = Counter(normalise(token) for sentence in sentences for token, _ in sentence)
    tags = sorted({tag for sentence in sentences for _, tag in sentence if tag in PENN_TAGS and tag})
    tagger = Tagger([word for word, _ in counts.most_common(_VOCABULARY)], tags)
    numbers: dict[str | None, int] = {tag: index for index, tag in enumerate(tags)}
    guess_next, guess_previous = (nn.Sequential(nn.Linear(160, 48), nn.Linear(48, _GUESSED_WORDS + 1)) for _ in "lr")

    def batches(rng: random.Random, epoch: int) -> list[list[TaggedTokens]]:
        varied = [vary_typing(sentence, rng) for sentence in rng.sample(sentences, len(sentences))]
        return batches_of_one_length(varied, len, rng)

    def losses(batch: list[TaggedTokens]) -> dict[str, Tensor]:
        ids = torch.stack([tagger.encode([token for token, _ in sentence]) for sentence in batch])
        gold = torch.tensor([numbers.get(tag, NO_TAG) for sentence in batch for _, tag in sentence])
        words = ids[..., 0].clamp(max=_GUESSED_WORDS)
        ids[..., 0].masked_fill_(torch.rand(words.shape) < 0.03 + 0.15 * (words == _GUESSED_WORDS), UNKNOWN)
        _, from_left, from_right = states = tagger.states(ids)
        tagging = cross_entropy(tagger(states).flatten(0, 1), gold, reduction="sum") / 600
        guesses = torch.cat([guess_next(from_left[:, :-1]), guess_previous(from_right[:, 1:])])
        neighbours = torch.cat([words[:, 1:], words[:, :-1]])
        guessing = cross_entropy(guesses.flatten(0, 1), neighbours.flatten(), reduction="sum") / 1200
        return {"total": tagging + 0.3 * guessing, "tags": tagging}

    model = nn.ModuleList([tagger, guess_next, guess_previous])
    fit(model, batches, losses, epochs=epochs, learning_rate=4e-3, seed=0, state=state_path(output), recipe=sentences)
    tagger.save(output)
    state_path(output).unlink()
    return tagger


def batches_of_one_length(
    items: Sequence[Batch], length_of: Callable[[Batch], int], rng: random.Random
) -> list[list[Batch]]:
    """The items in batches of one length and about 600 tokens, in a random order."""
    by_length = defaultdict(list)
    for item in items:
        by_length[length_of(item)].append(item)
    steps = [step for length, group in by_length.items() for step in chunked(group, 1 + 600 // length)]
    return rng.sample(steps, len(steps))


def vary_typing(sentence: TaggedTokens, rng: random.Random) -> TaggedTokens:
    """The sentence as people may type it: now and then in another letter case, or without its full stop."""
    (recase,) = rng.choices(_CASES, weights=[82, 12, 3, 3])
    if len(sentence) > 1 and sentence[-1][0] == "." and rng.random() < 0.15:
        sentence = sentence[:-1]
    return [(recase(token), tag) for token, tag in sentence]


def main(data: Path, output: Path, epochs: int = 8, flickr_text: bool = True) -> None:
    """Train on DATA's masc/ and coco_trees/train.trees, with the text of flickr/train.token.txt."""
    prose = [sentence for path in sorted((data / "masc").glob("*.mrg")) for sentence in read_tagged(path)]
    captions = read_tagged(data / "coco_trees" / "train.trees")
    untagged = [tokenise(text) for _, _, text in read_token_file(data / "flickr" / "train.token.txt")]
    train_tagger(prose, captions, untagged if flickr_text else [], output, epochs)
