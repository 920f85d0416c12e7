"""Google's simulated dialogues (Sim-M and Sim-R), whose offsets count tokens."""

from pathlib import Path
from typing import Any

from ..bio import token_starts
from ..json_records import expecting, json_records, typed
from ..records import Dataset, Mention, Utterance
from ..tidy import offset


def read_sim(path: Path) -> Dataset:
    dataset = Dataset()
    for origin, dialogue in json_records(path):
        with expecting("a simulated dialogue", origin):
            dataset.utterances += [_user_turn(turn, origin) for turn in dialogue["turns"]]
    return dataset


def _user_turn(turn: dict[str, Any], origin: str) -> Utterance:
    said = turn["user_utterance"]
    starts = token_starts(typed(said["tokens"], list))
    intents = turn.get("user_intents")

    def start_of(token: Any) -> int:
        return starts[offset(token, origin)]

    return Utterance(
        " ".join(said["tokens"]),
        [
            Mention(start_of(span["start"]), start_of(span["exclusive_end"]) - 1, span["slot"])
            for span in said["slots"]
        ],
        intents=None if intents is None else typed(intents, list),
        requested=[
            act["slot"]
            for act in turn.get("system_acts", [])
            if act["type"] == "REQUEST" and "slot" in act
        ],
        origin=origin,
    )
