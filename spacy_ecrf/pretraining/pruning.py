"""Choose which feed-forward units a pruned encoder keeps."""

import torch
from torch import Tensor, nn

from ..nn.batch import Pieces
from ..nn.network import Network
from ..nn.transformer import Transformer


@torch.no_grad()
def prune(network: Network, sample: Pieces, n_units: int) -> None:
    """Keep the units that move the layer's output most. The others' mean goes into its bias."""
    assert isinstance(network.encoder, Transformer)
    outputs = [layer.contract for layer in network.encoder.layers]
    activations: list[Tensor] = []

    def record(module: nn.Module, inputs: tuple[Tensor]) -> None:
        activations.append(inputs[0].flatten(0, 1).float())

    hooks = [output.register_forward_pre_hook(record) for output in outputs]
    network.eval().encode(sample.ids, sample.lengths, sample.n_texts)
    kept = []
    for hook, output, active in zip(hooks, outputs, activations):
        hook.remove()
        units = (active.std(0) * output.weight.norm(dim=0)).topk(n_units).indices.sort().values
        output.bias.add_(output.weight @ active.mean(0).index_fill(0, units, 0))
        kept.append(units)
    network.encoder.keep_units(torch.stack(kept))
