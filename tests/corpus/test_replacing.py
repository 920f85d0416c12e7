import os

import pytest

from spacy_ecrf.files import check_outputs, replacing


def test_a_failure_leaves_the_earlier_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt), replacing(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


def test_a_folder_replaces_a_folder(tmp_path):
    for name in ("old", "new"):
        with replacing(tmp_path / "deep" / "model") as temporary:
            temporary.mkdir()
            (temporary / name).touch()
    assert [path.name for path in sorted(tmp_path.rglob("*"))] == ["deep", "model", "new"]


def test_a_file_never_replaces_a_folder(tmp_path):
    (tmp_path / "data").mkdir()
    with pytest.raises(IsADirectoryError), replacing(tmp_path / "data") as temporary:
        temporary.touch()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_no_output_since_it_would_be_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="pipe is a folder or a device"):
        check_outputs([], [tmp_path / "pipe"])
