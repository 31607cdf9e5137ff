"""The names that a plug-in's grammar, matcher, extractor or model imports. docs/architecture.md has an example.

Importing this module imports torch. Dataset layouts, parse formats and metrics need none of it.
"""

from vlparse_core.charts.distribution import TreeDistribution
from vlparse_core.charts.dmv import arc_factored
from vlparse_core.models.grammars.grammar import DependencyGrammar
from vlparse_core.models.matchers.matcher import Matcher, Matches
from vlparse_core.models.symbols import SYMBOLS
from vlparse_core.training.recipe import Recipe
from vlparse_core.vision.extraction import BaseExtractor

__all__ = [
    "SYMBOLS",
    "BaseExtractor",
    "DependencyGrammar",
    "Matcher",
    "Matches",
    "Recipe",
    "TreeDistribution",
    "arc_factored",
]
