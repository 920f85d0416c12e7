"""What `evaluate` and `explain` compute and draw."""
