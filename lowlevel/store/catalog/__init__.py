"""All of a store's SQL. Each statement is written once, for every database. Only `store` imports this package."""
