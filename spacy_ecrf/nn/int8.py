"""Trace the transformer, with its adapter merged, into an int8 ONNX Runtime graph.

Activations get a scale for each piece, so a text's result never depends on its batch.
"""

import operator
from typing import Any

import numpy as np
import torch
from torch import fx, nn

from .transformer import AdaptedLinear, Attention, Transformer

_RUNTIME_OPS = "com.microsoft"


class Int8Transformer:
    """Encodes rows of equal length, so it needs no padding and no mask."""

    def __init__(self, transformer: Transformer, n_threads: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = n_threads
        options.log_severity_level = 3
        # Shapes change with every call, and idle workers must not burn the application's cores.
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.force_spinning_stop", "1")
        with torch.no_grad():
            graph = _GraphBuilder(transformer).build()
        # The fused form of "add, then normalise" is several times slower than its two parts.
        self._session = onnxruntime.InferenceSession(
            graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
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


class _GraphBuilder:
    def __init__(self, transformer: Transformer) -> None:
        import onnx

        self.onnx = onnx
        self.transformer = transformer
        self.graph = onnx.GraphProto(name="encoder")

    def build(self) -> bytes:
        helper, shape, stack = self.onnx.helper, self.transformer.shape, self.transformer.stack
        names: dict[Any, str] = {}
        for node in _Tracer().trace(stack).nodes:
            inputs = [names[argument] for argument in node.args]
            if node.op == "placeholder":
                names[node] = node.name
            elif node.op == "call_module":
                names[node] = self.module(stack.get_submodule(str(node.target)), *inputs)
            elif node.op == "call_function":
                kinds: dict[Any, str] = {operator.add: "Add", operator.mul: "Mul"}
                names[node] = self.op(kinds[node.target], *inputs)
        (output,) = inputs

        def declare(name: str, *dimensions: str | int) -> Any:
            return helper.make_tensor_value_info(name, self.onnx.TensorProto.FLOAT, dimensions)

        self.graph.input.append(declare("embedded", "rows", "n", shape.width))
        if shape.relative_positions:
            self.graph.input.append(declare("bias", 1, shape.n_heads, "n", "n"))
        self.graph.output.append(declare(output, "rows", "n", shape.width))
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_OPS, 1)]
        return helper.make_model(self.graph, opset_imports=opsets, ir_version=9).SerializeToString()

    def module(self, module: nn.Module, hidden: str, bias: str = "") -> str:
        match module:
            case nn.Dropout():
                return hidden
            case AdaptedLinear():
                return self.linear(module, hidden)
            case Attention():
                return self.attention(module, hidden, bias)
            case nn.GELU():
                kind = "FastGelu" if module.approximate == "tanh" else "Gelu"
                return self.op(kind, hidden, domain=_RUNTIME_OPS)
            case nn.LayerNorm():
                terms = hidden, module.weight, module.bias
                return self.op("LayerNormalization", *terms, epsilon=module.eps)
            case nn.RMSNorm():
                kind = "SimplifiedLayerNormalization"
                return self.op(kind, hidden, module.weight, epsilon=module.eps, axis=-1)
        raise TypeError(f"No int8 form for {module}")

    def linear(self, module: AdaptedLinear, hidden: str) -> str:
        weight = module.merged_weight()
        # Without VNNI, two neighbouring u8 * s8 products are summed in 16 bits. That cannot
        # saturate if the two weights' sizes add up to at most 128.
        pair_sizes = weight[:, 0::2].abs() + weight[:, 1::2].abs()
        weight_scales = pair_sizes.amax(1).clamp(min=1e-12) / 127
        levels = (weight / weight_scales[:, None]).round().to(torch.int8).T
        peaks = self.op("ReduceMax", self.op("Abs", hidden), np.array([-1]))
        step, zero = np.float32(1 / 127), np.uint8(128)
        quantized = self.op("QuantizeLinear", self.op("Div", hidden, peaks), step, zero)
        terms = quantized, levels, peaks, weight_scales / 127, zero
        product = self.op("MatMulIntegerToFloat", *terms, domain=_RUNTIME_OPS)
        return self.op("Add", product, module.bias)

    def attention(self, module: Attention, packed: str, bias: str) -> str:
        parts = [f"{packed}_{part}" for part in "qkv"]
        split = self.onnx.helper.make_node("Split", [packed], parts, axis=2, num_outputs=3)
        self.graph.node.append(split)
        extra = ["", "", bias] if self.transformer.shape.relative_positions else []
        settings = {"num_heads": module.n_heads, "scale": module.scale, "domain": _RUNTIME_OPS}
        return self.op("MultiHeadAttention", *parts, *extra, **settings)

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add one node. Inputs are earlier outputs' names, or constants."""
        output = f"{kind}_{len(self.graph.node)}"
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        self.graph.node.append(self.onnx.helper.make_node(kind, names, [output], **attributes))
        return output

    def constant(self, value: Any) -> str:
        name = f"constant_{len(self.graph.initializer)}"
        array = value.detach().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)
        self.graph.initializer.append(self.onnx.numpy_helper.from_array(array, name))
        return name
