"""Teach a small, very fast network one schema."""
