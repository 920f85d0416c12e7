# Written once, before any run. Never tune these.
slots:
  category: type of cuisine
  date: date of the reservation
  location: city or area
  meal: meal of the day
  num_people: number of people
  price_range: price range
  rating: restaurant rating or award
  restaurant_name: name of the restaurant
  time: time of the reservation
