"""The Spark settings that Java transforms had on Foundry, where they differ from Spark's defaults."""

# The profile that every ported transform names first.
PROFILE = "foundry"
SETTINGS = {"spark.sql.ansi.enabled": "false"}
