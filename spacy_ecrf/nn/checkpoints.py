"""Read a Hugging Face checkpoint, from the hub or a folder, into our transformer."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from .hub import find_file
from .transformer import Transformer, TransformerShape


class Family(NamedTuple):
    """Where a family of checkpoints keeps each of our modules."""

    layer: str
    modules: dict[str, tuple[str, ...]]
    norm: str = "embeddings.LayerNorm"
    pieces: str = "embeddings.word_embeddings"
    distances: str | None = None
    first_position: int = 0


_BERT_MODULES = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "expand": ("intermediate.dense",),
    "contract": ("output.dense",),
    "output_norm": ("output.LayerNorm",),
}
_MPNET_MODULES = _BERT_MODULES | {
    "qkv": tuple(f"attention.attn.{part}" for part in "qkv"),
    "mix": ("attention.attn.o",),
    "attention_norm": ("attention.LayerNorm",),
}
_T5_MODULES = {
    "qkv": tuple(f"layer.0.SelfAttention.{part}" for part in "qkv"),
    "mix": ("layer.0.SelfAttention.o",),
    "attention_norm": ("layer.0.layer_norm",),
    "gate": ("layer.1.DenseReluDense.wi_0",),
    "expand": ("layer.1.DenseReluDense.wi_1",),
    "contract": ("layer.1.DenseReluDense.wo",),
    "output_norm": ("layer.1.layer_norm",),
}
FAMILIES = {
    "bert": Family("encoder.layer", _BERT_MODULES),
    "roberta": Family("encoder.layer", _BERT_MODULES, first_position=2),
    "xlm-roberta": Family("encoder.layer", _BERT_MODULES, first_position=2),
    "mpnet": Family(
        "encoder.layer",
        _MPNET_MODULES,
        distances="encoder.relative_attention_bias",
        first_position=2,
    ),
    "t5": Family(
        "encoder.block",
        _T5_MODULES,
        norm="encoder.final_layer_norm",
        pieces="shared",
        distances="encoder.block.0.layer.0.SelfAttention.relative_attention_bias",
    ),
}


def read_transformer(base: str, rank: int, revision: str | None = None) -> Transformer:
    config = json.loads(find_file(base, "config.json", revision).read_text("utf-8"))
    shape = _read_shape(base, config)
    path = find_file(base, "model.safetensors", revision)
    try:
        with safe_open(path, "pt") as file:
            # Checkpoints that were saved with a task head prefix the encoder's names.
            stored = {_plain_name(name): name for name in file.keys()}  # noqa: SIM118
            state = _rename(
                lambda name: file.get_tensor(stored[name]).float() if name in stored else None,
                FAMILIES[config["model_type"]],
                shape,
            )
    except SafetensorError as error:
        raise ValueError(f"{path} is damaged ({error}). Delete it and fetch it again.") from None
    transformer = Transformer(shape, rank)
    for name, tensor in state.items():
        transformer.get_parameter(name).data = tensor
    return transformer


def _plain_name(name: str) -> str:
    for prefix in ("bert.", "roberta.", "mpnet."):
        name = name.removeprefix(prefix)
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


def _read_shape(base: str, config: dict[str, Any]) -> TransformerShape:
    kind = config.get("model_type")
    activation = config.get("hidden_act", config.get("feed_forward_proj"))
    if kind not in FAMILIES or activation not in ("gelu", "gated-gelu"):
        raise ValueError(
            f"The encoder '{base}' is of type {kind} with {activation} units. "
            f"Use one with GELU units, of type {', '.join(FAMILIES)}."
        )
    family = FAMILIES[kind]
    if kind == "t5":
        keys = ["d_model", "num_layers", "num_heads", "d_ff", "layer_norm_epsilon"]
        n_positions = 0
    else:
        keys = ["hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size"]
        keys.append("layer_norm_eps")
        n_positions = config["max_position_embeddings"] - family.first_position
    sizes = [config[key] for key in ("vocab_size", *keys)]
    sizes += [n_positions, family.distances is not None, kind == "t5"]
    return TransformerShape(*sizes)


def _rename(
    read: Callable[[str], Tensor | None], family: Family, shape: TransformerShape
) -> dict[str, Tensor]:
    def weight(module: str) -> Tensor:
        tensor = read(f"{module}.weight")
        if tensor is None:
            raise ValueError(f"The encoder's checkpoint has no {module}.weight.")
        return tensor

    state = {"pieces": weight(family.pieces)}
    if shape.n_positions:
        # Every text is one segment, so the first segment's vector folds into the positions.
        segments = read("embeddings.token_type_embeddings.weight")
        positions = weight("embeddings.position_embeddings")[family.first_position :]
        state["positions"] = positions if segments is None else positions + segments[0]
    if family.distances:
        state["distances"] = weight(family.distances)
    modules: dict[str, list[str]] = {"stack.norm": [family.norm]}
    for index in range(shape.n_layers):
        for ours, theirs in family.modules.items():
            parts = [f"{family.layer}.{index}.{part}" for part in theirs]
            modules[f"stack.layers.{index}.{ours}"] = parts
    for ours, parts in modules.items():
        weights = [weight(part) for part in parts]
        state[f"{ours}.weight"] = torch.cat(weights) if len(parts) > 1 else weights[0]
        biases = [bias for part in parts if (bias := read(f"{part}.bias")) is not None]
        if biases:
            state[f"{ours}.bias"] = torch.cat(biases)
    return state
