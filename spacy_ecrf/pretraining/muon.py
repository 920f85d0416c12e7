"""Muon (Jordan et al. 2024) for the adapters: steps along an orthogonalised momentum.

torch's own works in bfloat16, which is very slow on processors that lack it.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.9
# The size of a step, as a share of the learning rate: about what Adam's is.
_STEP_SIZE = 0.2


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is not None:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                direction = orthogonalize(matrix.grad.lerp(momentum, _MOMENTUM))
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(direction, alpha=group["lr"] * _STEP_SIZE * max(matrix.shape) ** 0.5)


def orthogonalize(matrix: Tensor) -> Tensor:
    """Set every singular value to 1, except the negligible ones. Quick if one side is short."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalize(matrix.T).T
    squares, basis = torch.linalg.eigh(matrix @ matrix.T)
    return (basis * squares.clamp(min=squares[-1] * 1e-5 + 1e-30).rsqrt()) @ basis.T @ matrix
