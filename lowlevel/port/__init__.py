"""Turns Java transforms into Python, and checks a port against the running Java."""
