"""Library members and their Python forms. `library.table` explains how to read a row."""

from lowlevel.port.library.tables import containers, dates, files, foundry, language, numbers, spark, strings

ALL = "\n".join(module.TABLE for module in (language, strings, numbers, dates, containers, files, spark, foundry))
