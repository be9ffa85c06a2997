"""The transforms of docs/sources.md, as that page has them."""

import runpy

from tests.support import ROOT
from tests.test_docs import BLOCK


def recipe(name, folder):
    script = folder / "sources.py"
    script.write_text("\n".join(BLOCK.findall((ROOT / "docs/sources.md").read_text())))
    return runpy.run_path(str(script))[name]
