"""Library members and their Python forms. `library.table` explains how to read a row."""

from lowlevel.port.library.tables import containers, files, foundry, language, spark

ALL = "\n".join(module.TABLE for module in (language, containers, files, spark, foundry))
