"""Each of these needs a fresh interpreter."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import spacy_ecrf.pretraining.train, spacy_ecrf.decoding.tagger", "spacy thinc srsly"),
        ("import spacy; spacy.blank('en')", "spacy_ecrf.nn onnxruntime tokenizers huggingface_hub"),
        (
            "import spacy; spacy.blank('en').add_pipe('ecrf')",
            "transformers spacy_ecrf.benchmarks spacy_ecrf.pretraining",
        ),
    ],
)
def test_nothing_is_imported_before_it_is_needed(code, absent):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not set(absent.split()) & set(loaded)
