"""Our transformer, and its int8 form, against the `transformers` library."""

import json

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import save_file

from spacy_ecrf.nn.checkpoints import read_transformer
from spacy_ecrf.nn.int8 import Int8Transformer

SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4}
SIZES |= {"num_hidden_layers": 2, "vocab_size": 50, "initializer_range": 0.2}
T5_SIZES = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_heads": 4, "num_layers": 2, "vocab_size": 50}
REFERENCES = {
    "bert": lambda: transformers.BertModel(transformers.BertConfig(**SIZES)),
    "roberta": lambda: transformers.RobertaModel(transformers.RobertaConfig(**SIZES)),
    "mpnet": lambda: transformers.MPNetModel(transformers.MPNetConfig(**SIZES)),
    "t5": lambda: transformers.T5EncoderModel(
        transformers.T5Config(feed_forward_proj="gated-gelu", **T5_SIZES)
    ),
}


@pytest.fixture(params=REFERENCES)
def pair(request, tmp_path):
    torch.manual_seed(0)
    reference = REFERENCES[request.param]().eval()
    reference.config.save_pretrained(tmp_path)
    state = {name: tensor.clone() for name, tensor in reference.state_dict().items()}
    save_file(state, tmp_path / "model.safetensors")
    return read_transformer(str(tmp_path), rank=4).eval(), reference


@torch.no_grad()
def test_packed_sequences_match_the_reference(pair):
    ours, reference = pair
    lengths = [3, 150, 7, 1, 20]
    ids = torch.randint(2, 50, (sum(lengths),))
    expected = torch.cat([reference(part[None])[0][0] for part in ids.split(lengths)])
    assert torch.allclose(ours(ids, lengths, len(lengths)), expected, atol=1e-4)


@torch.no_grad()
def test_int8_has_the_adapter_merged_and_ignores_the_batch(pair):
    ours, _ = pair
    ids = torch.randint(2, 50, (5, 11))
    unadapted = ours(ids[0], [11], 1).numpy()
    for name, parameter in ours.named_parameters():
        if name.endswith(".up"):
            parameter.normal_(std=0.3)
    expected, int8 = ours(ids[0], [11], 1).numpy(), Int8Transformer(ours, 1)
    together, alone = int8(ids.numpy())[0], int8(ids[:1].numpy())[0]
    assert np.array_equal(together, alone)
    assert np.linalg.norm(alone - expected) < 0.2 * np.linalg.norm(unadapted - expected)


def test_an_unsupported_encoder_is_named(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    with pytest.raises(ValueError, match="gpt2.*bert"):
        read_transformer(str(tmp_path), rank=4)
