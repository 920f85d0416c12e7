"""Benchmarks for accuracy and speed. The product never imports them."""
