"""Fit a base encoder to a sample of the data, before its first training step."""

import torch
from torch import Tensor, nn

from ..nn.batch import Pieces
from ..nn.network import Network
from ..nn.transformer import AdaptedLinear, Transformer

# BERT's weights are below this size, and T5's up to nine times above it.
_USUAL_WEIGHT = 0.1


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


@torch.no_grad()
def standardize(network: Network, sample: Pieces) -> None:
    """Centre and scale the states. Many encoders put all of them in one narrow cone, where the
    head's cosines tell nothing apart."""
    encoder = network.encoder
    assert isinstance(encoder, Transformer)
    states = network.eval().encode(sample.ids, sample.lengths, sample.n_texts)
    norm = encoder.stack.norm if encoder.stack.norm_last else encoder.layers[-1].output_norm
    assert isinstance(norm, nn.LayerNorm | nn.RMSNorm)
    if isinstance(norm, nn.LayerNorm):
        states -= (centre := states.mean(0))
    squares = states.square().mean(0)
    # Some dimensions are constant, and must stay small.
    gain = (squares / squares.mean()).clamp(min=0.1).rsqrt()
    norm.weight.mul_(gain)
    if isinstance(norm, nn.LayerNorm):
        norm.bias.sub_(centre).mul_(gain)


@torch.no_grad()
def scale_adapters(network: Network) -> None:
    """Let each adapter move in proportion to the weights that it adapts."""
    for module in network.encoder.modules():
        if isinstance(module, AdaptedLinear):
            # By the smaller rows: T5's queries share a matrix with far larger keys and values.
            size = module.weight.square().mean(1).sqrt().quantile(0.25)
            module.down.mul_((size / _USUAL_WEIGHT).clamp(min=1))


def freeze_below(network: Network, n_layers: int) -> None:
    """Stop gradients above the lowest layers, which saves half of those layers' cost."""
    assert isinstance(network.encoder, Transformer)
    network.encoder.layers[n_layers - 1].register_forward_hook(lambda _, __, out: out.detach())
