"""The spaCy component, and what trains and scores it."""
