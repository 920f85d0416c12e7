"""One transformer encoder for the BERT and T5 families, with a low-rank adapter.

It reads Hugging Face checkpoints without importing `transformers`, which takes seconds.
Training runs these modules, and `int8.py` traces the same modules for inference.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

N_DISTANCE_BUCKETS = 32
MAX_BUCKET_DISTANCE = 128


@dataclass(frozen=True)
class TransformerShape:
    vocab_size: int
    width: int
    n_layers: int
    n_heads: int
    hidden_width: int
    norm_eps: float
    # Zero for T5, which has relative positions only.
    n_positions: int
    relative_positions: bool = False
    # Pre-norm layers with RMS norm, a gated feed-forward unit and unscaled attention.
    t5_layers: bool = False


class AdaptedLinear(nn.Module):
    """A frozen linear layer plus a trainable low-rank update (Hu et al. 2021, LoRA)."""

    def __init__(self, n_in: int, n_out: int, rank: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(n_out, n_in), requires_grad=False)
        self.bias = nn.Parameter(torch.zeros(n_out))
        self.down = nn.Parameter(torch.randn(rank, n_in) / math.sqrt(3 * n_in))
        self.up = nn.Parameter(torch.zeros(n_out, rank))

    def merged_weight(self) -> Tensor:
        return torch.addmm(self.weight, self.up, self.down)

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.is_cuda:
            # A GPU waits for passes over memory, and a processor for the arithmetic.
            return F.linear(inputs, self.merged_weight(), self.bias)
        update = F.linear(F.linear(inputs, self.down), self.up)
        return F.linear(inputs, self.weight, self.bias) + update


class Attention(nn.Module):
    def __init__(self, n_heads: int, scale: float) -> None:
        super().__init__()
        self.n_heads = n_heads
        self.scale = scale

    def forward(self, packed: Tensor, bias: Tensor | None) -> Tensor:
        """`packed` holds queries, keys and values: [rows, pieces, 3 * width]."""
        queries, keys, values = packed.unflatten(2, (3, self.n_heads, -1)).permute(2, 0, 3, 1, 4)
        mask = None if bias is None else bias.to(packed.dtype)
        mixed = F.scaled_dot_product_attention(queries, keys, values, mask, scale=self.scale)
        return mixed.transpose(1, 2).flatten(2)


def _norm(shape: TransformerShape) -> nn.Module:
    return (nn.RMSNorm if shape.t5_layers else nn.LayerNorm)(shape.width, eps=shape.norm_eps)


class Layer(nn.Module):
    def __init__(self, shape: TransformerShape, rank: int) -> None:
        super().__init__()
        width, t5 = shape.width, shape.t5_layers
        self.qkv = AdaptedLinear(width, 3 * width, rank)
        self.attention = Attention(shape.n_heads, 1.0 if t5 else (width // shape.n_heads) ** -0.5)
        self.mix = AdaptedLinear(width, width, rank)
        self.attention_norm = _norm(shape)
        self.expand = AdaptedLinear(width, shape.hidden_width, rank)
        self.gate = AdaptedLinear(width, shape.hidden_width, rank) if t5 else None
        self.activation = nn.GELU("tanh" if t5 else "none")
        self.contract = AdaptedLinear(shape.hidden_width, width, rank)
        self.output_norm = _norm(shape)
        self.dropout = nn.Dropout(0.1)

    def _attend(self, hidden: Tensor, bias: Tensor | None) -> Tensor:
        return self.dropout(self.mix(self.attention(self.qkv(hidden), bias)))

    def forward(self, hidden: Tensor, bias: Tensor | None) -> Tensor:
        if self.gate is None:
            hidden = self.attention_norm(hidden + self._attend(hidden, bias))
            update = self.contract(self.activation(self.expand(hidden)))
            return self.output_norm(hidden + self.dropout(update))
        hidden = hidden + self._attend(self.attention_norm(hidden), bias)
        normed = self.output_norm(hidden)
        update = self.contract(self.activation(self.gate(normed)) * self.expand(normed))
        return hidden + self.dropout(update)


class Stack(nn.Module):
    """Everything after the table look-ups."""

    def __init__(self, shape: TransformerShape, rank: int) -> None:
        super().__init__()
        self.norm_last = shape.t5_layers
        self.norm = _norm(shape)
        self.dropout = nn.Dropout(0.1)
        self.layers = nn.ModuleList(Layer(shape, rank) for _ in range(shape.n_layers))

    def forward(self, embedded: Tensor, bias: Tensor | None) -> Tensor:
        hidden = self.dropout(embedded if self.norm_last else self.norm(embedded))
        for layer in self.layers:
            hidden = layer(hidden, bias)
        return self.norm(hidden) if self.norm_last else hidden


class Transformer(nn.Module):
    def __init__(self, shape: TransformerShape, rank: int) -> None:
        super().__init__()
        self.shape = shape
        self.rank = rank
        self.width = shape.width
        self.pieces = _frozen(shape.vocab_size, shape.width)
        self.positions = _frozen(shape.n_positions, shape.width)
        self.distances = _frozen(N_DISTANCE_BUCKETS * shape.relative_positions, shape.n_heads)
        self.stack = Stack(shape, rank)
        self.kept_units: Tensor | None = None

    @property
    def embeddings(self) -> Tensor:
        return self.pieces

    def embed(self, pieces: Tensor) -> Tensor:
        return self.pieces[pieces]

    @property
    def layers(self) -> list[Layer]:
        return [layer for layer in self.stack.layers if isinstance(layer, Layer)]

    def keep_units(self, units: Tensor) -> None:
        """Prune each layer's feed-forward part to the hidden units in its row of `units`."""
        self.kept_units = units
        self.shape = replace(self.shape, hidden_width=units.shape[1])
        for layer, kept in zip(self.layers, units):
            for linear in filter(None, (layer.expand, layer.gate)):
                for parameter in (linear.weight, linear.bias, linear.up):
                    parameter.data = parameter.data[kept]
            for parameter in (layer.contract.weight, layer.contract.down):
                parameter.data = parameter.data[:, kept]

    def position_terms(self, length: int) -> tuple[Tensor | None, Tensor | None]:
        """What is added to the embeddings, and to the attention scores [1, heads, n, n]."""
        absolute = self.positions[:length] if self.shape.n_positions else None
        if not self.shape.relative_positions:
            return absolute, None
        buckets = _distance_buckets(length, self.distances.device)
        return absolute, self.distances[buckets].permute(2, 0, 1)[None].contiguous()

    def forward(self, pieces: Tensor, lengths: Sequence[int], n_texts: int) -> Tensor:
        """Encode sequences that are given end to end: [pieces] -> [pieces, width].

        Texts and descriptions are read alike. Several share each row, behind a mask, so that
        little is spent on padding.
        """
        places, owners, positions = (
            torch.from_numpy(array).to(pieces.device) for array in _pack(lengths)
        )
        absolute, relative = self.position_terms(owners.shape[1])
        embedded = self.embed(pieces)
        if absolute is not None:
            embedded = embedded + absolute[positions]
        rows = embedded.new_zeros(owners.numel(), self.width).index_copy(0, places, embedded)
        apart = torch.where(owners[:, None, :, None] == owners[:, None, None, :], 0.0, -1e4)
        bias = apart if relative is None else apart + relative
        return self.stack(rows.unflatten(0, owners.shape), bias).flatten(0, 1)[places]


def _pack(lengths: Sequence[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each piece's place in the rows, each place's sequence, and each piece's position."""
    capacity = -(-max(lengths) // 16) * 16
    starts = np.empty(len(lengths), np.int64)
    waiting = deque(sorted(range(len(lengths)), key=lengths.__getitem__))
    n_rows = 0
    while waiting:
        place, n_rows = n_rows * capacity, n_rows + 1
        for end, take in ((-1, waiting.pop), (0, waiting.popleft)):
            while waiting and place + lengths[waiting[end]] <= n_rows * capacity:
                index = take()
                starts[index], place = place, place + lengths[index]
    sequences = np.repeat(np.arange(len(lengths)), lengths)
    positions = np.arange(len(sequences)) - (np.cumsum(lengths) - lengths)[sequences]
    places = starts[sequences] + positions
    owners = np.full(n_rows * capacity, -1)
    owners[places] = sequences
    return places, owners.reshape(n_rows, capacity), positions


def _frozen(n_rows: int, width: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(n_rows, width), requires_grad=False)


def _distance_buckets(length: int, device: torch.device) -> Tensor:
    """T5's buckets: exact for near pieces, logarithmic for far ones, one set for each side."""
    steps = torch.arange(length, device=device)
    offset = steps[None, :] - steps[:, None]
    distance = offset.abs()
    per_side, n_exact = N_DISTANCE_BUCKETS // 2, N_DISTANCE_BUCKETS // 4
    growth = torch.log(distance.clamp(min=1) / n_exact) / math.log(MAX_BUCKET_DISTANCE / n_exact)
    far = (n_exact + (growth * (per_side - n_exact)).long()).clamp(max=per_side - 1)
    return torch.where(distance < n_exact, distance, far) + per_side * (offset > 0)
