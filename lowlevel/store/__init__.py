"""Datasets: a SQL catalog of transactions over immutable data files."""
