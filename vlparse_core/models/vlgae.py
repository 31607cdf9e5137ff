"""VLGAE, the vision-language graph autoencoder: a grammar and a matcher. The baselines swap or drop one of them.

References:
    Lou, Han, Lin and Zheng (2022), Unsupervised Vision-Language Parsing, section 5.
"""

from collections.abc import Callable, Sequence

from jaxtyping import Float
from torch import Tensor, nn

from vlparse_core.charts.scores import Scores
from vlparse_core.models.batch import UNKNOWN, Captions, Photos
from vlparse_core.models.config import Grammar, Matching, ModelConfig
from vlparse_core.models.grammars.fixed_trees import FixedTrees
from vlparse_core.models.grammars.neural_dmv import AttentionEncoder, NeuralDMV
from vlparse_core.models.grammars.tabular_dmv import TabularDMV
from vlparse_core.models.matchers.baselines import MAF, RandomMatcher
from vlparse_core.models.matchers.matcher import Matcher
from vlparse_core.models.matchers.paper import PaperMatcher
from vlparse_core.models.matchers.phrases import PhraseMatcher
from vlparse_core.models.priors.tree_prior import TreePrior
from vlparse_core.vision.regions import ExtractorRecord

_DECODERS: dict[Grammar, Callable[[ModelConfig, int], nn.Module]] = {
    Grammar.NEURAL: NeuralDMV,
    Grammar.TABLE: TabularDMV,
}
_MATCHERS: dict[Matching, Callable[[ModelConfig, int, int], Matcher]] = {
    Matching.PHRASES: PhraseMatcher,
    Matching.PAPER: PaperMatcher,
    Matching.MAF: MAF,
    Matching.RANDOM: RandomMatcher,
}


class VLGAE(nn.Module):
    """A model that sees no photos has no extractor. `text_size` is the length of its word or phrase vectors."""

    def __init__(
        self, config: ModelConfig, words: Sequence[str], extractor: ExtractorRecord | None, text_size: int
    ) -> None:
        super().__init__()
        self.config, self.extractor, self.text_size = config, extractor, text_size
        self.vocabulary = {word: number for number, word in enumerate(words, UNKNOWN + 1)}
        self.encoder = AttentionEncoder(config, len(words) + 1, text_size) if config.grammar == Grammar.NEURAL else None
        self.decoder = _DECODERS.get(config.grammar, FixedTrees)(config, len(words) + 1)
        self.prior = TreePrior(config)
        self.matcher = _MATCHERS[config.matching](config, extractor.dimension, text_size) if extractor else None

    def scores(
        self,
        captions: Captions,
        vectors: Float[Tensor, "caption word feature"] | None = None,
        photos: Photos | None = None,
        nodes: Float[Tensor, "photo region role hidden"] | None = None,
        with_prior: bool = True,
    ) -> Scores:
        """The log scores of each caption's trees, given its photo's nodes or from the words alone."""
        context = self.encoder(captions, vectors, photos, nodes) if self.encoder else None
        scores = self.decoder(captions, context)
        return self.prior(scores, captions) if self.config.tree_prior and with_prior else scores
