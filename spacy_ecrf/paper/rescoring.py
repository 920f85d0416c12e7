"""Long-range dependencies between labels: rescore the n best readings by their slot sequence.

The model reads slot embeddings, not names, so it also serves slots that it has never seen.
"""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..decoding.prepared import PreparedSchema, Reading, SlotSpan
from ..nn.chain import FORBIDDEN, ONLY

_BATCH_SIZE = 32


class Choice(NamedTuple):
    """A text's n best readings."""

    schema: PreparedSchema
    readings: list[Reading]
    gold: set[SlotSpan]

    def errors(self) -> list[int]:
        return [len(self.gold.symmetric_difference(reading.spans)) for reading in self.readings]


class Rescorer(nn.Module):
    def __init__(self, slot_width: int, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(slot_width, width)
        # One more input: how like the likest earlier slot each one is, which shows a repeat.
        self.gru = nn.GRU(width + 1, width, batch_first=True)
        self.gain = nn.Linear(width, 1)
        nn.init.zeros_(self.gain.weight)
        nn.init.zeros_(self.gain.bias)

    def forward(self, choices: Sequence[Choice]) -> Tensor:
        """[texts, readings]: each reading's log probability plus its sequence's score."""
        readings = [(c.schema, reading) for c in choices for reading in c.readings]
        longest = max(1, *(len(reading.spans) for _, reading in readings))
        slots = torch.zeros(len(readings), longest, self.project.in_features)
        for row, (schema, reading) in enumerate(readings):
            used = [slot for _, _, slot in reading.spans]
            slots[row, : len(used)] = torch.from_numpy(schema.slots.tags[used, ONLY])
        slots = F.normalize(slots, dim=-1)
        likeness = (slots @ slots.mT).tril(-1).amax(2, keepdim=True)
        states, _ = self.gru(torch.cat([self.project(slots), likeness**4], 2))
        gains = (self.gain(states)[..., 0] * slots.any(2)).sum(1)
        scores = gains + torch.tensor([r.probability + 1e-30 for _, r in readings]).log()
        rows = scores.split([len(choice.readings) for choice in choices])
        return nn.utils.rnn.pad_sequence(list(rows), True, FORBIDDEN)

    @torch.no_grad()
    def best(self, choices: Sequence[Choice]) -> list[Reading]:
        parts = (choices[i : i + _BATCH_SIZE] for i in range(0, len(choices), _BATCH_SIZE))
        winners = torch.cat([self(part).argmax(1) for part in parts]).tolist()
        return [choice.readings[winner] for choice, winner in zip(choices, winners)]


def fit_rescorer(
    choices: Sequence[Choice], seed: int, width: int, steps: int, learning_rate: float
) -> Rescorer:
    """Raise the probability of each text's readings with the fewest errors."""
    torch.manual_seed(seed)
    rng, rescorer = Random(seed), Rescorer(choices[0].schema.slots.tags.shape[-1], width)
    optimizer = torch.optim.AdamW(rescorer.parameters(), learning_rate)
    for _ in range(steps):
        batch = rng.choices(choices, k=_BATCH_SIZE)
        scores = rescorer(batch)
        errors = [torch.tensor(choice.errors(), dtype=torch.float) for choice in batch]
        padded = nn.utils.rnn.pad_sequence(errors, True, torch.inf)
        best = scores.masked_fill(padded > padded.amin(1, keepdim=True), FORBIDDEN)
        optimizer.zero_grad()
        (scores.logsumexp(1) - best.logsumexp(1)).mean().backward()
        optimizer.step()
    return rescorer
