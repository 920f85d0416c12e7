"""Cross-entropies, and the mutual transfer loss that ties concepts to transitions."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

OBJECTIVES = ("CI", "CTI", "coCTI", "coCTI-MTL")
_SOFTNESS = 0.1
_ENERGY_WEIGHT = 0.1


class Inferred(NamedTuple):
    concepts: Tensor  # [texts, concepts], as log odds
    transitions: Tensor  # [texts, transitions], as log odds
    attention: Tensor  # [texts, words, concepts]


def ranking_loss(direct: Tensor, transferred: Tensor, n_gold: Tensor) -> Tensor:
    """[texts]: how far `transferred` ranks others above the `n_gold` labels that lead `direct`.

    The thesis counts such pairs, which has no gradient. This weighs each by its gap instead.
    """
    order = direct.argsort(1, descending=True)
    ranked, n_leading = transferred.gather(1, order), int(n_gold.max())
    leads = torch.arange(direct.shape[1], device=direct.device) < n_gold[:, None]
    pairs = leads[:, :n_leading, None] & ~leads[:, None]
    conflicts = F.softplus((ranked[:, None] - ranked[:, :n_leading, None]) / _SOFTNESS)
    return (conflicts * pairs).sum((1, 2)) / pairs.sum((1, 2)).clamp(min=1)


def losses(
    inferred: Inferred, concepts: Tensor, transitions: Tensor, transfer: Tensor, objective: str
) -> Tensor:
    """[texts], given the gold labels as rows of 0 and 1, and the graph's transfer matrix."""
    for_concepts, for_transitions = (
        F.binary_cross_entropy_with_logits(odds, gold, reduction="none").sum(1)
        for odds, gold in zip(inferred, (concepts, transitions))
    )
    if objective in ("CI", "CTI"):
        return for_concepts if objective == "CI" else for_transitions
    if objective == "coCTI":
        return for_concepts + for_transitions
    mentioned, expressed = inferred.concepts.sigmoid(), inferred.transitions.sigmoid()
    energy = ranking_loss(mentioned, expressed @ transfer.T, concepts.sum(1))
    energy = energy + ranking_loss(expressed, mentioned @ transfer, transitions.sum(1))
    return for_concepts + for_transitions + _ENERGY_WEIGHT * energy
