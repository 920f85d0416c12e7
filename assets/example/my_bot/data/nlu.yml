version: "3.1"
nlu:
- intent: rent_a_bike
  examples: |
    - I'd like a [tandem](bike_type) from [Lund](pickup_town) on [Saturday](rental_day)
    - can I hire a [cargo bike](bike_type) [tomorrow](rental_day)?
    - reserve an [e-bike](bike_type) in [Ystad](pickup_town)
    - we need two [mountain bikes](bike_type) for [3 June](rental_day)
    - [road bike](bike_type), [Kivik](pickup_town), [next Friday](rental_day)
    - is there a [folding bike](bike_type) free at your [Malmö](pickup_town) shop
    - book me something to ride [today](rental_day)
    - I want to collect a [gravel bike](bike_type) in [Trelleborg](pickup_town)
    - hold a [tricycle](bike_type) for me until I reach [Simrishamn](pickup_town)
    - could we rent bikes in [Helsingborg](pickup_town) on [Sunday](rental_day)
    - put me down for a [city bike](bike_type) [this weekend](rental_day)
    - I'd like to rent a bike
    - one [BMX](bike_type) for my son on [the 14th](rental_day) please
    - pick up in [Landskrona](pickup_town) on [Monday](rental_day)
- intent: report_a_fault
  examples: |
    - the [chain](broken_part) keeps falling off
    - my [tandem](bike_type) has a flat [rear tyre](broken_part)
    - [brakes](broken_part) are squealing badly
    - something is wrong with the [gears](broken_part) on this [road bike](bike_type)
    - the [e-bike](bike_type) [battery](broken_part) died after ten minutes
    - I snapped a [pedal](broken_part)
    - the [saddle](broken_part) will not stay up
    - neither the [bell](broken_part) nor the [front light](broken_part) works
    - this bike is broken
    - the [lock](broken_part) on my [city bike](bike_type) is stuck
    - loose [handlebars](broken_part), not safe to ride
    - a [spoke](broken_part) just went
- intent: ask_the_price
  examples: |
    - how much is a [tandem](bike_type)?
    - what do you charge for an [e-bike](bike_type) on [Sunday](rental_day)
    - price of a [cargo bike](bike_type) in [Lund](pickup_town)
    - is it dearer [this weekend](rental_day)
    - what are your rates
    - what would a [mountain bike](bike_type) cost me
    - are bikes cheaper in [Ystad](pickup_town)
    - [folding bike](bike_type) daily rate
    - how much will I pay [tomorrow](rental_day)
    - any discount on a [road bike](bike_type) from [Kivik](pickup_town)
