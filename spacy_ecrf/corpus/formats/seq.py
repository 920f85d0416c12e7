"""A folder of parallel files: tokens in `seq.in`, tags in `seq.out`, intents in `label`."""

from pathlib import Path

from ...files import read_text
from ..bio import check_tag, tagged_utterance
from ..records import Dataset


def read_seq(path: Path) -> Dataset:
    """Read the folder, given itself or any of its files."""
    folder = path if path.is_dir() else path.parent
    texts = _lines(folder / "seq.in")
    tag_lines = _lines_beside(texts, folder / "seq.out")
    labels = _lines_beside(texts, folder / "label") if (folder / "label").exists() else None
    dataset = Dataset()
    for index, ((_, text), (origin, tag_line)) in enumerate(zip(texts, tag_lines)):
        tags = [check_tag(tag, origin) for tag in tag_line.split()]
        utterance = tagged_utterance(text.split(), tags, origin)
        if labels:
            utterance.intents = labels[index][1].split("#")
        dataset.utterances.append(utterance)
    return dataset


def _lines(path: Path) -> list[tuple[str, str]]:
    numbered = enumerate(read_text(path).split("\n"), 1)
    return [(f"{path}:{number}", line.strip()) for number, line in numbered if line.strip()]


def _lines_beside(texts: list[tuple[str, str]], path: Path) -> list[tuple[str, str]]:
    lines = _lines(path)
    if len(lines) != len(texts):
        unmatched, _ = max(lines, texts, key=len)[min(len(lines), len(texts))]
        raise ValueError(
            f"{unmatched}: seq.in has {len(texts)} lines, but {path.name} has {len(lines)}."
        )
    return lines
