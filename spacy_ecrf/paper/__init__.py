"""The elastic CRF paper: its tasks, its own model and its two baselines."""
