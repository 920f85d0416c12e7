"""For each architecture: where its network comes from, and what runs it on texts."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..decoding.tagger import Tagger
from ..nn import storage
from ..nn.batch import Lesson
from ..nn.bilstm import new_bilstm
from ..nn.head import HeadShape
from ..nn.network import Network
from ..nn.rehearsal import random_episode
from ..nn.text_network import TextNetwork
from .engine import Engine

_NEW_ADAPTER_RANK = 32


class Source:
    """As it stands, that of a distilled elastic CRF, which comes only from its own file."""

    NETWORK: Any = Network
    SHAPE: Any = HeadShape
    anchor = 0.0

    def pretrained(self) -> Network | None:
        return None

    def held_still(self, network: Any, step: int) -> list[Tensor]:
        """The weights that this step must not train."""
        return []

    def replayed(self) -> list[Lesson]:
        return []

    def untrained(self, data: Any, labels: Any) -> TextNetwork:
        """From the training data's words and a schema, or its questions and an intent graph."""
        raise ValueError("Make this model with `python -m spacy_ecrf distill`, or source it.")

    def rebuild(self, description: dict[str, Any]) -> TextNetwork:
        parts = storage.stored_encoder(description), storage.stored_splitter(description)
        return self.NETWORK(*parts, self.SHAPE(**description["head"]))

    def engine(self, network: Any, quantize: bool) -> Any:
        return Engine(Tagger(network, quantize))


@dataclass
class TransformerSource(Source):
    name: str | None
    base: str | None
    rehearse: bool
    anchor: float = 0.0
    gentle_steps: int = 0

    def __post_init__(self) -> None:
        if self.name is None and self.base is None:
            raise ValueError("The model needs a 'name', or a 'base' encoder to train from.")
        if not 0 <= self.anchor < 1:
            raise ValueError(f"anchor must be from 0 to below 1, not {self.anchor}.")
        # A new adapter and head know nothing that is worth keeping.
        self.anchor *= self.name is not None

    def pretrained(self) -> Network | None:
        return None if self.name is None else storage.load_model(self.name, self.base)

    def held_still(self, network: Any, step: int) -> list[Tensor]:
        """Changes to the lower layers, biases and norms do most harm to other domains."""
        if self.name is None or step >= self.gentle_steps:
            return []
        layers = network.encoder.layers
        lower = {weight for layer in layers[: len(layers) // 2] for weight in layer.parameters()}
        trained = (weight for weight in network.encoder.parameters() if weight.requires_grad)
        return [weight for weight in trained if weight in lower or weight.dim() == 1]

    def replayed(self) -> list[Lesson]:
        return random_episode() if self.rehearse and self.name else []

    def untrained(self, data: Iterable[str], labels: Any) -> Network:
        return storage.new_network(str(self.base), _NEW_ADAPTER_RANK, HeadShape())


@dataclass
class BiLSTMSource(Source):
    embedding_width: int
    width: int

    def untrained(self, data: Iterable[str], labels: Any) -> Network:
        encoder, splitter = new_bilstm(data, self.embedding_width, self.width)
        return Network(encoder, splitter, HeadShape(self.width, key_width=0, residual_scale=1.0))
