"""Makes the installed PySpark behave like a version in which a private attribute has another name."""

import re
from importlib.machinery import SourceFileLoader


def rename_in_pyspark(name):
    """Call this before PySpark is imported. No file is changed."""
    get_code = SourceFileLoader.get_code

    def get_renamed_code(loader, module):
        if module.partition(".")[0] == "pyspark":
            source, count = re.subn(rf"\b{name}\b", f"{name}_renamed", loader.get_source(module))
            if count:
                return compile(source, loader.path, "exec", dont_inherit=True)
        return get_code(loader, module)

    SourceFileLoader.get_code = get_renamed_code
