"""Files of published products as listings. `reading.read_lists` is the way in."""
