from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from spacy_ecrf.cli import app


@pytest.fixture
def run(tiny_model, tmp_path):
    schema = tmp_path / "schema.yml"
    schema.write_text("slots:\n- {name: origin, values: [Cape Town]}\n")

    def explain(text, output, *options):
        paths = ["--schema", schema, "--model", tiny_model, "--output", tmp_path / output]
        return CliRunner().invoke(app, ["explain", text, *map(str, paths), *options])

    return explain


def test_the_image_outlines_the_prediction(run, tmp_path):
    assert run("from Cape Town", "out.svg").exit_code == 0
    cells = ElementTree.parse(tmp_path / "out.svg").findall(
        ".//*[@id='edges']//*[@class='cell outlined']/{*}title"
    )
    outlined = [cell.text.split(":")[0] for cell in cells]
    assert outlined == ["from, O", "Cape, B-origin", "Town, I-origin"]


def test_the_page_shows_the_span_and_what_shaped_it(run, tmp_path):
    assert run("from Cape Town", "out.html", "--requested", "origin").exit_code == 0
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "Cape Town<small>origin " in page and "requested, closed list" in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Oslo", "out.png"], "out.png: the output's name must end in .html or .svg"),
        (["=" * 5001, "out.svg"], "5,000 symbols without a space"),
        ([" ", "out.svg"], "The text is empty"),
        (["Oslo", "out.svg", "--requested", "orign"], "--requested names the unknown slot 'orign'"),
    ],
)
def test_bad_input_writes_nothing(run, tmp_path, arguments, message):
    result = run(*arguments)
    assert result.exit_code == 1 and message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["schema.yml"]
