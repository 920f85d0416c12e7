"""Structured intents (coCTI-MTL): the concepts of a question, and the transitions between them."""
