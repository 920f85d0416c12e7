import catalogue
import srsly

from spacy_ecrf.msgpack_hooks import remember_msgpack_hooks


def test_plugins_that_come_or_change_later_are_still_used(monkeypatch):
    remember_msgpack_hooks()
    srsly.msgpack_dumps(0)
    key = "srsly", "msgpack_encoders", "sets"
    for encode in (sorted, len):
        monkeypatch.setitem(catalogue.REGISTRY, key, lambda data, chain, f=encode: f(data))
        assert srsly.msgpack_loads(srsly.msgpack_dumps({2, 1})) == encode({2, 1})


def test_nothing_is_searched_twice(monkeypatch):
    remember_msgpack_hooks()
    srsly.msgpack_dumps(0)
    monkeypatch.delattr(catalogue.Registry, "get_entry_points")
    assert srsly.msgpack_dumps(1) == b"\x01"
