"""Capsule-NLU on a new BiLSTM, or on the encoder of a pretrained model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from torch import nn

from ..nn.bilstm import new_bilstm
from ..nn.storage import load_model
from ..pipeline.engine import Engine
from ..pipeline.sources import Source
from ..schema import Schema
from .network import CapsuleNetwork, CapsuleShape
from .tagger import CapsuleTagger


@dataclass
class CapsuleSource(Source):
    NETWORK = CapsuleNetwork
    SHAPE = CapsuleShape

    encoder: str | None
    embedding_width: int
    width: int
    shape: CapsuleShape

    def __post_init__(self) -> None:
        if self.shape.iterations < 2:
            raise ValueError(
                "iterations must be at least 2: the first only shares words out evenly."
            )

    def untrained(self, data: Iterable[str], labels: Schema) -> CapsuleNetwork:
        slots, intents = ([label.name for label in own] for own in (labels.slots, labels.intents))
        shape = replace(self.shape, slots=slots, intents=intents)
        if self.encoder is None:
            encoder, splitter = new_bilstm(data, self.embedding_width, self.width)
            # A rare word gets few steps, which must soon outweigh its random start.
            nn.init.normal_(encoder.embeddings, std=0.05)
            return CapsuleNetwork(encoder, splitter, shape)
        pretrained = load_model(self.encoder)
        return CapsuleNetwork(pretrained.encoder, pretrained.splitter, shape)

    def engine(self, network: Any, quantize: bool) -> Engine:
        return Engine(CapsuleTagger(network, quantize))
