"""VLGAE, the vision-language graph autoencoder: a grammar and a matcher. The baselines swap or drop one of them.

References:
    Lou, Han, Lin and Zheng (2022), Unsupervised Vision-Language Parsing, section 5.
"""

from collections.abc import Sequence

from jaxtyping import Float
from torch import Tensor, nn

from vlparse_core.charts.distribution import TreeDistribution
from vlparse_core.errors import SetupError
from vlparse_core.models.batch import UNKNOWN, Captions, Photos
from vlparse_core.models.config import GRAMMARS, MATCHERS, ModelConfig
from vlparse_core.models.grammars.dmv import AttentionEncoder
from vlparse_core.models.grammars.induced import InducedDMV
from vlparse_core.models.priors.tree_prior import TreePrior
from vlparse_core.syntax.analyser import Analyser
from vlparse_core.syntax.word_classes import WordClasses
from vlparse_core.vision.regions import ExtractorRecord


def analyser_for(config: ModelConfig, classes: WordClasses | None = None) -> Analyser:
    """What types the captions of a model with these settings and any induced classes."""
    return Analyser(config.language, config.tagger if config.reads_tags else None, classes)


class VLGAE(nn.Module):
    """The joint model. As in the paper, and in every checkpoint's weights, its grammar is called the `decoder`.

    A model that sees no photos has no extractor. `text_size` is the length of its word or phrase vectors. The
    grammar `induced` needs its word `classes`.
    """

    def __init__(
        self,
        config: ModelConfig,
        words: Sequence[str],
        extractor: ExtractorRecord | None,
        text_size: int,
        classes: WordClasses | None = None,
    ) -> None:
        super().__init__()
        self.config, self.extractor, self.text_size = config, extractor, text_size
        self.vocabulary = {word: number for number, word in enumerate(words, UNKNOWN + 1)}
        grammar, matcher = GRAMMARS[config.grammar], MATCHERS[config.matching]
        self.encoder = AttentionEncoder(config, len(words) + 1, text_size) if grammar.reads_context else None
        self.decoder = InducedDMV(config, len(words) + 1, classes) if classes else grammar(config, len(words) + 1)
        self.analyser = analyser_for(config, classes)
        self.prior = TreePrior(config)
        self.matcher = matcher(config, extractor.dimension, text_size) if matcher and extractor else None

    def trees(
        self,
        captions: Captions,
        vectors: Float[Tensor, "caption word feature"] | None = None,
        photos: Photos | None = None,
        nodes: Float[Tensor, "photo region role hidden"] | None = None,
        with_prior: bool = True,
    ) -> TreeDistribution:
        """Each caption's distribution over its trees, given its photo's nodes or from the words alone."""
        context = self.encoder(captions, vectors, photos, nodes) if self.encoder else None
        grammar = self.decoder if with_prior else self.decoder.unweighted
        if not isinstance(trees := grammar(captions, context), TreeDistribution):
            raise SetupError(f"The grammar {self.config.grammar!r} must return a distribution, as `arc_factored` does.")
        return self.prior(trees, captions) if self.config.tree_prior and with_prior else trees
