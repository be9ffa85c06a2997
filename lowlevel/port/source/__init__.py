"""Reads Java: its syntax, its types, and the classes and members that a source tree declares."""
