version: "3.1"
intents: [rent_a_bike, report_a_fault, ask_the_price]
entities: [bike_type, pickup_town, rental_day, broken_part]
