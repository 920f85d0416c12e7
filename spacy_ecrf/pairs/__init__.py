"""Entity pairs (CRVAE): learn related pairs, and propose new ones for review."""
