"""Retention, compaction, garbage collection and checking."""
