"""The student: a BiLSTM whose word-piece vectors are a learned map of its teacher's."""

from collections.abc import Sequence
from itertools import count, islice
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import tqdm

from ..nn.batch import Lesson
from ..nn.bilstm import BiLSTM, BiLSTMShape
from ..nn.head import HeadShape
from ..nn.network import Network
from ..schema import Schema

_EMBEDDING_WIDTH = 64
_WIDTH = 160
_MAP_WIDTH = 384
_BATCH_SIZE = 64
_LEARNING_RATE = 6e-3
_DROPOUT = 0.15


class MappedEmbeddings(nn.Module):
    """One map serves all pieces, so a piece that training never shows lands beside its like."""

    def __init__(self, known: Tensor, n_labels: int) -> None:
        super().__init__()
        self.known = F.layer_norm(known - known.mean(0), known.shape[1:])
        layers = nn.Linear(known.shape[1], _MAP_WIDTH), nn.GELU()
        self.map = nn.Sequential(*layers, nn.Linear(_MAP_WIDTH, _EMBEDDING_WIDTH))
        self.labels = nn.Parameter(torch.randn(n_labels, _EMBEDDING_WIDTH) * 0.5)

    def forward(self, ids: Tensor) -> Tensor:
        distinct, places = ids.unique(return_inverse=True)
        is_piece = distinct < len(self.known)
        pieces = self.map(self.known[distinct[is_piece]])
        labels = self.labels[distinct[~is_piece] - len(self.known)]
        return torch.cat([pieces, labels]).index_select(0, places)


def train_student(
    teacher: Network, schema: Schema, lessons: Sequence[Lesson], n_steps: int, rng: Random
) -> Network:
    known = teacher.encoder.embeddings.detach().cpu()[: len(teacher.splitter)]
    n_rows = len(known) + len(schema.labels)
    encoder = BiLSTM(BiLSTMShape(n_rows, _EMBEDDING_WIDTH, _WIDTH))
    head = HeadShape(_WIDTH, key_width=0, residual_scale=1.0)
    student = Network(encoder, teacher.splitter.for_only(schema.labels), head)
    table, mapped = encoder.words, MappedEmbeddings(known, len(schema.labels))
    encoder.register_module("words", mapped)
    _fit(student, lessons, n_steps, rng)
    with torch.no_grad():
        table.weight.copy_(torch.cat([mapped(x) for x in torch.arange(n_rows).split(4096)]))
    encoder.words = table
    return student.eval()


def _fit(student: Network, lessons: Sequence[Lesson], n_steps: int, rng: Random) -> None:
    student.train().set_dropout(_DROPOUT)
    weights = [weight for weight in student.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    batches = (batch for _ in count() for batch in _epoch(lessons, rng))
    for step, chosen in enumerate(tqdm(islice(batches, n_steps), "training", n_steps, delay=1), 1):
        optimizer.zero_grad()
        student.losses(chosen).mean().backward()
        nn.utils.clip_grad_norm_(weights, 1.0)
        done = step / (n_steps + 1)
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(done * 30, 1 - done)
        optimizer.step()


def _epoch(lessons: Sequence[Lesson], rng: Random) -> list[list[Lesson]]:
    """Batches of about one length, so that little is padded."""
    ordered = sorted(lessons, key=lambda lesson: len(lesson.text.words) * rng.uniform(1, 1.3))
    batches = [ordered[i : i + _BATCH_SIZE] for i in range(0, len(ordered), _BATCH_SIZE)]
    return rng.sample(batches, len(batches))
