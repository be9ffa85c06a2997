"""The SQL side of a store. Its statements are written once, for every database."""
