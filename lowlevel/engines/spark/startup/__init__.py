"""Finding, starting and stopping Spark: a local driver, the warm server, or Spark Connect."""
