"""GloVe vectors (Pennington et al. 2014) for a vocabulary small enough for dense counts."""

from collections import Counter
from collections.abc import Sequence

import torch

_WINDOW = 15
_FULL_WEIGHT_COUNT = 10.0
_N_STEPS = 150


def train_glove(texts: Sequence[Sequence[str]], width: int, seed: int) -> dict[str, list[float]]:
    index = {word: row for row, word in enumerate(sorted({w for text in texts for w in text}))}
    pairs: Counter[tuple[int, int]] = Counter()
    for text in texts:
        for position, word in enumerate(text):
            for distance, other in enumerate(text[position + 1 : position + 1 + _WINDOW], 1):
                pairs[index[word], index[other]] += 1 / distance  # type: ignore[assignment]
    counts = torch.zeros(len(index), len(index))
    counts[tuple(torch.tensor(list(pairs)).T)] = torch.tensor(list(pairs.values()))
    counts = counts + counts.T
    weights = (counts / _FULL_WEIGHT_COUNT).clamp(max=1) ** 0.75
    targets = counts.clamp(min=1e-9).log()
    generator = torch.Generator().manual_seed(seed)
    # Words and contexts, each with its bias last.
    tables = (torch.randn(2, len(index), width + 1, generator=generator) / width).requires_grad_()
    optimizer = torch.optim.Adam([tables], 0.03)
    for _ in range(_N_STEPS):
        (words, contexts), biases = tables[..., :-1], tables[..., -1]
        errors = words @ contexts.T + biases[0, :, None] + biases[1] - targets
        optimizer.zero_grad()
        (weights * errors.square()).sum().backward()
        optimizer.step()
    return dict(zip(index, tables[..., :-1].sum(0).tolist()))
