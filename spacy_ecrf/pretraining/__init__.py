"""Pretraining: data preparation, and a training loop that needs no spaCy."""
