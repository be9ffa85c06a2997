"""Library members and their Python forms. `library.table` explains how to read a row."""

from lowlevel.port.library.tables import calendars, containers, dates, files, foundry, language, numbers, spark, strings

_MODULES = (language, strings, numbers, dates, calendars, containers, files, spark, foundry)
ALL = "\n".join(module.TABLE for module in _MODULES)
