"""Java's behaviour, where Python's differs. A port gets a copy of the parts that it uses, as its module `java`."""

# In the order in which they build on each other.
MODULES = (
    *("objects", "numbers", "decimals", "strings", "patterns", "codecs"),
    *("ordering", "containers", "hashing", "iterators", "streams"),
    *("dates", "date_formats", "calendars", "frames", "udfs", "typed", "pipelines"),
)
