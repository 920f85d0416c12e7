import hashlib
import shutil
import subprocess

import pytest

from spacy_ecrf.corpus.fetch import fetch


@pytest.fixture
def source(tmp_path):
    """A repository that has moved on since the pinned commit."""
    repo = tmp_path / "mirror/toy"
    (repo / "data").mkdir(parents=True)

    def git(*arguments):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments]
        return subprocess.check_output(command, cwd=repo, text=True).strip()

    git("init")
    for text in ("pinned", "later"):
        (repo / "data/a.txt").write_text(text)
        (repo / "other.txt").write_text(text)
        git("add", ".")
        git("commit", "-m", text)
    pinned = {"file": "data/a.txt", "sha256": hashlib.sha256(b"pinned").hexdigest()}
    return {
        "repo": repo.as_uri(),
        "commit": git("rev-parse", "HEAD~"),
        "paths": ["/data"],
        **pinned,
    }


def test_upstream_gives_the_listed_paths_at_the_pinned_commit(source, tmp_path):
    fetch("toy", source, tmp_path / "out", None)
    assert (tmp_path / "out/toy/data/a.txt").read_text() == "pinned"
    assert not (tmp_path / "out/toy/other.txt").exists()


def test_a_mirror_is_checked_before_anything_is_kept(source, tmp_path):
    mirror = tmp_path / "mirror"
    with pytest.raises(ValueError, match="wrong checksum"):
        fetch("toy", source, tmp_path / "out", mirror)
    assert not list((tmp_path / "out").iterdir())
    (mirror / "toy/data/a.txt").write_text("pinned")
    shutil.make_archive(tmp_path / "packed/toy", "xztar", mirror, "toy")
    fetch("toy", source, tmp_path / "out", tmp_path / "packed")
    assert (tmp_path / "out/toy/data/a.txt").read_text() == "pinned"
