"""One module for each command, named after it and holding a click command called `command`.

`--help` imports them all, so none imports an engine at its top.
"""
