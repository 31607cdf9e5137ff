"""VLGAE, the vision-language graph autoencoder.

References:
    Lou, Han, Lin and Zheng (2022), Unsupervised Vision-Language Parsing, section 5.
"""

from collections.abc import Sequence

from jaxtyping import Float
from torch import Tensor, nn

from vlparse_core.charts import DMVDistribution
from vlparse_core.models.batch import UNKNOWN, Captions, Photos
from vlparse_core.models.config import ModelConfig
from vlparse_core.models.decoder import NeuralDMV
from vlparse_core.models.encoder import AttentionEncoder
from vlparse_core.models.matching import Matcher
from vlparse_core.models.tree_prior import TreePrior
from vlparse_core.vision.regions import ExtractorRecord


class VLGAE(nn.Module):
    def __init__(self, config: ModelConfig, words: Sequence[str], extractor: ExtractorRecord) -> None:
        super().__init__()
        self.config = config
        self.extractor = extractor
        self.vocabulary = {word: number for number, word in enumerate(words, UNKNOWN + 1)}
        self.encoder = AttentionEncoder(config, len(words) + 1)
        self.decoder = NeuralDMV(config)
        self.prior = TreePrior(config)
        self.matcher = Matcher(config, extractor.dimension)

    def trees(
        self,
        captions: Captions,
        photos: Photos | None = None,
        nodes: Float[Tensor, "photo region role hidden"] | None = None,
    ) -> DMVDistribution:
        """The distribution over each caption's trees, given its photo's nodes or from the words alone."""
        if photos is None or nodes is None:
            context = self.encoder(captions, None, None)
        else:
            context = self.encoder(captions, nodes.flatten(1, 2), photos.mask.repeat_interleave(nodes.shape[2], 1))
        scores = self.prior(self.decoder(captions.symbols, context), captions.symbols)
        return DMVDistribution(scores.root, scores.attach, scores.decision, captions.mask.sum(1))
