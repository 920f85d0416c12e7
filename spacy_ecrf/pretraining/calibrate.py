"""Set the few numbers that depend on how new a domain is, on the domains that were set aside.

Training meets only familiar slots, so it trusts spans more than unseen ones deserve.
"""

from itertools import product
from random import Random

import torch

from ..nn import chain
from ..nn.batch import Batch, collate, split_lessons, to_device
from ..nn.calibration import fit_temperature
from ..nn.network import Network, Scores
from .dataset import PreparedDomain
from .sampler import Mix, Sampler, plain_lessons

_GAINS = torch.arange(0.6, 2.0, 0.1)
_OFFSETS = torch.arange(-14.0, -1.0, 0.25)
_STRAY_COSTS = (0.0, 0.5, 1.0, 1.5, 2.0)
_EPISODES_PER_BATCH = 6
# Episodes hold few texts with no intent, and a bot meets many.
_NO_INTENT_WEIGHT = 3.0


@torch.no_grad()
def calibrate(network: Network, dev: list[PreparedDomain], n_batches: int) -> None:
    # People's own words are less predictable than the written patterns.
    real = [domain for domain in dev if domain.corpus not in ("written", "sgd")]
    lessons = [lesson for domain in real for lesson in plain_lessons(domain, 4 * n_batches, 0)]
    for lesson in lessons:
        lesson.intents = None
    fit_temperature(network, lessons)
    if clear := [domain for domain in dev if domain.clear_intents and domain.intents]:
        _fit_intents(network, clear, n_batches)


def _fit_intents(network: Network, domains: list[PreparedDomain], n_batches: int) -> None:
    """Choose the intents' scale and offset, and the cost of a span with no intent."""
    shares = {"written": 1.0, "hwu64": 1.0, "topv2": 0.5, "sgd": 0.5}
    mix = Mix(shares, with_intents=(1, 1), with_examples=0, several_domains=0.6, joined_texts=0)
    sampler, rng, head = Sampler(domains, mix), Random(0), network.head
    losses = torch.zeros(len(_STRAY_COSTS), len(_GAINS), len(_OFFSETS), dtype=torch.float64)
    for _ in range(n_batches):
        episodes = (sampler.episode(rng) for _ in range(_EPISODES_PER_BATCH))
        lessons = [x for episode in episodes for x in episode if x.joint_intent() is not None]
        batch = to_device(collate(lessons), network.device)
        scores = network(to_device(split_lessons(lessons, network.splitter), network.device), batch)
        losses += _losses(network, scores, batch)
    choices = list(product(_STRAY_COSTS, _GAINS.tolist(), _OFFSETS.tolist()))
    stray_cost, gain, offset = choices[int(losses.argmin())]
    old_offset, _, scale, shift = (head.intent_terms * head.SCALAR_GAIN).tolist()
    # Intents that are scored one by one keep their odds.
    terms = offset, stray_cost, scale / gain, shift + scale * (old_offset - offset / gain)
    head.intent_terms.copy_(torch.tensor(terms) / head.SCALAR_GAIN)
    head.log_scales[1] += torch.tensor(gain).log()


def _losses(network: Network, scores: Scores, batch: Batch) -> torch.Tensor:
    """[stray costs, gains, offsets]: how unlikely the gold intents are."""
    weights, temperature = network.head.text_weights(), network.head.temperature.item()
    likeness = (scores.intents - weights.intent_offset).cpu()
    priors = _GAINS[:, None, None, None] * likeness + _OFFSETS[:, None, None]
    priors[..., 0] = 0
    strays = torch.zeros_like(batch.variant_slots)
    strays[:, 0] = batch.strays
    importance = torch.where(batch.joint_intent == 0, _NO_INTENT_WEIGHT, 1.0).cpu()
    losses = []
    for cost in _STRAY_COSTS:
        change = chain.restrict(torch.ones_like(strays), strays * (cost - weights.stray_cost))
        sums = chain.log_partition(
            (scores.nodes + change) / temperature, scores.edges / temperature
        )
        totals = priors / temperature + sums.gather(1, batch.variant_of).cpu()
        gold = totals.log_softmax(-1)[:, :, range(len(sums)), batch.joint_intent.cpu()]
        losses.append(-(gold * importance).sum(-1))
    return torch.stack(losses)
