"""Capsule-NLU: slots and intents by routing-by-agreement."""
