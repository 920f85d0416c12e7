"""The model in plain torch. Nothing here imports spaCy."""
