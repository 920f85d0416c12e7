"""A network's two stored forms. Neither holds a pickle.

A model folder has what this project trained, and names the base encoder that it fits.
The byte form, for saved pipelines, has everything, and so needs no download.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError

from .bilstm import BiLSTM, BiLSTMShape
from .checkpoints import read_transformer
from .head import HeadShape
from .hub import find_file
from .network import Network
from .pieces import Splitter
from .text_network import TextNetwork
from .transformer import Transformer, TransformerShape

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent.parent / "weights"
MANIFEST, WEIGHTS = "model.json", "weights.safetensors"
_KEPT_UNITS = "kept_units"


def new_network(base: str, rank: int, head: HeadShape, revision: str | None = None) -> Network:
    """An untrained adapter and head on a Hugging Face encoder."""
    encoder = read_transformer(base, rank, revision)
    tokenizer = find_file(base, "tokenizer.json", revision).read_text("utf-8")
    return Network(encoder, Splitter(tokenizer), head)


def trained_state(network: Network) -> dict[str, torch.Tensor]:
    return {
        name: parameter.detach()
        for name, parameter in network.named_parameters()
        if parameter.requires_grad or name.startswith("head.")
    }


def save_model(network: Network, folder: Path, base: str) -> None:
    assert isinstance(network.encoder, Transformer)
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = find_file(base, "model.safetensors")
    manifest = {
        "format": FORMAT_VERSION,
        "base": base,
        # The hub's cache names each snapshot's folder after its commit.
        "revision": None if Path(base).is_dir() else checkpoint.parent.name,
        "sha256": _digest(checkpoint),
        "rank": network.encoder.rank,
        "framed": bool(network.splitter.prefix or network.splitter.suffix),
        "head": asdict(network.head.shape),
    }
    state = {name: tensor.half().cpu() for name, tensor in trained_state(network).items()}
    if network.encoder.kept_units is not None:
        state[_KEPT_UNITS] = network.encoder.kept_units.short().cpu()
    (folder / WEIGHTS).write_bytes(safetensors.torch.save(state))
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")


def find_model(name: str) -> Path:
    shipped = sorted(path.parent.name for path in SHIPPED.glob(f"*/{MANIFEST}"))
    folder = SHIPPED / name if name in shipped else Path(name)
    if not (folder / MANIFEST).is_file():
        raise ValueError(
            f"There is no model '{name}'. Choose {', '.join(shipped)}, or a folder that holds "
            f"{MANIFEST} and {WEIGHTS}."
        )
    return folder


def load_model(name: str, base: str | None = None) -> Network:
    """Load a shipped model or a model folder. `base` is a local copy of its base encoder."""
    folder = find_model(name)
    manifest = read_manifest((folder / MANIFEST).read_bytes(), folder / MANIFEST)
    base, revision = base or manifest["base"], manifest["revision"]
    network = new_network(base, manifest["rank"], HeadShape(**manifest["head"]), revision)
    checkpoint = find_file(base, "model.safetensors", revision)
    if _digest(checkpoint) != manifest["sha256"]:
        raise ValueError(
            f"{checkpoint} is not the encoder that the model '{name}' was trained on. "
            f"Replace it with a fresh copy of {manifest['base']}."
        )
    state = read_tensors((folder / WEIGHTS).read_bytes(), folder / WEIGHTS)
    if not manifest["framed"]:
        network.splitter = network.splitter.without_frame()
    if _KEPT_UNITS in state:
        assert isinstance(network.encoder, Transformer)
        network.encoder.keep_units(state.pop(_KEPT_UNITS).long())
    if state.keys() != trained_state(network).keys():
        raise ValueError(f"{folder / WEIGHTS} does not fit {MANIFEST}. Restore both files.")
    network.load_state_dict(state, strict=False)
    return network.eval()


def network_to_bytes(network: TextNetwork) -> bytes:
    encoder = network.encoder
    description = {
        "format": FORMAT_VERSION,
        "encoder": asdict(encoder.shape),
        "rank": encoder.rank if isinstance(encoder, Transformer) else None,
        "head": asdict(network.shape),
        "tokenizer": network.splitter.to_json(),
        "labels": network.splitter.known_labels,
    }
    state = {name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}
    text = bytearray(json.dumps(description).encode())
    return safetensors.torch.save(
        state | {"description": torch.frombuffer(text, dtype=torch.uint8)}
    )


def network_from_bytes(data: bytes, build: Callable[[dict[str, Any]], TextNetwork]) -> TextNetwork:
    """`build` makes the network, with any weights, from the description that was saved."""
    state = read_tensors(data, "The saved model")
    if "description" not in state:
        raise ValueError("The saved model was not written by spacy_ecrf.")
    description = read_manifest(state.pop("description").numpy().tobytes(), "The saved model")
    try:
        network = build(description)
    except TypeError:
        raise ValueError("The saved model is not of the architecture in its config.") from None
    network.load_state_dict(state, assign=True)
    return network.eval()


def stored_encoder(description: dict[str, Any]) -> Transformer | BiLSTM:
    shape, rank = description["encoder"], description["rank"]
    if rank is None:
        return BiLSTM(BiLSTMShape(**shape))
    return Transformer(TransformerShape(**shape), rank)


def stored_splitter(description: dict[str, Any]) -> Splitter:
    return Splitter(description["tokenizer"], description.get("labels"))


def read_manifest(data: bytes, source: Any) -> dict[str, Any]:
    """JSON that carries a format version."""
    try:
        manifest = json.loads(data)
    except ValueError as error:
        raise damaged(source, error) from None
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format"), int):
        raise ValueError(f"{source} was not written by spacy_ecrf.")
    if manifest["format"] > FORMAT_VERSION:
        raise ValueError(f"{source} was written by a newer spacy_ecrf. Upgrade spacy_ecrf.")
    return manifest


def read_tensors(data: bytes, source: Any) -> dict[str, torch.Tensor]:
    try:
        return safetensors.torch.load(data)
    except SafetensorError as error:
        raise damaged(source, error) from None


def damaged(source: Any, cause: Any) -> ValueError:
    return ValueError(f"{source} is damaged or cut short ({cause}). Copy it again.")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
