"""Inference: from texts and schemas to spans, intents and readings. Free of spaCy."""
