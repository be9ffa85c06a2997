"""Tools that prove a transform right."""
