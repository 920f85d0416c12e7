"""The speed limit for `default`: its base encoder alone, quantized by ONNX Runtime's tools."""

import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime.quantization import quantize_dynamic
from tokenizers import Tokenizer

from ..nn.checkpoints import find_file

_EXPORT = "Xenova/all-MiniLM-L6-v2"
_BATCH_SIZE = 32


class BareEncoder:
    def __init__(self) -> None:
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
