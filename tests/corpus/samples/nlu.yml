version: "3.1"
nlu:
- intent: rent
  examples: |
    - rent a [tandem](bike) in [Malmö]{"entity": "city"}
- intent: bye
  examples: |
    - thanks, that is all
