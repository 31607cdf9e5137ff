"""The checks again, with the numbers that were chosen on them chosen on other photos than those that are scored."""

from collections.abc import Sequence
from itertools import product
from unittest.mock import patch

import numpy as np
from jaxtyping import Bool
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from benchmarks.checks import verdicts
from benchmarks.checks.ablations import with_settings
from benchmarks.checks.figures import Figure, share_right
from benchmarks.checks.measuring import Checks, pairs_of
from vlparse_core.graphs.things import things_of
from vlparse_core.inference import attachments, scene_grounding
from vlparse_core.inference.checks import checked_pair
from vlparse_core.inference.detections import Detections
from vlparse_core.inference.pair_score import Weights, with_score
from vlparse_core.structure import Box, JointParse, Pair

FOLDS = 5


def validation(checks: Checks) -> dict[str, Figure]:
    """Each check's accuracy under cross-validation by photo."""
    if not checks.parser.config.gives_support:
        return {"Not measured without support": Figure()}
    return {
        "Attachments, choosing the evidence's weight and the trust in a faint thing": _attachments(checks),
        "Presence, fitting the weights of the three cues and the bias": _presence(checks),
        "Contrasts, choosing the nodes' three weights": _contrasts(checks),
        "Sides, choosing the odds of a further thing and of a lone one": _sides(checks),
    }


def held_out(photos: Sequence[str], is_right: Bool[np.ndarray, "setting item"]) -> Figure:
    """The share of items that are right, each under the setting that is best on the photos of the other folds."""
    kept = np.zeros(len(photos), bool)
    for others, own in _folds(photos).split(photos, groups=photos):
        kept[own] = is_right[is_right[:, others].sum(1).argmax(), own]
    return share_right(photos, kept.tolist())


def _folds(photos: Sequence[str]) -> GroupKFold:
    return GroupKFold(min(FOLDS, len(set(photos))))


def _attachments(checks: Checks) -> Figure:
    lines, rows = checks.lines("attachments"), []
    for weight, found in product((1.0, 2.0, 3.0, 5.0), (0.4, 1.0)):
        with with_settings(checks.parser, evidence_weight=weight), patch.object(attachments, "_FOUND", found):
            parsed = zip(checks.parses(pairs_of(lines)), lines, strict=True)
        rows.append([verdicts.has_right_owner(p, one["thing"], one["belongs_to"], one["not_to"]) for p, one in parsed])
    return held_out([one["image"] for one in lines], np.array(rows))


def _sides(checks: Checks) -> Figure:
    lines, rows = checks.lines("sides"), []
    for best, alone in product((1.0, 2.0, 2.7, 4.0), (0.04, 0.15, 0.4)):
        with patch.multiple(scene_grounding, _BEST_RIVAL=best, _ALONE=alone):
            parsed = zip(checks.parses(pairs_of(lines)), lines, strict=True)
        rows.append([verdicts.has_right_box(parse, one["thing"], Box(*one["box"])) for parse, one in parsed])
    return held_out([one["image"] for one in lines], np.array(rows))


def _contrasts(checks: Checks) -> Figure:
    lines = checks.lines("contrasts")
    both = [[Pair(text=one[side], image=one["image"]) for side in ("true", "false")] for one in lines]
    pairs = list(dict.fromkeys(pair for own in both for pair in own))
    parses, cosines = dict(zip(pairs, checks.parses(pairs), strict=True)), checks.cosines(pairs)
    rows = []
    for weights in product((0.0, 0.1, 0.25), (0.0, 0.25, 0.5), (0.0, 0.15, 0.3, 0.6)):
        scored = {
            pair: with_score(parse, cosines[pair], Weights(*weights)) if isinstance(parse, JointParse) else parse
            for pair, parse in parses.items()
        }
        rows.append([verdicts.scores_higher(scored[true], scored[false]) for true, false in both])
    return held_out([one["image"] for one in lines], np.array(rows))


def _presence(checks: Checks) -> Figure:
    """A logistic regression on the cues of the box that the shipped weights like best."""
    lines, features, cues = checks.lines("presence"), checks.parser.features, []
    for line, parse in zip(lines, checks.parses(pairs_of(lines)), strict=True):
        regions, (_, (caption,)) = (
            features.regions(line["image"]),
            checked_pair(checks.parser.analyser, None, line["text"]),
        )
        assert regions and isinstance(parse, JointParse)
        *_, thing = things_of(parse.scene_graph, caption).values()
        seen = Detections(regions, lambda text: features.phrase_vectors([text])[text]).everywhere
        cues.append(seen.cues(thing)[:, seen.chances(thing).argmax()])
    photos, truth = [one["image"] for one in lines], np.array([one["present"] for one in lines])
    model = LogisticRegression(C=100, max_iter=1000)
    found = cross_val_predict(model, np.array(cues), truth, groups=photos, cv=_folds(photos))
    return share_right(photos, (found == truth).tolist())
