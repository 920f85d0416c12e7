"""Fit the temperature by which decoding divides all scores."""

from collections.abc import Sequence

import torch

from .batch import Lesson, collate, split_lessons, to_device
from .network import Network, Scores, negative_log_likelihood

# Never below 1: a few easy texts are no reason to be surer than the model is.
TEMPERATURES = (1.0, 1.15, 1.3, 1.5, 1.7, 2.0, 2.3, 2.7, 3.2)
_ROWS_PER_BATCH = 64


@torch.no_grad()
def fit_temperature(network: Network, lessons: Sequence[Lesson]) -> None:
    """Choose the temperature under which the lessons' labels are likeliest."""
    network.eval()
    losses = torch.zeros(len(TEMPERATURES))
    for start in range(0, len(lessons), _ROWS_PER_BATCH):
        part = lessons[start : start + _ROWS_PER_BATCH]
        batch = to_device(collate(part), network.device)
        scores = network(to_device(split_lessons(part, network.splitter), network.device), batch)
        for index, temperature in enumerate(TEMPERATURES):
            nodes, edges, intents = (term / temperature for term in scores[:3])
            loss = negative_log_likelihood(Scores(nodes, edges, intents, scores.odds), batch)
            losses[index] += loss.sum().item()
    if lessons:
        network.head.temperature.fill_(TEMPERATURES[int(losses.argmin())])
