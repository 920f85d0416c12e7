"""The `doc._` and `span._` attributes. Importing this module registers them."""

from spacy.tokens import Doc, Span

DOC_INPUTS = ("slot_schema", "requested_slots", "reference_time", "annotated_slots")
DOC_OUTPUTS = ("intent", "slot_readings")

for _name in DOC_INPUTS + DOC_OUTPUTS:
    if not Doc.has_extension(_name):
        Doc.set_extension(_name, default=None)
