"""What speed is measured against, besides spaCy's `ner`."""

import tempfile
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer

from ..nn.graph import RUNTIME_OPS, Graph
from ..nn.hub import find_file
from ..nn.pieces import Splitter
from ..nn.runtime import onnxruntime
from .timing import best_times

_EXPORT = "Xenova/all-MiniLM-L6-v2"
_BATCH_SIZE = 32
_GLINER_BATCH_SIZE = 8
_DEBERTA_V3_SMALL = {
    "num_hidden_layers": 6,
    "hidden_size": 768,
    "intermediate_size": 3072,
    "num_attention_heads": 12,
    "relative_attention": True,
    "position_buckets": 256,
    "share_att_key": True,
    "pos_att_type": ["p2c", "c2p"],
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
}


class BareEncoder:
    """The base encoder of `default` alone, quantized by ONNX Runtime's own tools."""

    def __init__(self) -> None:
        from onnxruntime.quantization import quantize_dynamic

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        with tempfile.TemporaryDirectory() as folder:
            quantized = Path(folder, "int8.onnx")
            quantize_dynamic(find_file(_EXPORT, "onnx/model.onnx"), quantized)
            self.session = onnxruntime.InferenceSession(quantized.read_bytes(), options)
        self.tokenizer = Tokenizer.from_file(str(find_file(_EXPORT, "tokenizer.json")))
        self.tokenizer.no_padding()

    def __call__(self, texts: list[str]) -> None:
        """Sorted by length in pieces, so that it pads as little as batches of this size can."""
        sequences = sorted((self.tokenizer.encode(text).ids for text in texts), key=len)
        for start in range(0, len(sequences), _BATCH_SIZE):
            batch = sequences[start : start + _BATCH_SIZE]
            ids = np.array([row + [0] * (len(batch[-1]) - len(row)) for row in batch])
            inputs = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": ids * 0}
            self.session.run(None, inputs)


class GlinerShape:
    """The encoder of GLiNER small, DeBERTa-v3-small, with random weights, in float32 as it ships.

    It reads a prompt of labels before each text. GLiNER's LSTM and span layers are left out.
    """

    def __init__(self, labels: list[str], splitter: Splitter) -> None:
        from transformers import DebertaV2Config, DebertaV2Model

        config = DebertaV2Config.from_dict(_DEBERTA_V3_SMALL)
        self.model, self.splitter = DebertaV2Model(config).eval(), splitter
        # "|" stands for the marker before each label, the one after the last, [CLS] and [SEP].
        self.prompt = [word for label in labels for word in ("|", *label.split())] + ["|"] * 3

    @torch.inference_mode()
    def __call__(self, texts: list[str]) -> None:
        splits = (self.splitter.split(self.prompt + text.split()) for text in texts)
        rows = sorted((torch.tensor(sum(split, ())) for split in splits), key=len)
        for start in range(0, len(rows), _GLINER_BATCH_SIZE):
            ids = torch.nn.utils.rnn.pad_sequence(rows[start : start + _GLINER_BATCH_SIZE], True)
            self.model(ids, ids.sign())


def int8_operations_a_second() -> float:
    """The rate of one large int8 matrix product in ONNX Runtime."""
    size, graph, one = 768, Graph(), np.float32(1)
    levels = graph.op("QuantizeLinear", graph.input("inputs", size, size), one)
    weights = np.ones((size, 4 * size), np.int8)
    product = graph.op("MatMulIntegerToFloat", levels, weights, one, one, domain=RUNTIME_OPS)
    session, inputs = graph.session(product, 1), {"inputs": np.ones((size, size), np.float32)}
    return 2 * size * weights.size / best_times(lambda: session.run(None, inputs))[0]
