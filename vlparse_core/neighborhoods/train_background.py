"""Fitting the shipped background: `python -m vlparse_core.training.background DATA OUTPUT`. Its card has the recipe.

The grammar comes first, then word meanings, guessed tags and the adaptation, then the roles, and last the thresholds.
"""

import hashlib
import random
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, embedding_bag, normalize

from vlparse_core.evaluation.recognition import best_threshold
from vlparse_core.fitting import fit
from vlparse_core.models.text_vectors import HubEncoder
from vlparse_core.neighborhoods.background import ENCODER, MEANING_DIM, Background, TagGuesser, Thresholds, importance
from vlparse_core.neighborhoods.descriptions import (
    Groundings,
    parse_descriptions,
    plain_words,
    read_groundings,
    words_of,
)
from vlparse_core.neighborhoods.induction import merge_across
from vlparse_core.neighborhoods.recogniser import Recogniser
from vlparse_core.neighborhoods.relations import relations_of
from vlparse_core.neighborhoods.roles import ALL_SOURCES, RoleSources, swappable, train_roles
from vlparse_core.neighborhoods.split_merge import Schedule, split_merge_rounds
from vlparse_core.neighborhoods.sweep import RecognitionTask, draw_task
from vlparse_core.progress import console, track
from vlparse_core.store.grammar import read_grammar, write_grammar
from vlparse_core.structure.grammar import Induction, Neighborhood, Words

TRAIN_VIDEOS, DEV_VIDEOS, TEST_VIDEOS = range(1, 1101), range(1101, 1201), range(1201, 1301)  # MSVD's videos.
_SCHEDULE = Schedule(noise=0.2, after_split=30, after_merge=10, floor=0.01)
_DISFLUENT_SHARE = 0.01  # The share of true descriptions that the test of fluency may reject. Some do deserve it.
_MISCAST_SHARE = 0.005  # Likewise for the test of roles.
_DESCRIPTION_COUNTS = (1, 2, 3, 5, 5, 8, 11, 11, 11, 11, 15, 20)  # Varied, so that one threshold serves them all.
_MAX_QUERIES = 20
_COMMON_WORDS, _SAMPLED_WORDS = 1_000, 500  # These stand for the vocabulary in a training step.


@dataclass(frozen=True)
class BackgroundRecipe:
    """The settings of a background's fit. The defaults are the shipped one's."""

    rounds: int = 5
    n_best: int = 4
    tolerance: float = 0.5  # It bounds merging across categories: at 0 nothing merges, and from about 2 everything.
    uses_meaning: bool = True
    epochs: int = 4
    has_roles: bool = field(default=True, repr=False)  # The repr names unfinished work, of which roles are no part.


def videos(groundings: Groundings, numbers: range) -> Groundings:
    """MSVD's videos of these numbers."""
    return {f"vid{number}": groundings[f"vid{number}"] for number in numbers}


def fit_background(train: Groundings, dev: Groundings, recipe: BackgroundRecipe, unfinished: Path) -> Background:
    """A background that is fitted on `train`, with its thresholds set on `dev`.

    The grammar, and the adaptation after each epoch, are kept in the folder `unfinished`, and resumed from it.
    """
    groundings = [[words for one in sources if (words := plain_words(words_of(one)))] for sources in train.values()]
    descriptions = [words for grounding in groundings for words in grounding]
    induction = Induction(recipe.rounds, k=0, n_best=recipe.n_best)
    if not (grammar_file := unfinished / f"{_digest(descriptions, induction)}.json").exists():
        write_grammar(grammar_file, _shared_grammar(descriptions, induction))
    grammar = merge_across(read_grammar(grammar_file).grammar, recipe.tolerance)
    rounded = grammar.with_counts(grammar.counts.round(3))
    shared = Neighborhood(rounded, (), replace(induction, across=recipe.tolerance > 0))
    lengths = np.bincount(list(map(len, descriptions))).tolist()
    torch.manual_seed(0)  # Not sooner: loading the parser draws numbers, and a resumed fit does not load it.
    background = Background(shared, lengths, recipe.uses_meaning)
    known = background.grammar.word_numbers.keys()
    groundings = [[words for words in grounding if known >= set(words)] for grounding in groundings]
    groundings = [grounding for grounding in groundings if len(grounding) > 1]
    if recipe.uses_meaning:
        train_meanings(background, groundings)
    train_tag_guesser(background)
    train_adaptation(background, groundings, recipe.epochs, unfinished / f"{_digest(recipe)}.safetensors")
    background.thresholds = tuned_thresholds(background.eval(), [draw_task(dev, seed) for seed in range(2)])
    if recipe.has_roles:
        add_roles(background, train, dev)
    return background


def add_roles(background: Background, train: Groundings, dev: Groundings, sources: RoleSources = ALL_SOURCES) -> None:
    """Give a background its test of roles, with a threshold that rejects few of the true queries of `dev`.

    The other tests and their thresholds do not depend on it.
    """
    relations = relations_of(words_of(one) for own in (*train.values(), *dev.values()) for one in own)
    model = train_roles([[relations[words_of(one)] for one in own] for own in train.values()], sources)
    background.roles = model.half().float()  # As it is saved.
    least = []
    for task in track([draw_task(dev, seed) for seed in range(2)], "Tuning the threshold of roles"):
        described = {name: [relations[words_of(one)] for one in own] for name, own in task.training.items()}
        for name, words in task.true:
            least.append(min(model.log_odds(swappable(relations[words]), described[name]), default=np.inf))
    threshold = min(float(np.quantile(least, _MISCAST_SHARE, method="lower")), 0)
    background.thresholds = replace(background.thresholds, roles=round(threshold, 3))


def tuned_thresholds(background: Background, tasks: Sequence[RecognitionTask]) -> Thresholds:
    """The threshold of fluency that rejects few true queries, and then that of relevance with the best F."""
    log_ratios, labels = [], []
    for task in track(tasks, "Tuning thresholds"):
        recognisers = {name: Recogniser(background, list(map(words_of, own))) for name, own in task.training.items()}
        log_ratios += [recognisers[name].log_ratios(words) for name, words in task.queries]
        labels += task.labels
    relevance, fluency, _ = np.array(log_ratios).T
    min_fluency = float(np.quantile(fluency[np.isfinite(fluency) & labels], _DISFLUENT_SHARE))
    min_relevance = best_threshold(labels, np.where(fluency >= min_fluency, relevance, -np.inf))
    return Thresholds(round(min_relevance, 3), round(min_fluency, 3))


def _shared_grammar(descriptions: Sequence[Words], induction: Induction) -> Neighborhood:
    console.print(f"Parsing {len(descriptions):,} descriptions.")
    treebank = parse_descriptions([" ".join(words) for words in descriptions], induction.n_best)
    rounds = islice(split_merge_rounds(treebank, induction.seed, _SCHEDULE), induction.rounds + 1)
    *_, grammar = track(rounds, "Split and merge", induction.rounds + 1)
    return Neighborhood(grammar, (), induction)


def _digest(*things: object) -> str:
    text = repr(things).replace("BackgroundRecipe(", "Recipe(")  # Unfinished work on disk is named by this spelling.
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def main(data: Path, output: Path) -> None:
    """Fit on videos 1 to 1100 of DATA's msvd/, and set the thresholds on 1101 to 1200. Run it again to resume."""
    groundings = read_groundings(data / "msvd", [])
    unfinished = output.resolve().with_name(f"{output.resolve().name}.unfinished")
    train, dev = videos(groundings, TRAIN_VIDEOS), videos(groundings, DEV_VIDEOS)
    fit_background(train, dev, BackgroundRecipe(), unfinished).save(output)
    shutil.rmtree(unfinished)


class _ParsedDescription(NamedTuple):
    """A description under the background grammar: its words' rows, their tags' posteriors, and its rules' counts."""

    rows: Int[Tensor, " word"]
    tags: Float[Tensor, "word tag"]
    rules: Int[Tensor, " used"]
    counts: Float[Tensor, " used"]


# One grounding's descriptions, how many of them are given, and descriptions of other groundings.
_Step = tuple[list[_ParsedDescription], int, list[_ParsedDescription]]


def train_meanings(background: Background, groundings: Sequence[Sequence[Words]], steps: int = 300) -> None:
    """Train the projection, by contrast.

    A description's weighted sum of vectors should be nearer to four others of its grounding than to the rest.
    """
    words, encoder, rng = background.grammar.words[1:], HubEncoder(ENCODER), random.Random(0)
    chunks = track(range(0, len(words), 256), "Encoding words")
    encoded = torch.cat([torch.from_numpy(encoder.embed_phrases(words[start : start + 256])) for start in chunks])
    projection, mean = background.projection, encoded.mean(0)
    with torch.no_grad():
        principal_axes = torch.linalg.svd(encoded - mean, full_matrices=len(words) < MEANING_DIM).Vh
        projection.direct.weight[:] = principal_axes[:MEANING_DIM]
        projection.direct.bias[:] = -projection.direct.weight @ mean
        for parameter in projection.bent[-1].parameters():
            parameter.zero_()
    uses = background.counts.sum(1)
    word_weight = nn.Sequential(nn.Linear(encoded.shape[1], 16), nn.GELU(), nn.Linear(16, 1))
    prior = importance(uses / uses.sum())
    optimiser = torch.optim.AdamW([*projection.parameters(), *word_weight.parameters()])
    projection.train()
    for step in track(range(steps), "Word meanings"):
        drawn = rng.sample(groundings, min(256, len(groundings)))
        sentences = [_rows(background, one) for grounding in drawn for one in rng.choices(grounding, k=6)]
        distinct, places = torch.cat(sentences).unique(return_inverse=True)
        vectors = projection(encoded[distinct]) * word_weight(encoded[distinct]).exp() * prior[distinct, None].sqrt()
        starts = torch.tensor([0, *map(len, sentences[:-1])]).cumsum(0)
        sums = normalize(embedding_bag(places, vectors, starts, mode="sum")).view(len(drawn), 6, -1)
        scores = 12 * sums[:, :2] @ normalize(sums[:, 2:].mean(1)).T
        optimiser.param_groups[0]["lr"] = 2e-3 * (1 - step / steps)
        optimiser.zero_grad()
        cross_entropy(scores.flatten(0, 1), torch.arange(len(drawn)).repeat_interleave(2)).backward()
        optimiser.step()
    background.vectors[:] = projection.eval()(encoded).detach()


def train_tag_guesser(background: Background, steps: int = 80) -> None:
    """Train the guesser on the known words' tags.

    Each word type counts once, so rare words, which new ones resemble, have the most say.
    """
    guess, endings = background.guess, TagGuesser.endings(background.grammar.words[1:])
    wanted = normalize(background.counts, p=1)
    optimiser = torch.optim.Adam(guess.parameters(), 0.05)
    for _ in range(steps):
        optimiser.zero_grad()
        size = guess.meaning.weight.square().sum() + guess.ending.weight.square().sum()
        (cross_entropy(guess(background.vectors, endings), wanted) + 3e-4 * size).backward()
        optimiser.step()


def train_adaptation(background: Background, groundings: Sequence[Sequence[Words]], epochs: int, state: Path) -> None:
    """Tell a grounding's held-out descriptions from those of others, by the ratio that the recogniser takes.

    To be differentiable and quick, the ratio is taken at each sentence's posteriors under the background grammar.
    """
    distinct = list(dict.fromkeys(words for grounding in groundings for words in grounding))
    parses = {words: _parse(background, words) for words in track(distinct, "Parsing with the background")}
    calibration = nn.Linear(1, 1)
    nn.init.constant_(calibration.weight, 1.5)
    nn.init.constant_(calibration.bias, 0.5)

    def batches(rng: random.Random, epoch: int) -> list[_Step]:
        steps = []
        for own in rng.sample(groundings, len(groundings)):
            given = max(min(rng.choice(_DESCRIPTION_COUNTS), 2 * len(own) // 3), 1)
            others = [one for one in rng.choices(groundings, k=min(len(own) - given, _MAX_QUERIES)) if one is not own]
            drawn = [parses[words] for words in rng.sample(own, len(own))]
            steps.append((drawn, given, [parses[rng.choice(other)] for other in others]))
        return steps

    def losses(step: _Step) -> dict[str, Tensor]:
        own, given, false = step
        true = own[given : given + _MAX_QUERIES]
        ratios = _log_ratios(background, own, given, true + false)
        lengths = torch.tensor([len(one.rows) for one in true + false])
        labels = (torch.arange(len(ratios)) < len(true)).float()
        logits = calibration((ratios / lengths.sqrt())[:, None])[:, 0]
        discrimination = binary_cross_entropy_with_logits(logits, labels, 0.5 + labels / 2)
        gain = ratios[: len(true)].sum() / lengths[: len(true)].sum()  # In nats a word.
        return {"total": discrimination - 0.04 * gain, "telling": discrimination, "gain": gain}

    model = nn.ModuleList([background.adaptation, calibration])
    recipe = (groundings, background.uses_meaning, background.neighborhood.induction, model)
    fit(model, batches, losses, epochs=epochs, learning_rate=5e-3, seed=0, state=state, recipe=recipe)


def _log_ratios(
    background: Background, own: list[_ParsedDescription], given: int, queries: list[_ParsedDescription]
) -> Float[Tensor, " query"]:
    """Each query's log probability under the grammar of the first `given` of `own`, less that under the background."""
    adaptation, known = background.adaptation, background.known
    size = len(known.frequencies)
    # The background is made to forget this grounding's words, since it will not have met a user's.
    forgotten = torch.bincount(torch.cat([one.rows for one in own]), minlength=size) * background.singleton_frequency
    entries = known._replace(frequencies=(known.frequencies - forgotten).clamp(min=background.singleton_frequency))
    uses = Counter(row for one in own[:given] for row in set(one.rows.tolist()))
    described, shares = torch.tensor(list(uses)), torch.zeros(size)
    shares[described] = torch.tensor(list(uses.values())) / given

    weights = (torch.rand(size) < _SAMPLED_WORDS / size) * size / _SAMPLED_WORDS
    words = torch.cat([one.rows for one in queries])
    weights[torch.cat([known.frequencies.topk(min(_COMMON_WORDS, size)).indices, described, words])] = 1
    rows = weights.nonzero()[:, 0]
    taken = entries.at(rows)
    log_factors = adaptation.log_factors(taken, shares[rows], entries.at(described), shares[described], given)
    by_tag = (weights[rows] * taken.frequencies)[:, None] * taken.tags
    shrinking = by_tag.sum(0) / (by_tag.T @ log_factors.exp())
    tags = torch.cat([one.tags for one in queries]).float()
    by_word = log_factors[torch.searchsorted(rows, words)] + (tags @ shrinking + 1e-6).log()

    used = torch.zeros(len(background.rules.parents))
    for one in own[:given]:
        used[one.rules] += one.counts
    gains = by_tag.sum() / (by_tag.sum(1) @ log_factors.exp()) / shrinking
    by_rule = adaptation.rule_ratios(background.rules, used, gains)[torch.cat([one.rules for one in queries])].log()
    by_rule = by_rule * torch.cat([one.counts for one in queries])

    word_parts = by_word.split([len(one.rows) for one in queries])
    rule_parts = by_rule.split([len(one.rules) for one in queries])
    return torch.stack([torch.cat(part).sum() for part in zip(word_parts, rule_parts, strict=True)])


def _parse(background: Background, words: Words) -> _ParsedDescription:
    tags, counts = background.expected_counts(words)
    rules = (counts > 0.005).nonzero()[:, 0]
    return _ParsedDescription(_rows(background, words), tags.half(), rules, counts[rules])


def _rows(background: Background, words: Words) -> Int[Tensor, " word"]:
    """The words' rows in the background's tables."""
    return torch.tensor([background.grammar.word_numbers[word] - 1 for word in words])
