"""Muon (Jordan et al. 2024) for the adapters: steps along an orthogonalised momentum.

torch's own works in bfloat16, which is very slow on processors that lack it, and on one matrix
at a time, which leaves a GPU idle.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.9
# The size of a step, as a share of the learning rate: about what Adam's is.
_STEP_SIZE = 0.2
# The authors' polynomial, and how often it is applied.
_COEFFICIENTS = 3.4445, -4.7750, 2.0315
_ITERATIONS = 5


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            if matrix.grad is not None:
                by_shape[matrix.shape].append(matrix)
        for shape, matrices in by_shape.items():
            gradients = torch.stack([matrix.grad for matrix in matrices])
            momentum = self.state[matrices[0]].setdefault("momentum", torch.zeros_like(gradients))
            momentum.lerp_(gradients, 1 - _MOMENTUM)
            directions = orthogonalize(gradients.lerp(momentum, _MOMENTUM)).contiguous()
            size = group["lr"] * _STEP_SIZE * max(shape) ** 0.5
            torch._foreach_mul_(matrices, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_sub_(matrices, directions.unbind(), alpha=size)


def orthogonalize(matrices: Tensor) -> Tensor:
    """Bring every singular value near 1, except the negligible ones, by Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalize(matrices.mT).mT
    linear, cubic, quintic = _COEFFICIENTS
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(_ITERATIONS):
        square = matrices @ matrices.mT
        factor = torch.baddbmm(square, square, square, beta=cubic, alpha=quintic)
        matrices = torch.baddbmm(matrices, factor, matrices, beta=linear)
    return matrices
