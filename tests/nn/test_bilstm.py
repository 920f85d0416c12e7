import numpy as np
import torch

from spacy_ecrf.nn.bilstm import BiLSTM, BiLSTMShape, CompiledBiLSTM


@torch.no_grad()
def test_padded_and_compiled_forms_match_torch_on_each_text_alone():
    torch.manual_seed(0)
    encoder, lengths = BiLSTM(BiLSTMShape(20, 6, 10)).eval(), [3, 1, 7, 3]
    ids = torch.randint(20, (sum(lengths),))
    texts = ids.split(lengths)
    expected = [encoder.lstm(encoder.words(text))[0] for text in texts]
    assert torch.allclose(encoder(ids, lengths, len(lengths)), torch.cat(expected), atol=1e-6)
    compiled = CompiledBiLSTM(encoder, 1)(np.stack([texts[0], texts[3]]))
    assert np.allclose(compiled, np.stack([expected[0], expected[3]]), atol=1e-5)
