"""Skip-gram word vectors with negative sampling (Mikolov et al. 2013)."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

_WINDOW = 8
_N_STEPS = 300
_PAIRS_PER_STEP = 2048
_NEGATIVES_PER_STEP = 64
_NEGATIVES_PER_PAIR = 5


def skip_gram(texts: Sequence[Sequence[int]], vocab_size: int, width: int) -> Tensor:
    """[words, width], from texts of word indices."""
    words = torch.tensor([word for text in texts for word in text])
    owners = torch.arange(len(texts)).repeat_interleave(torch.tensor(list(map(len, texts))))
    noise = words.bincount(minlength=vocab_size) ** 0.75
    vectors = (torch.randn(vocab_size, width) * 0.1).requires_grad_()
    contexts = torch.zeros(vocab_size, width, requires_grad=True)
    optimizer = torch.optim.Adam([vectors, contexts], 0.02, fused=True)
    for _ in range(_N_STEPS):
        centres = torch.randint(len(words), (_PAIRS_PER_STEP,))
        others = (centres + torch.randint_like(centres, -_WINDOW, _WINDOW + 1)) % len(words)
        together = (owners[centres] == owners[others]) & (centres != others)
        own = F.embedding(words[centres[together]], vectors)
        seen = (own * F.embedding(words[others[together]], contexts)).sum(1)
        # All pairs of a step share their negatives, which makes them one matrix product.
        unseen = own @ F.embedding(noise.multinomial(_NEGATIVES_PER_STEP, True), contexts).T
        optimizer.zero_grad()
        (F.softplus(-seen) + _NEGATIVES_PER_PAIR * F.softplus(unseen).mean(1)).sum().backward()
        optimizer.step()
    return vectors.detach()
