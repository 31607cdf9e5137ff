"""Write the detector's vectors of the nouns that rank its regions: `python -m scripts.noun_vectors`."""

import numpy as np
import torch

from vlparse_core.vision.owlvit import NOUN_VECTORS, NOUNS, OwlVit

if __name__ == "__main__":
    np.save(NOUN_VECTORS, OwlVit(torch.device("cpu"), exact=True).embed_phrases([f"a {noun}" for noun in NOUNS]))
