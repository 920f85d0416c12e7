"""Multiply by the frozen weights in int8, both ways (Wortsman et al. 2023, SwitchBack).

The adapters and their gradients stay in float32.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from ..nn.transformer import AdaptedLinear


def use_int8_products(network: nn.Module) -> None:
    for module in network.modules():
        if isinstance(module, AdaptedLinear):
            forward = partial(_forward, module, *_quantized(module.weight))
            module.forward = forward  # type: ignore[method-assign]


def _forward(module: AdaptedLinear, levels: Tensor, steps: Tensor, inputs: Tensor) -> Tensor:
    trained = module.bias, module.down, module.up
    outputs = _Product.apply(inputs.flatten(0, -2), levels, steps.T, *trained)
    return outputs.unflatten(0, inputs.shape[:-1])


def _quantized(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Levels, and the size of each row's step."""
    peaks = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    steps = peaks.clamp(min=1e-30) / 127
    return (rows * steps.reciprocal()).round_().to(torch.int8), steps


def _times(rows: Tensor, levels: Tensor) -> Tensor:
    own, steps = _quantized(rows)
    return torch._int_mm(own, levels).float().mul_(steps)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, *weights: Tensor) -> Tensor:
        levels, steps, bias, down, up = weights
        narrow = inputs @ down.T
        ctx.save_for_backward(inputs, narrow, *weights)
        outputs = _times(inputs, levels.T)
        return torch.addcmul(bias, outputs, steps, out=outputs).addmm_(narrow, up.T)

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple:  # type: ignore[override]
        inputs, narrow, levels, steps, _, down, up = ctx.saved_tensors
        inner = outer @ up
        for_inputs = _times(outer * steps, levels).addmm_(inner, down)
        return for_inputs, None, None, outer.sum(0), inner.T @ inputs, outer.T @ narrow
