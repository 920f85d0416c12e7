from collections import Counter

import pytest

from spacy_ecrf.corpus.records import Mention, Utterance
from spacy_ecrf.corpus.splitting import split_dev, text_key

UTTERANCES = [Utterance(f"{name} {n}", intents=[name]) for name in "ab" for n in range(50)]


def test_each_intent_gives_its_share():
    _, dev = split_dev(UTTERANCES, 0.2, seed=0)
    assert Counter(item.intents[0] for item in dev) == {"a": 10, "b": 10}


def test_the_seed_settles_the_split():
    assert split_dev(UTTERANCES, 0.2, 1) == split_dev(UTTERANCES, 0.2, 1)
    assert split_dev(UTTERANCES, 0.2, 1) != split_dev(UTTERANCES, 0.2, 2)


@pytest.mark.parametrize("seed", range(5))
def test_copies_stay_together_and_rare_labels_stay_in_training(seed):
    copies = [Utterance(f"{item.text.upper()}!", intents=item.intents) for item in UTTERANCES]
    rare = Utterance("Lund", [Mention(0, 4, "city")])
    training, dev = split_dev([*UTTERANCES, *copies, rare], 0.9, seed)
    assert rare in training
    assert not {text_key(item.text) for item in training} & {text_key(item.text) for item in dev}


def test_too_little_data_to_split():
    with pytest.raises(ValueError, match="too few"):
        split_dev(UTTERANCES[:1], 0.2, 0)
