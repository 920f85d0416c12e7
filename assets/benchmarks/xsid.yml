# Written once, before any run. Never tune these. The other slots are described in snips.yml.
slots:
  datetime: date or time
  location: place or location
  recurring_datetime: repeating day or time
  reference: which alarm or reminder is meant
  reminder/todo: what to be reminded about
  weather/attribute: weather condition asked about
