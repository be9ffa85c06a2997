"""Arrow, which is both an engine and the common ground of those that run in this process."""
