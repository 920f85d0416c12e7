"""The built wheel, with the shipped weights, used from outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TAG_SAVED = "-m spacy_ecrf tag --pipeline saved"
SAVE = """
import spacy, spacy_ecrf
assert "site" in spacy_ecrf.__path__[0].split("/")
nlp = spacy.blank("en")
nlp.add_pipe("ecrf", config={"slots": {"origin": "city of departure"}})
nlp.to_disk("saved")
doc = nlp("from Leeds")
print(doc.spans["slots"][0]._.slot_score)
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    shutil.copytree(ROOT / "spacy_ecrf", folder / "source/spacy_ecrf")
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE", "NOTICE.md"):
        shutil.copy(ROOT / name, folder / "source")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, "source"]
    subprocess.run(build, cwd=folder, check=True, capture_output=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")

    def run(*arguments, **variables):
        environment = os.environ | {"PYTHONPATH": str(folder / "site"), **variables}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)

    return run


def test_the_main_job_runs_and_then_runs_offline(python):
    record = json.loads(python("-m", "spacy_ecrf", "tag").stdout)
    spans = [(span["label"], span["text"]) for span in record["spans"]]
    assert spans == [
        ("seats", "two"),
        ("origin", "Leeds"),
        ("destination", "Porto"),
        ("day", "Friday"),
    ]
    assert json.loads(python("-m", "spacy", "ecrf", "tag", HF_HUB_OFFLINE="1").stdout) == record


def test_a_saved_pipeline_needs_no_network_and_no_cache(python, tmp_path):
    score = float(python("-c", SAVE).stdout)
    bare = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    (span,) = json.loads(python(*TAG_SAVED.split(), "from Leeds", **bare).stdout)["spans"]
    assert (span["text"], span["score"]) == ("Leeds", round(score, 4))
    assert "connect to the network once" in python("-m", "spacy_ecrf", "tag", **bare).stderr


def test_spacy_finds_everything_that_the_config_names(python, tmp_path):
    assert python("-m", "spacy_ecrf", "init", tmp_path).returncode == 0
    filled = tmp_path / "filled.cfg"
    done = python("-m", "spacy", "init", "fill-config", tmp_path / "finetune.cfg", filled)
    assert done.returncode == 0 and "n_best = 1" in filled.read_text()


def test_each_shipped_model_is_small():
    sizes = [path.stat().st_size for path in ROOT.glob("spacy_ecrf/weights/*/weights.safetensors")]
    assert sizes and max(sizes) <= 15_000_000
