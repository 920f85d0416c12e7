"""The model-written corpus: its format is in assets/written/README.md."""
