"""The grounding without each of its sources of knowledge, for the model's card."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from typing import Any
from unittest.mock import patch

from benchmarks.checks.figures import Figure
from benchmarks.checks.measuring import Checks
from vlparse_core import Parser
from vlparse_core.graphs import things
from vlparse_core.inference import detections, scene_grounding, support
from vlparse_core.vision.regions import Regions

PHOTOS = 200  # Of Flickr.


@contextmanager
def with_settings(parser: Parser, **settings: Any) -> Iterator[None]:
    """Within the block, the parser has other settings of those that act in parsing alone."""
    with patch.dict(vars(parser.config), settings):
        yield


def _with_patches(parser: Parser, changed: Callable[[Regions, Regions], Regions]) -> AbstractContextManager[Any]:
    """The parser with other patches, which are made from a photo's regions and its own patches."""
    regions_of = parser.features.regions

    def regions(*arguments: Any) -> Regions | None:
        own = regions_of(*arguments)
        return replace(own, patches=changed(own, own.patches)) if own and own.patches else own

    return patch.object(parser.features, "regions", regions)


@contextmanager
def _without_words_of_place(_: Parser) -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(patch.object(scene_grounding, "layout_of", lambda *_: None))
        for module in (things, support):
            stack.enter_context(patch.object(module, "extremes_of", lambda _: []))
        yield


WITHOUT: dict[str, Callable[[Parser], AbstractContextManager[Any]]] = {
    "Nothing": lambda _: nullcontext(),
    "All patches but the 50 regions": lambda parser: _with_patches(
        parser, lambda regions, patches: replace(regions, patches=None, thumbnail=patches.thumbnail)
    ),
    "The shades of colours": lambda parser: _with_patches(parser, lambda _, patches: replace(patches, thumbnail=None)),
    "The words of place": _without_words_of_place,
    "The classes of nouns": lambda _: patch.multiple(detections, _PERSON_BIAS=0, _BODY_BIAS=0, _UNCOMMON_BIAS=0),
    "The matcher's training": lambda parser: with_settings(parser, learned_weight=0, pair_weight=0),
    "All of the evidence": lambda parser: with_settings(parser, evidence=False),
}


def ablations(checks: Checks) -> dict[str, dict[str, Figure]]:
    """A row of figures for each source that is left out."""
    rows = {}
    for title, without in WITHOUT.items():
        with without(checks.parser):
            presence = checks.presence(is_kept=False) if checks.parser.config.gives_support else {"": Figure()}
            own = {"attachments": checks.attachments(), "presence": presence, "sides": checks.sides()}
            rows[title] = checks.grounding(PHOTOS) | {name: next(iter(one.values())) for name, one in own.items()}
    return rows
