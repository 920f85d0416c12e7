"""Build an ONNX Runtime graph, node by node."""

from typing import Any

import numpy as np
import torch

RUNTIME_OPS = "com.microsoft"


class Graph:
    def __init__(self) -> None:
        import onnx

        self._onnx = onnx
        self._graph = onnx.GraphProto(name="encoder")

    def input(self, name: str, *dimensions: str | int) -> str:
        self._graph.input.append(self._declare(name, dimensions))
        return name

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add one node. Inputs are earlier outputs' names, or constants."""
        return self.op_with_outputs(kind, 1, *inputs, **attributes)[0]

    def op_with_outputs(self, kind: str, count: int, *inputs: Any, **attributes: Any) -> list[str]:
        outputs = [f"{kind}_{len(self._graph.node)}_{index}" for index in range(count)]
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        self._graph.node.append(self._onnx.helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def session(self, output: str, n_threads: int) -> Any:
        from .runtime import open_session

        helper = self._onnx.helper
        self._graph.output.append(self._declare(output, None))
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(RUNTIME_OPS, 1)]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=10)
        return open_session(model.SerializeToString(), n_threads)

    def _declare(self, name: str, dimensions: tuple | None) -> Any:
        onnx = self._onnx
        return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, dimensions)

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        array = value.detach().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)
        self._graph.initializer.append(self._onnx.numpy_helper.from_array(array, name))
        return name
