"""The paper's three models, each on a BiLSTM that starts from word vectors."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import srsly
import torch

from ..nn.bilstm import BiLSTM, BiLSTMShape
from ..nn.pieces import Splitter
from ..nn.text_network import TextNetwork
from ..pipeline.engine import Engine
from ..pipeline.sources import Source
from ..schema import Schema
from .concept_tagger import ConceptNetwork, ConceptShape, ConceptTagger
from .plain_crf import PlainCRF, PlainShape


@dataclass
class PlainCRFSource(Source):
    NETWORK = PlainCRF
    SHAPE = PlainShape

    # A JSON file from each word to its vector.
    vectors: Path | None
    width: int
    shape: Any

    def untrained(self, data: Iterable[str], labels: Schema) -> TextNetwork:
        if self.vectors is None:
            raise ValueError("The paper's models start from word vectors. Pass --paths.glove.")
        if labels.intents:
            raise ValueError("The paper's models have no intents. Drop them from the schema.")
        vectors = srsly.read_json(self.vectors)
        splitter = Splitter.of_whole_words([*data, *vectors]).without_frame()
        table = torch.tensor(list(vectors.values()))
        encoder = BiLSTM(BiLSTMShape(len(splitter), table.shape[1], self.width, word_dropout=0))
        # Trained words would drift away from the unseen values that GloVe put beside them.
        encoder.words.requires_grad_(False)
        encoder.embeddings[[piece for (piece,) in splitter.split(list(vectors))]] = table
        return self.NETWORK(encoder, splitter, self.shape)


class ConceptSource(PlainCRFSource):
    NETWORK = ConceptNetwork  # type: ignore[assignment]
    SHAPE = ConceptShape  # type: ignore[assignment]

    def engine(self, network: Any, quantize: bool) -> Engine:
        return Engine(ConceptTagger(network))
