version: "3.1"
intents:
- rent:
    use_entities: []
- yes
- faq
- complain
- nlu_fallback
entities:
- bike
- duration
- city:
    roles: [pickup, return]
slots:
  model:
    type: categorical
    values: [cargo bike]
    mappings:
    - type: from_entity
      entity: bike
  logged_in:
    type: bool
    mappings:
    - type: custom
