"""An encoder under the elastic CRF head, and its conditional likelihood."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from . import chain
from .batch import Batch, Lesson, Pieces, collate, split_lessons, to_device
from .bilstm import BiLSTM
from .head import (
    Head,
    HeadShape,
    SlotBank,
    by_rarity,
    edge_scores,
    intent_scores,
    node_scores,
    one_by_one,
    text_vectors,
)
from .pieces import Splitter
from .text_network import TextNetwork, add_up, take, word_states
from .transformer import Transformer


class Scores(NamedTuple):
    """The terms of a reading's score: its intent's, its tags' and its transitions'."""

    nodes: Tensor  # [words, rows, variants, tags]
    edges: Tensor  # [rows, tags, tags]
    intents: Tensor  # [rows, 1 + intents], "no intent" first
    # Each intent's log odds when scored by itself: [rows, intents].
    odds: Tensor

    def by_intent(self, batch: Batch) -> Tensor:
        """[rows, 1 + intents]: the log of the summed weight of each intent's readings."""
        return self.intents + chain.log_partition(self.nodes, self.edges).gather(
            1, batch.variant_of
        )


class Network(TextNetwork):
    HEAD = Head

    def __init__(self, encoder: Transformer | BiLSTM, splitter: Splitter, head: HeadShape) -> None:
        super().__init__(encoder, splitter, head)
        self.head = self.HEAD(encoder.width, head)

    def losses(self, lessons: Sequence[Lesson], use_edges: bool = True) -> Tensor:
        batch = to_device(collate(lessons), self.device)
        pieces = to_device(split_lessons(lessons, self.splitter), self.device)
        return negative_log_likelihood(self(pieces, batch, use_edges), batch)

    def forward(self, pieces: Pieces, batch: Batch, use_edges: bool = True) -> Scores:
        n_rows, n_words, _ = batch.allowed.shape
        states = self.encode(pieces.ids, pieces.lengths, pieces.n_texts)
        weights = self.head.text_weights()

        words = word_states(states, pieces, n_words)
        described = take(states, pieces.described), pieces.described_mask
        bank = SlotBank(*(take(part, batch.slots) for part in self.head.slot_bank(*described)))
        nodes, cue_scores = node_scores(words, bank, weights)
        row, word, slot, cue, kind = batch.cues.T
        gains = cue_scores[row, word, cue, kind] * batch.cue_strengths
        nodes = nodes.index_put((row, word, slot, kind), gains, accumulate=True)
        nodes = chain.with_outside(chain.bounded(nodes))
        nodes = torch.where(batch.allowed, nodes, chain.FORBIDDEN)

        is_first = torch.arange(batch.variant_slots.shape[1], device=self.device) == 0
        is_stray = batch.strays[:, None] & is_first[:, None]
        stray_costs = is_stray * (weights.stray_cost + batch.slot_spreads)
        nodes = nodes.transpose(0, 1)[:, :, None] + chain.restrict(batch.variant_slots, stray_costs)
        edges = edge_scores(bank.leaving, bank.entering, weights)
        if not use_edges:
            edges = torch.where(edges > chain.FORBIDDEN / 2, 0.0, edges)

        embeddings = self.encoder.embed(pieces.ids)
        intent_bank = self.head.intent_bank(
            described[0], take(embeddings, pieces.described), described[1]
        )
        texts = text_vectors(
            *(add_up(x, pieces.text, n_rows) for x in (states, by_rarity(embeddings)))
        )
        intents = intent_scores(texts, take(intent_bank, batch.intents), weights)
        competes = batch.intent_mask & (batch.joint_intent >= 0)[:, None]
        joint = F.pad(torch.where(competes, intents, chain.FORBIDDEN), (1, 0))
        return Scores(nodes.double(), edges.double(), joint.double(), one_by_one(intents, weights))


def negative_log_likelihood(scores: Scores, batch: Batch) -> Tensor:
    """[rows]: equation 5, for the intent and the spans together.

    The numerator sums over every reading that agrees with the labels, so that what was not
    labelled teaches nothing.
    """
    scores = _holding_the_unlabelled(scores, batch)
    rows, intent = torch.arange(len(batch.gold), device=batch.gold.device), batch.joint_intent
    intent = intent.clamp(min=0)
    own_nodes = scores.nodes[:, rows, batch.variant_of[rows, intent]]
    gold_nodes = torch.where(batch.gold.transpose(0, 1), own_nodes, chain.FORBIDDEN)
    # One sweep serves both: the labelled readings are one more variant.
    sums = chain.log_partition(torch.cat([scores.nodes, gold_nodes[:, :, None]], 2), scores.edges)
    everything = (scores.intents + sums.gather(1, batch.variant_of)).logsumexp(1)
    targets = batch.intent_targets
    errors = F.binary_cross_entropy_with_logits(scores.odds, targets.float(), reduction="none")
    separate = (errors * (targets >= 0)).sum(1) * torch.where(batch.joint_intent < 0, 1.0, 0.25)
    return everything - sums[:, -1] - scores.intents[rows, intent] + separate


def _holding_the_unlabelled(scores: Scores, batch: Batch) -> Scores:
    """Stop the gradients that would raise a slot that no row was labelled for.

    Raising it always helps the likelihood, so with nothing against that it would take any word.
    """
    outside_spans = batch.allowed & batch.gold[..., :1]
    is_open, is_ruled_out = outside_spans & batch.gold, outside_spans & ~batch.gold
    held = is_open.any((0, 1)) & ~is_ruled_out.any((0, 1))
    held[0] = False
    if not held.any():
        return scores
    held_nodes = (is_open & held).transpose(0, 1)[:, :, None]
    nodes = torch.where(held_nodes, scores.nodes.detach(), scores.nodes)
    edges = torch.where(held[:, None] | held, scores.edges.detach(), scores.edges)
    return scores._replace(nodes=nodes, edges=edges)


def imitation_loss(student: Scores, teacher: Scores, batch: Batch, temperature: float) -> Tensor:
    """The cross-entropy from the teacher's readings to the student's, summed over rows."""
    terms = [(term / temperature).detach().requires_grad_() for term in teacher[:3]]
    # The gradient of a log partition is how often each term is expected to be used.
    total = Scores(*[*terms, teacher.odds]).by_intent(batch).logsumexp(1).sum()
    expected = torch.autograd.grad(total, terms)
    cooled = Scores(*(term / temperature for term in student))
    expected_score = sum((term * count).sum() for term, count in zip(cooled, expected))
    return (cooled.by_intent(batch).logsumexp(1).sum() - expected_score) * temperature
