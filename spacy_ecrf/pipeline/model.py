"""The Thinc model: a network that is loaded on first use, and its inference engine."""

import json
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from cachetools import LRUCache
from thinc.api import ArgsKwargs, Model, PyTorchWrapper_v3, get_torch_default_device
from torch import Tensor, nn

from ..decoding.prepared import PreparedSchema
from ..decoding.tagger import Tagger
from ..nn import storage
from ..nn.batch import Lesson, collate, split_lessons, to_device
from ..nn.bilstm import BiLSTM, BiLSTMShape
from ..nn.head import HeadShape
from ..nn.network import Network, negative_log_likelihood
from ..nn.pieces import Splitter
from ..nn.rehearsal import random_episode
from ..schema import Schema, SchemaError

_SCHEMA_CACHE_BYTES = 128 << 20
_NEW_ADAPTER_RANK = 32


class Source:
    """Where a model's first network comes from. A distilled one has no source but its own file."""

    def pretrained(self) -> Network | None:
        return None

    def replayed(self) -> list[Lesson]:
        return []

    def untrained(self, words: Iterable[str]) -> Network:
        raise ValueError("Make this model with `python -m spacy_ecrf distill`, or source it.")


@dataclass
class TransformerSource(Source):
    name: str | None
    base: str | None
    rehearse: bool

    def __post_init__(self) -> None:
        if self.name is None and self.base is None:
            raise ValueError("The model needs a 'name', or a 'base' encoder to train from.")

    def pretrained(self) -> Network | None:
        return None if self.name is None else storage.load_model(self.name, self.base)

    def replayed(self) -> list[Lesson]:
        return random_episode() if self.rehearse and self.name else []

    def untrained(self, words: Iterable[str]) -> Network:
        return storage.new_network(str(self.base), _NEW_ADAPTER_RANK, HeadShape())


@dataclass
class BiLSTMSource(Source):
    embedding_width: int
    width: int

    def untrained(self, words: Iterable[str]) -> Network:
        splitter = Splitter.of_whole_words(words)
        encoder = BiLSTM(BiLSTMShape(len(splitter), self.embedding_width, self.width))
        return Network(encoder, splitter, HeadShape(self.width, key_width=0, residual_scale=1.0))


class Engine:
    """A tagger, and a bounded cache of the schemas that it has prepared."""

    def __init__(self, network: Network, quantize: bool) -> None:
        self.tagger = Tagger(network, quantize)
        self._configured: PreparedSchema | None = None
        self._schemas: LRUCache[str, tuple[PreparedSchema, int]] = LRUCache(
            _SCHEMA_CACHE_BYTES, lambda entry: entry[1]
        )
        self._lock = threading.Lock()

    def configured(self, schema: Schema) -> PreparedSchema:
        prepared = self._configured
        if prepared is None or prepared.schema is not schema:
            prepared = self._configured = self.tagger.prepare(schema.require_labels())
        return prepared

    def own(self, data: Any) -> PreparedSchema:
        """Prepare a Doc's own schema. It is known by its whole content, so none can leak."""
        try:
            key = json.dumps(data)
        except (TypeError, ValueError) as error:
            raise SchemaError(f"doc._.slot_schema must be plain JSON data: {error}.") from None
        with self._lock:
            entry = self._schemas.get(key)
        if entry is None:
            prepared = self.tagger.prepare(Schema.parse(data).require_labels())
            # Indexed lists take about 20 bytes for each character of their JSON.
            size = sum(part.nbytes for part in (*prepared.slots, prepared.intents)) + 20 * len(key)
            entry = prepared, min(size, _SCHEMA_CACHE_BYTES)
            with self._lock:
                self._schemas[key] = entry
        return entry[0]


class Holder(nn.Module):
    """Holds the network once there is one. `add_pipe` never initialises, and a saved pipeline
    brings its own weights, so nothing may be fetched until it is needed."""

    def __init__(self, source: Source, quantize: bool, steps_without_edges: int) -> None:
        super().__init__()
        self.source, self.quantize, self.steps_without_edges = source, quantize, steps_without_edges
        self.network: Network | None = None
        self._engine: Engine | None = None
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
            self.set_network(storage.network_from_bytes(data))
            self.steps_without_edges = 0
        return self

    def set_network(self, network: Network) -> None:
        self.network = network.to(get_torch_default_device())
        self.weights_changed()

    def weights_changed(self) -> None:
        self._engine = None

    def find_network(self) -> Network | None:
        with self._lock:
            if self.network is None and (network := self.source.pretrained()):
                self.set_network(network)
            return self.network

    def require_network(self) -> Network:
        network = self.find_network()
        if network is None:
            raise ValueError(
                "This model has no pretrained weights. Train it with `spacy train`, or call "
                "nlp.initialize() with examples, before using it."
            )
        return network

    def engine(self) -> Engine:
        with self._lock:
            if self._engine is None:
                self._engine = Engine(self.require_network(), self.quantize)
            return self._engine

    def forward(self, lessons: Sequence[Lesson], dropout: float) -> Tensor:
        """Each lesson's loss."""
        network = self.require_network().train(self.training)
        network.set_dropout(dropout)
        batch = to_device(collate(lessons), network.device)
        pieces = to_device(split_lessons(lessons, network.splitter), network.device)
        scores = network(pieces, batch, use_edges=self.steps_without_edges <= 0)
        self.steps_without_edges -= self.training
        self.weights_changed()
        return negative_log_likelihood(scores, batch).float()


def _convert_inputs(
    model: Model, lessons: Sequence[Lesson], is_train: bool
) -> tuple[ArgsKwargs, Callable]:
    return ArgsKwargs((lessons, model.attrs["dropout_rate"]), {}), lambda gradients: []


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
