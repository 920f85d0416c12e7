"""Trace the transformer, with its adapter merged, into an int8 ONNX Runtime graph.

Activations get a scale for each piece, so a text's result never depends on its batch.
"""

import operator
from typing import Any

import numpy as np
import torch
from torch import fx, nn

from .graph import RUNTIME_OPS, Graph
from .transformer import AdaptedLinear, Attention, Transformer

_ZERO = np.uint8(128)


class Int8Transformer:
    """Encodes rows of equal length, so it needs no padding and no mask."""

    def __init__(self, transformer: Transformer, n_threads: int) -> None:
        graph = _EncoderGraph()
        with torch.no_grad():
            self._session = graph.session(graph.trace(transformer), n_threads)
        self._transformer = transformer
        self._pieces = transformer.pieces.numpy()
        self._position_terms: dict[int, list[np.ndarray | None]] = {}

    def __call__(self, pieces: np.ndarray) -> np.ndarray:
        length = pieces.shape[1]
        if length not in self._position_terms:
            terms = self._transformer.position_terms(length)
            self._position_terms[length] = [None if t is None else t.numpy() for t in terms]
        absolute, relative = self._position_terms[length]
        inputs = {"embedded": self._pieces[pieces]}
        if absolute is not None:
            inputs["embedded"] += absolute
        if relative is not None:
            inputs["bias"] = relative
        return self._session.run(None, inputs)[0]


class _Tracer(fx.Tracer):
    def is_leaf_module(self, module: nn.Module, name: str) -> bool:
        return isinstance(module, AdaptedLinear | Attention) or super().is_leaf_module(module, name)


class _EncoderGraph(Graph):
    def trace(self, transformer: Transformer) -> str:
        """Add the encoder's nodes, and return the name of their output."""
        shape, stack = transformer.shape, transformer.stack
        self.input("embedded", "rows", "n", shape.width)
        self.has_bias = shape.relative_positions
        if self.has_bias:
            self.input("bias", 1, shape.n_heads, "n", "n")
        rows_and_pieces = self.op("Shape", "embedded", end=2)
        one_each = self.op("Concat", rows_and_pieces, np.array([1]), axis=0)
        self._zero_points = self.op("Expand", _ZERO, one_each)
        names: dict[Any, str] = {}
        for node in _Tracer().trace(stack).nodes:
            inputs = [names[argument] for argument in node.args]
            if node.op == "placeholder":
                names[node] = node.name
            elif str(node.target).endswith(".qkv"):
                # Attention makes this product itself, so that it can add the bias as it reads.
                names[node] = inputs[0]
                self._projection: Any = stack.get_submodule(str(node.target))
            elif node.op == "call_module":
                names[node] = self.module(stack.get_submodule(str(node.target)), *inputs)
            elif node.op == "call_function":
                kinds: dict[Any, str] = {operator.add: "Add", operator.mul: "Mul"}
                names[node] = self.op(kinds[node.target], *inputs)
        return inputs[0]

    def module(self, module: nn.Module, hidden: str, bias: str = "") -> str:
        match module:
            case nn.Dropout():
                return hidden
            case AdaptedLinear():
                return self.op("Add", *self.linear(module, hidden), module.bias)
            case Attention():
                return self.attention(module, hidden, bias)
            case nn.GELU():
                kind = "FastGelu" if module.approximate == "tanh" else "Gelu"
                return self.op(kind, hidden, domain=RUNTIME_OPS)
            case nn.LayerNorm():
                terms = hidden, module.weight, module.bias
                return self.op("LayerNormalization", *terms, epsilon=module.eps)
            case nn.RMSNorm():
                kind = "SimplifiedLayerNormalization"
                return self.op(kind, hidden, module.weight, epsilon=module.eps, axis=-1)
        raise TypeError(f"No int8 form for {module}")

    def linear(self, module: AdaptedLinear, hidden: str, n_parts: int = 1) -> list[str]:
        """The layer's output in equal parts, without its bias."""
        weight = module.merged_weight()
        # Without VNNI, two neighbouring u8 * s8 products are summed in 16 bits. That cannot
        # saturate if the two weights' sizes add up to at most 128.
        pair_sizes = weight[:, 0::2].abs() + weight[:, 1::2].abs()
        weight_scales = pair_sizes.amax(1).clamp(min=1e-12) / 127
        levels = (weight / weight_scales[:, None]).round().to(torch.int8)
        peaks = self.op("ReduceMax", self.op("Abs", hidden), np.array([-1]))
        steps = self.op("Div", peaks, np.float32(127))
        terms = hidden, steps, self._zero_points
        quantized = self.op("QuantizeLinear", *terms, axis=2, block_size=weight.shape[1])
        return [
            self.op(
                "MatMulIntegerToFloat", quantized, part.T, steps, own, _ZERO, domain=RUNTIME_OPS
            )
            for part, own in zip(levels.chunk(n_parts), weight_scales.chunk(n_parts))
        ]

    def attention(self, module: Attention, hidden: str, bias: str) -> str:
        parts = self.linear(self._projection, hidden, 3)
        extra = ["", bias] if self.has_bias else []
        settings = {"num_heads": module.n_heads, "scale": module.scale, "domain": RUNTIME_OPS}
        return self.op("MultiHeadAttention", *parts, self._projection.bias, *extra, **settings)
