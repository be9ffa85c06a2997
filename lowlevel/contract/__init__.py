"""The rules, as pure functions over frozen values. Nothing here does any I/O."""
