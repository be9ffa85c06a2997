"""The library names that translated code may use, each with the import that provides it."""

from __future__ import annotations

import ast

from lowlevel.port.python.code import names_in
from lowlevel.port.python.tree import Block

_MODULES = """abc base64 calendar contextlib dataclasses datetime decimal enum functools gzip io itertools logging math
posixpath pytest random shutil sys time unicodedata uuid"""
_FROM = {
    "collections.abc": "Callable Collection Iterable Iterator",
    "decimal": "Decimal",
    "typing": "Annotated Any BinaryIO NoReturn TextIO",
    "pyspark": "StorageLevel TaskContext",
    "pyspark.errors": "AnalysisException",
    "pyspark.sql": "Column DataFrame GroupedData Row SparkSession Window WindowSpec",
    "lowlevel": "DatasetFormatSettings FoundryFiles FoundryInput FoundryOutput HighLevelTransform IncrementalOptions "
    "Input LowLevelTransform ModificationType Output Pipeline PipelineDefiner PortableFile ReadOnlyLogicalFileSystem "
    "ReadRange TransformContext WriteMode WriteOnlyLogicalFileSystem compute max_allowed_duration transform_profiles "
    "use_incremental_options",
}
IMPORTS = {
    **{module: f"import {module}" for module in _MODULES.split()},
    **{name: f"from {module} import {name}" for module, names in _FROM.items() for name in names.split()},
    "F": "from pyspark.sql import functions as F",
    "T": "from pyspark.sql import types as T",
    "java": "from {package} import java",
}


def library_imports(body: Block, package: str) -> Block:
    """The imports of the library names that the code uses."""
    used = names_in(*body)
    return [ast.parse(line.format(package=package)).body[0] for name, line in IMPORTS.items() if name in used]
