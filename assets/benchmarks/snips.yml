# Written once, before any run. Never tune these.
slots:
  album: name of a music album
  artist: name of a musician or band
  best_rating: highest possible rating on the scale
  city: name of a city
  condition_description: weather condition
  condition_temperature: how hot or cold it is
  country: name of a country
  cuisine: style of cooking
  current_location: the user's current location
  entity_name: title of the song to add
  facility: facility that the restaurant offers
  genre: genre of music
  geographic_poi: name of a park or natural area
  location_name: name of a cinema
  movie_name: title of a movie
  movie_type: type of movie
  music_item: type of music item
  object_location_type: type of venue that shows movies
  object_name: title of a creative work
  object_part_of_series_type: word for a series of books
  object_select: which one, current or next
  object_type: type of work or listing
  party_size_description: the people who are coming
  party_size_number: number of people
  playlist: name of a playlist
  playlist_owner: whose playlist it is
  poi: point of interest
  rating_unit: unit of the rating
  rating_value: rating given
  restaurant_name: name of a restaurant
  restaurant_type: type of restaurant
  served_dish: dish or food served
  service: music streaming service
  sort: ranking order, such as best or newest
  spatial_relation: how near or far
  state: US state
  timeRange: date or time
  track: title of a song
  year: year or decade
intents:
  AddToPlaylist: add a song or an artist to a playlist
  BookRestaurant: book a table at a restaurant
  GetWeather: ask for the weather forecast
  PlayMusic: play some music
  RateBook: give a rating to a book
  SearchCreativeWork: find a book, show, game or other creative work by its title
  SearchScreeningEvent: find movie showtimes at cinemas
