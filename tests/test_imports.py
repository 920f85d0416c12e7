"""What is imported, when, and by what."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import spacy_ecrf


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import spacy_ecrf.pretraining.train, spacy_ecrf.decoding.tagger", "spacy thinc srsly"),
        ("import spacy; spacy.blank('en')", "spacy_ecrf.nn onnxruntime tokenizers huggingface_hub"),
        (
            "import spacy; spacy.blank('en').add_pipe('ecrf')",
            "transformers spacy_ecrf.benchmarks spacy_ecrf.pretraining spacy_ecrf.paper",
        ),
    ],
)
def test_nothing_is_imported_before_it_is_needed(code, absent):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not set(absent.split()) & set(loaded)


LAYERS = [
    "limits heat_map files msgpack_hooks extensions tokenizer",
    "values",
    "schema",
    "matching",
    "windows",
    "nn",
    "decoding corpus",
    "pretraining pipeline",
    "paper capsule structured pairs",
    "registry",
    "reports distillation",
    "cli benchmarks",
    "__main__ templates",
]


def test_imports_go_one_way():
    depth = {name: index for index, names in enumerate(LAYERS) for name in names.split()}
    package = Path(spacy_ecrf.__file__).parent
    for path in package.rglob("*.py"):
        parts = path.relative_to(package).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                source = ".".join(("spacy_ecrf", *parts[:-1]))
                target = resolve_name("." * node.level + (node.module or ""), source)
                root, layer, *_ = f"{target}.{node.names[0].name}".split(".")
                if root == "spacy_ecrf" and layer in depth and layer != parts[0]:
                    assert depth[layer] < depth[parts[0]], f"{path} imports {target}"


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads under /proc")
def test_onnx_runtime_starts_no_telemetry_thread():
    count = "print(len(os.listdir('/proc/self/task')), 'ORT_DISABLE_TELEMETRY' in os.environ)"
    code = f"import os, numpy; {count}; import spacy_ecrf.nn.runtime; {count}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    before, after = done.stdout.splitlines()
    assert before == after
