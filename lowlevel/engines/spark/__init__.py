"""Spark, through the DataFrame API alone, so that it runs locally, on a cluster and over Spark Connect."""
