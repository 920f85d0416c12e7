import runpy
import shlex

import pytest
from weasel.util import load_project_config

from spacy_ecrf.cli.init import init
from spacy_ecrf.schema import read_schema


def test_the_users_files_are_kept(tmp_path, capsys):
    (tmp_path / "finetune.cfg").write_text("mine")
    init(tmp_path)
    assert (tmp_path / "finetune.cfg").read_text() == "mine"
    assert f"Kept your {tmp_path / 'finetune.cfg'}" in capsys.readouterr().out
    others = {path.name for path in tmp_path.iterdir() if path.suffix != ".cfg"}
    assert others == {"project.yml", "convert_data.py"}
    assert "BiLSTMCRF" in (tmp_path / "bilstm.cfg").read_text()


def test_a_file_is_no_project_folder(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(ValueError, match="taken is a file"):
        init(tmp_path / "taken")


def test_the_first_step_takes_spaces_and_keeps_an_edited_schema(tmp_path, monkeypatch):
    project, data = tmp_path / "my project", tmp_path / "Ann's data.txt"
    init(project)
    monkeypatch.chdir(project)
    config = load_project_config(project, overrides={"vars.data": str(data)})
    assert config["workflows"]["all"] == ["convert", "check", "train", "evaluate", "package"]
    _, *arguments = shlex.split(config["commands"][0]["script"][0])
    monkeypatch.setattr("sys.argv", arguments)

    def convert(lines):
        data.write_text("\n".join(lines))
        with pytest.raises(SystemExit, match="0"):
            runpy.run_path(arguments[0], run_name="__main__")
        return {slot.name: slot.description for slot in read_schema("schema.yml").slots}

    lines = [f"to [gate {number}](goal)" for number in range(10)]
    assert convert(lines) == {"goal": "goal"}
    (project / "schema.yml").write_text("goal: where to go")
    assert convert([*lines, "at [noon](time)"]) == {"goal": "where to go", "time": "time"}
