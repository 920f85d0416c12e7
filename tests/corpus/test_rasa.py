from pathlib import Path

import pytest

from spacy_ecrf.corpus.importing import read_data
from spacy_ecrf.corpus.schema_draft import draft_schema


@pytest.fixture(scope="module")
def bot():
    return read_data(Path(__file__).parent / "samples" / "bot")


@pytest.fixture(scope="module")
def slots(bot):
    return {slot.name: slot for slot in draft_schema(bot, bot.utterances, None).slots}


def test_examples_are_read_but_not_the_projects_tests(bot):
    assert [item.text for item in bot.utterances] == [
        "a tandem from Lund for two hours",
        "leave the MTB in CPH",
        "sure thing",
        "are helmets free",
    ]
    assert bot.utterances[1].origin.endswith("nlu.yml:6")


def test_each_role_is_a_slot(slots):
    assert list(slots) == ["bike", "duration", "city.pickup", "city.return"]


def test_intents_leave_out_rasas_own_and_retrieval_parents(bot):
    assert bot.intent_names() == ["rent", "yes", "complain", "faq/helmets"]


def test_synonyms_give_canonical_values(slots):
    assert slots["bike"].canonical["two-seater"] == "tandem"
    assert slots["bike"].canonical["mtb"] == "mountain bike"
    assert slots["city.return"].canonical["cph"] == "Copenhagen"


def test_hints_do_not_bind(slots):
    assert "ystad" in slots["city.pickup"].canonical
    assert "cargo bike" in slots["bike"].canonical
    assert not any(slot.is_bound for slot in slots.values())


def test_entities_that_no_example_marks_are_not_taught_as_absent(bot, slots):
    assert slots["duration"].type == "duration"
    assert bot.utterances[0].annotated == ["bike", "city.pickup", "city.return"]


def test_what_is_left_out_is_counted(bot):
    assert sorted(item.reason for item in bot.dropped) == [
        "domain slot that no entity fills",
        "regex (a pattern would bind)",
        "synonym of no known entity",
    ]


def test_rasa_2_keeps_its_mappings_in_forms(tmp_path):
    (tmp_path / "bot.yml").write_text(
        "entities: [number]\n"
        "slots:\n  riders:\n    type: float\n"
        "forms:\n  hire:\n    required_slots:\n      riders:\n"
        "      - {type: from_entity, entity: number}\n"
        "nlu:\n- intent: rent\n  examples: |\n    - for [2](number)\n"
    )
    dataset = read_data(tmp_path)
    assert (dataset.slots, dataset.dropped) == ([{"name": "number", "type": "number"}], [])


def test_an_entity_keeps_its_roles_when_another_file_names_it(tmp_path):
    (tmp_path / "a.yml").write_text("entities:\n- city: {roles: [to]}\n")
    (tmp_path / "b.yml").write_text(
        "entities: [city]\nforms: {hire: {ignored_intents: [rent]}}\n"
        "nlu:\n- {intent: rent, examples: [a bike]}\n"
    )
    assert read_data(tmp_path).slots == [{"name": "city.to"}]
