"""Run each page's blocks in order, in a copy of the example assistant's folder.

A text block right after a Python block is what that must print.
"""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from glob import glob
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"```(python|sh)\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# What the other pages take for granted.
EARLIER_STEPS = """
python -m spacy_ecrf convert my_bot train.spacy --dev dev.spacy --schema-out schema.yml
python -m spacy train configs/bilstm.cfg --output out \
    --paths.train train.spacy --paths.dev dev.spacy --paths.schema schema.yml
"""


def run_shell(script, patch):
    """In this process, since each start of Python would cost seconds."""
    for line in script.replace("\\\n", "").splitlines():
        match shlex.split(line, comments=True):
            case ["python", "-m", "spacy", "project", "run", name, *rest] if name not in (
                "convert",
                "all",
            ):
                # The repository's own workflows take hours.
                run_module("spacy", ["project", "run", name, str(ROOT), *rest[1:], "--dry"], patch)
            case ["python", "-m", module, *arguments]:
                run_module(module, arguments, patch)
            case ["pip", "install", wheel] if wheel.endswith(".whl"):
                install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site"]
                subprocess.run([*install, *glob(wheel)], check=True)
                patch.syspath_prepend(Path("site").resolve())
            case ["cd", folder]:
                patch.chdir(folder)
            case other:
                # The README's two installations are those of .ci/run and test_installed.py.
                assert not other or other[:2] == ["pip", "install"]


def run_module(module, arguments, patch):
    patch.setattr(sys, "argv", [module, *arguments])
    with pytest.raises(SystemExit) as end:
        runpy.run_module(module, run_name="__main__")
    assert not end.value.code, arguments


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = shutil.copytree(ROOT / "assets/example", tmp_path_factory.mktemp("docs") / "example")
    shutil.copytree(ROOT / "configs", folder / "configs")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("SPACY_CONFIG_OVERRIDES", "--training.max_steps 120")
        run_shell(EARLIER_STEPS, patch)
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples(page, example, tmp_path, monkeypatch, capsys):
    is_first = page.name == "quick-start.md"
    start = ROOT / "assets/example" if is_first else example
    monkeypatch.chdir(shutil.copytree(start, tmp_path / "example"))
    monkeypatch.setenv("SPACY_CONFIG_OVERRIDES", f"--training.max_steps {24 if is_first else 2}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    names, printed, expected = {}, [], []
    for language, code, output in BLOCK.findall(page.read_text("utf-8")):
        if "import ray" in code:
            pytest.importorskip("ray")
            monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        run_shell(code, monkeypatch) if language == "sh" else exec(code, names)
        own = capsys.readouterr().out
        printed += own.splitlines() if output else []
        expected += output.splitlines()
    assert "\n".join(printed) == "\n".join(expected)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text("utf-8"))
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        assert (page.parent / target).exists(), target
