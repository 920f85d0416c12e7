version: "3.1"
nlu:
- intent: rent
  examples: |
    - a [tandem](bike) from [Lund]{"entity": "city", "role": "pickup"} for two hours
    - leave the [MTB](bike:mountain bike) in [CPH]{"entity": "city", "role": "return", "value": "Copenhagen"}
- intent: yes
  examples:
  - text: |
      sure thing
    metadata:
      mood: glad
- intent: faq/helmets
  examples: |
    - are helmets free
- synonym: tandem
  examples: |
    - two-seater
- synonym: puncture
  examples: |
    - flat
- lookup: city
  examples: |
    - Ystad
- regex: bike
  examples: |
    - [A-Z]{2}(\d+)
