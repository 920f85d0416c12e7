"""Frozen vectors for entities, from the encoder of a pretrained model."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..decoding.encoding import Encoding
from ..nn.pieces import MAX_LABEL_PIECES, words_of
from ..nn.text_network import TextNetwork

_NAMES_PER_CALL = 1024
_SECOND_STEP_WEIGHT = 2.0


def embed(names: Sequence[str], network: TextNetwork, contextual: bool) -> Tensor:
    """The mean of each name's word-piece embeddings, or of its states if `contextual`."""
    splitter, means = network.splitter, []
    encode = Encoding(network, quantize=contextual, device=None)
    for start in range(0, len(names), _NAMES_PER_CALL):
        part = names[start : start + _NAMES_PER_CALL]
        splits = (splitter.split(words_of(name)) for name in part)
        sequences = [splitter.frame(split)[:MAX_LABEL_PIECES] for split in splits]
        ids, bounds = np.concatenate(sequences), np.cumsum([0, *map(len, sequences)])
        vectors = torch.as_tensor(encode(ids, bounds) if contextual else encode.embeddings[ids])
        offsets = torch.from_numpy(bounds[:-1])
        means.append(F.embedding_bag(torch.arange(len(ids)), vectors, offsets, mode="mean"))
    return torch.cat(means)


def whitening(vectors: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """A centre and a projection under which every direction counts alike in a squared error."""
    centre = vectors.mean(0)
    variances, directions = torch.linalg.eigh((vectors - centre).T.cov(correction=0))
    # Few entities leave directions with no variance, which must not be blown up.
    floor = 0.01 * variances.mean() + 1e-12
    projection = (directions / variances.clamp(min=floor).sqrt())[:, -width:]
    return centre, F.pad(projection, (0, width - projection.shape[1]))


def partner_vectors(vectors: Tensor, pairs: Tensor) -> Tensor:
    """For each entity, the direction of its partners and of theirs.

    A name says little about what a drug treats. The thesis's word vectors knew that from a medical
    corpus, and these know it from the pairs.
    """
    source, target = torch.cat([pairs, pairs.flip(1)]).T
    order = source.argsort(stable=True)
    source, target, counts = source[order], target[order], source.bincount(minlength=len(vectors))
    weights, starts = (counts[source] * counts[target]) ** -0.5, counts.cumsum(0) - counts

    def spread(table: Tensor) -> Tensor:
        return F.embedding_bag(target, table, starts, mode="sum", per_sample_weights=weights)

    near = spread(vectors)
    return F.normalize(near + _SECOND_STEP_WEIGHT * spread(near))
