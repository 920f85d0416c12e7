# Written once, before any run. Never tune these.
slots:
  date: date of the booking
  first_name: first name
  last_name: last name
  people: number of people
  time: time of the booking
