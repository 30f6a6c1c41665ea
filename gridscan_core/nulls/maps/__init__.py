"""What a map with no cluster looks like: its counts or values, and how its rates vary from place to place."""
