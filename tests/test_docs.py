"""Run each page's Python blocks in order. A text block right after one is what it must print."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names, printed, expected = {}, [], []
    for code, output in BLOCK.findall(page.read_text("utf-8")):
        if "import ray" in code:
            pytest.importorskip("ray")
            monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        exec(code, names)
        own = capsys.readouterr().out
        printed += own.splitlines() if output else []
        expected += output.splitlines()
    assert "\n".join(printed) == "\n".join(expected)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text("utf-8"))
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        assert (page.parent / target).exists(), target
