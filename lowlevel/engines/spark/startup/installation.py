"""The installed Spark's folder and configuration files. Importing this module loads no PySpark."""

from __future__ import annotations

import importlib.util
import os
import re
from pathlib import Path


def spark_home() -> Path:
    """SPARK_HOME, or else the folder of the pyspark package."""
    spec = importlib.util.find_spec("pyspark")
    return Path(os.environ.get("SPARK_HOME") or Path(spec.origin if spec and spec.origin else "").parent)


def read_conf(name: str, home: Path | None = None) -> str:
    """The text of a file in Spark's configuration folder. Empty if there is no such file."""
    file = Path(os.environ.get("SPARK_CONF_DIR") or (home or spark_home()) / "conf", name)
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""


def parse_properties(text: str) -> dict[str, str]:
    """The settings in a file such as spark-defaults.conf. Only the first word of each value is kept."""
    return dict(re.findall(r"^\s*(spark\.[\w.]+)[ \t=:]+(\S+)", text, re.MULTILINE))
