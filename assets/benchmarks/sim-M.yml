# Written once, before any run. Never tune these.
slots:
  date: date of the showing
  movie: title of the movie
  num_tickets: number of tickets
  theatre_name: name of the movie theatre
  time: time of the showing
