"""The Thinc model: a network that is loaded on first use, and its inference engine."""

import threading
from collections import UserList
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from thinc.api import ArgsKwargs, Model, PyTorchWrapper_v3, get_torch_default_device
from torch import Tensor, nn

from ..nn import storage
from ..nn.text_network import TextNetwork
from .sources import Source

_ANCHORED_STEPS = 250
_MOST_ANCHORED = 0.5


class Holder(nn.Module):
    """Holds the network once there is one. `add_pipe` never initialises, and a saved pipeline
    brings its own weights, so nothing may be fetched until it is needed."""

    def __init__(self, source: Source, quantize: bool, steps_without_edges: int) -> None:
        super().__init__()
        self.source, self.quantize, self.steps_without_edges = source, quantize, steps_without_edges
        self.network: TextNetwork | None = None
        self._starting_weights: dict[str, Tensor] = {}
        self._n_steps = 0
        # Thinc keeps its device for each thread, and the first text may come on another. Only CUDA
        # is used, since the chain needs float64, which Apple's GPUs lack.
        device = get_torch_default_device()
        self.device = device if device.type == "cuda" else torch.device("cpu")
        self._engine: Any = None
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple:
        # As bytes: multiprocessing would move tensors to shared memory, under the engine's feet.
        data = b"" if self.network is None else self.to_bytes()
        return Holder, (self.source, self.quantize, self.steps_without_edges), data

    def __setstate__(self, data: Any) -> None:
        self.from_bytes(data)

    def to_bytes(self) -> bytes:
        network = self.find_network()
        return b"" if network is None else storage.network_to_bytes(network)

    def from_bytes(self, data: bytes, device: torch.device | None = None) -> "Holder":
        if data:
            self.set_network(storage.network_from_bytes(data, self.source.rebuild))
            self.steps_without_edges = 0
        return self

    def set_network(self, network: TextNetwork) -> None:
        self.network, self._starting_weights = network.to(self.device), {}
        self.weights_changed()

    def stepped(self) -> None:
        self._n_steps += 1
        self.weights_changed()

    def weights_changed(self) -> None:
        self._engine = None

    def find_network(self) -> TextNetwork | None:
        with self._lock:
            if self.network is None and (network := self.source.pretrained()):
                self.set_network(network)
            return self.network

    def require_network(self) -> Any:
        network = self.find_network()
        if network is None:
            raise ValueError(
                "This model has no pretrained weights. Train it with `spacy train`, or call "
                "nlp.initialize() with examples, before using it."
            )
        return network

    def engine(self) -> Any:
        with self._lock:
            if self._engine is None:
                self._engine = self.source.engine(self.require_network(), self.quantize)
            return self._engine

    def anchored(self, name: str, weight: Tensor) -> Tensor:
        """Move a trained weight part of the way back to where it started (Wortsman et al. 2022).

        A short run forgets most, since replay has had no time to mend what its first steps
        broke. After a long one, going back costs accuracy. So the share falls as steps are taken.
        """
        start, anchor = self._starting_weights.get(name), self.source.anchor
        share = min(anchor * _ANCHORED_STEPS / max(self._n_steps, 1), max(anchor, _MOST_ANCHORED))
        return weight if start is None else weight.lerp(start, share)

    def forward(self, lessons: Sequence[Any], dropout: float) -> Tensor:
        network = self.require_network().train(self.training)
        if self.source.anchor and not self._starting_weights:
            trained = ((name, x) for name, x in self.named_parameters() if x.requires_grad)
            self._starting_weights = {name: weight.detach().clone() for name, weight in trained}
        network.set_dropout(dropout)
        with _without_gradients(self.source.held_still(network, self._n_steps)):
            losses = network.losses(lessons, use_edges=self.steps_without_edges <= 0)
        self.steps_without_edges -= self.training
        self.weights_changed()
        return losses.float()


@contextmanager
def _without_gradients(weights: list[Tensor]) -> Iterator[None]:
    for weight in weights:
        weight.requires_grad_(False)
    try:
        yield
    finally:
        for weight in weights:
            weight.requires_grad_(True)


def _convert_inputs(
    model: Model, lessons: Sequence[Any], is_train: bool
) -> tuple[ArgsKwargs, Callable]:
    # Thinc searches every nested list and tuple for tensors, but not a UserList.
    return ArgsKwargs((UserList(lessons), model.attrs["dropout_rate"]), {}), lambda gradients: []


def build_model(source: Source, quantize: bool, steps_without_edges: int = 0) -> Model:
    """A model from lessons to their losses. Predictions come from `holder_of(model).engine()`."""
    model = PyTorchWrapper_v3(
        Holder(source, quantize, steps_without_edges),
        convert_inputs=_convert_inputs,
        serialize_model=Holder.to_bytes,
        deserialize_model=Holder.from_bytes,
    )
    model.attrs["dropout_rate"] = 0.0
    return model


def holder_of(model: Model) -> Holder:
    return model.shims[0]._model
