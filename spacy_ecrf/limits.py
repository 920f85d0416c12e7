"""Every limit on input, each well above real use. docs/reference.md lists them for users."""

MAX_SLOTS = 5_000
MAX_INTENTS = 5_000
MAX_DESCRIPTION_CHARS = 2_000
# Examples, values and synonyms, over a whole schema.
MAX_LIST_ENTRIES = 2_000_000
MAX_N_BEST = 1_000
# A pattern is tried on spans of up to this many tokens.
MAX_PATTERN_TOKENS = 32
MIN_DISTILL_LINES = 100
MAX_DISTILL_CHARS = 20_000_000
MAX_RELATIONS = 5_000
MAX_ENTITIES = 500_000
MAX_PAIR_CANDIDATES = 200_000
