nlu:
- intent: rent
  examples: |
    - this one is only for testing
