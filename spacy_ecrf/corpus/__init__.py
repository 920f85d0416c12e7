"""Readers for other tools' formats and for public corpora."""
