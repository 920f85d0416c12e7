"""WordCaps, SlotCaps and IntentCaps, with re-routing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..nn.batch import Lesson, collate, split_pieces, to_device
from ..nn.chain import FORBIDDEN, IOB_OF_KIND, N_KINDS
from ..nn.pieces import Splitter
from ..nn.text_network import TextNetwork, word_mask, word_states
from ..schema import Intent, SchemaError, Slot

PRESENT_MARGIN, ABSENT_MARGIN = 0.8, 0.2
_ABSENT_WEIGHT = 0.5
_REROUTING_WEIGHT = 0.1
# Squared margins are small beside the tags' cross-entropy, and rare intents would be left behind.
_INTENT_WEIGHT = 2.0
# The thesis's capsule sizes. Narrower votes are lengthened to what they would measure at these,
# since their length bounds how sure an agreement can be.
_FULL_SLOT_WIDTH, _FULL_INTENT_WIDTH = 512, 128


@dataclass(frozen=True)
class CapsuleShape:
    slot_width: int
    intent_width: int
    iterations: int
    reroute: bool
    slots: Sequence[str] = ()
    intents: Sequence[str] = ()


class Routed:
    """Routing by agreement. Votes are [rows, inputs, width, outputs], and count `gain` times.

    Products are summed by hand, since torch is slow on many tiny matrices.
    """

    def __init__(self, votes: Tensor, gain: float, mask: Tensor, iterations: int) -> None:
        self._votes, self._gain, self._iterations = votes, gain, iterations
        self._weights = mask.to(votes.dtype) * gain
        # At first every input is shared out evenly, which is one large product.
        even = self._weights[:, None] / votes.shape[3]
        self._first = squash((even @ votes.flatten(2)).view_as(votes[:, 0]))
        self.agreements = self.agree(0.0)

    def agree(self, pull: Tensor | float) -> list[Tensor]:
        """For each iteration, the log of the agreement values: [rows, inputs, outputs].

        `pull` joins each capsule.
        """
        logits = self._votes.new_zeros(self._votes[:, :, 0].shape)
        agreements = [logits.log_softmax(2)]
        for iteration in range(1, self._iterations):
            capsules = self._first if iteration == 1 else self._capsules(agreements[-1])
            logits = logits + (self._votes * ((capsules + pull) * self._gain)[:, None]).sum(2)
            agreements.append(logits.log_softmax(2))
        return agreements

    @cached_property
    def capsules(self) -> Tensor:
        """[rows, outputs, width]."""
        return self._capsules(self.agreements[-1]).mT

    def _capsules(self, agreement: Tensor) -> Tensor:
        shares = agreement.exp() * self._weights[..., None]
        return squash((self._votes * shares[:, :, None]).sum(1))


class Routing(NamedTuple):
    slots: Routed
    intents: Routed | None
    rerouted: list[Tensor] | None

    @property
    def tags(self) -> Tensor:
        """[rows, words, tags], as log probabilities. O is first, then each slot's B and I."""
        return (self.rerouted or self.slots.agreements)[-1]

    @property
    def intent_lengths(self) -> Tensor:
        return self.intents.capsules.norm(dim=-1) if self.intents else self.tags[:, 0, :0]


def squash(vectors: Tensor) -> Tensor:
    """[rows, width, outputs]."""
    squares = vectors.square().sum(1, keepdim=True)
    return vectors * (squares + 1e-9).sqrt() / (1 + squares)


class Votes(nn.Module):
    def __init__(self, n_in: int, n_capsules: int, width: int, full_width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(n_in, n_capsules * width)
        nn.init.zeros_(self.linear.bias)
        self.width, self.gain = width, (full_width / width) ** 0.5

    def forward(self, inputs: Tensor, mask: Tensor, iterations: int) -> Routed:
        # With the outputs last, routing's loops run over the longest axis. Saved weights have
        # them first.
        weight, bias = (
            part.unflatten(0, (-1, self.width)).transpose(0, 1).flatten(0, 1)
            for part in (self.linear.weight, self.linear.bias)
        )
        votes = F.linear(inputs.flatten(0, 1), weight, bias).tanh_()
        return Routed(votes.view(*mask.shape, self.width, -1), self.gain, mask, iterations)


class CapsuleNetwork(TextNetwork):
    def __init__(self, encoder: Any, splitter: Splitter, shape: CapsuleShape) -> None:
        super().__init__(encoder, splitter, shape)
        self.n_tags = 1 + 2 * len(shape.slots)
        self.slot_votes = Votes(encoder.width, self.n_tags, shape.slot_width, _FULL_SLOT_WIDTH)
        if shape.intents:
            sizes = shape.slot_width, len(shape.intents), shape.intent_width, _FULL_INTENT_WIDTH
            self.intent_votes = Votes(*sizes)
            # Every empty slot capsule would vote with it, and together drown the few full ones.
            self.intent_votes.linear.bias.requires_grad_(False)
            self.rerouting = nn.Linear(shape.intent_width, shape.slot_width, bias=False)

    def forward(self, words: Tensor, mask: Tensor) -> Routing:
        """From word states [rows, words, width], of which `mask` marks the real ones."""
        iterations = self.shape.iterations
        slots = self.slot_votes(F.layer_norm(words, words.shape[-1:]), mask, iterations)
        if not self.shape.intents:
            return Routing(slots, None, None)
        all_tags = mask.new_ones(slots.capsules.shape[:2])
        intents = self.intent_votes(slots.capsules, all_tags, iterations)
        if not self.shape.reroute:
            return Routing(slots, intents, None)
        winner = intents.capsules[range(len(mask)), intents.capsules.norm(dim=-1).argmax(1)]
        pull = _REROUTING_WEIGHT * self.rerouting(winner)[..., None]
        return Routing(slots, intents, slots.agree(pull))

    def read(self, texts: Sequence[Sequence[str]]) -> Routing:
        pieces = to_device(split_pieces(texts, [], self.splitter), self.device)
        mask = word_mask(list(map(len, texts)), self.device)
        states = self.encode(pieces.ids, pieces.lengths, pieces.n_texts)
        return self(word_states(states, pieces, mask.shape[1]), mask)

    def places(self, labels: Sequence[Slot] | Sequence[Intent]) -> list[int]:
        """Where these slots, or these intents, stand among those that the network learned."""
        kind = "slot" if labels and isinstance(labels[0], Slot) else "intent"
        known = {name: place for place, name in enumerate(getattr(self.shape, f"{kind}s"))}
        if missing := [label.name for label in labels if label.name not in known]:
            raise SchemaError(
                f"capsule_nlu did not learn the {kind} '{missing[0]}'. Train it again with that "
                "in its schema, or use ecrf, which needs only a description."
            )
        return [known[label.name] for label in labels]

    def tag_columns(self, slots: Sequence[Slot]) -> Tensor:
        """[slots, kinds]: the capsule of each of the chain's tags."""
        return 1 + 2 * torch.tensor(self.places(slots)).long()[:, None] + torch.tensor(IOB_OF_KIND)

    def losses(self, lessons: Sequence[Lesson], use_edges: bool = True) -> Tensor:
        routing, batch = self.read([lesson.text.words for lesson in lessons]), collate(lessons)
        # The tags that the labels leave possible, and each intent's target, or -1 if unknown.
        gold = torch.zeros(routing.tags.shape)
        targets = torch.full(routing.intent_lengths.shape, -1)
        for schema in {id(lesson.schema): lesson.schema for lesson in lessons}.values():
            rows = torch.tensor([lesson.schema is schema for lesson in lessons])
            columns = F.pad(self.tag_columns(schema.slots).flatten(), (1, 0))
            own = batch.gold[rows, :, : 1 + N_KINDS * len(schema.slots)].float()
            gold[rows] = gold[rows].index_add(2, columns, own)
            places = torch.tensor(self.places(schema.intents)).long()
            targets[rows.nonzero(), places] = batch.intent_targets[rows, : len(places)]
        gold, targets, lengths = (
            gold.to(self.device),
            targets.to(self.device),
            routing.intent_lengths,
        )
        mask = word_mask([len(lesson.text.words) for lesson in lessons], self.device)
        surprise = -routing.tags.masked_fill(gold == 0, FORBIDDEN).logsumexp(2) * mask
        present = (targets == 1) * (PRESENT_MARGIN - lengths).relu().square()
        absent = (targets == 0) * (lengths - ABSENT_MARGIN).relu().square()
        margins = (present + _ABSENT_WEIGHT * absent).sum(1)
        return surprise.sum(1) / mask.sum(1) + _INTENT_WEIGHT * margins
