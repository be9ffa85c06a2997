"""A SQLite catalog in a folder that two machines mount. The second is a process that sees another boot id."""

import shutil
import subprocess
import sys
import uuid

import pytest

from lowlevel import Store, StoreError
from tests.support import ROOT, ids, ids_in

pytestmark = pytest.mark.sqlite

APPENDS_AND_WAITS = """
import sys
from lowlevel import Store
from tests.support import ids

store = Store.open(sys.argv[1])
store.dataset("/in").append(ids(2))
print("appended", flush=True)
sys.stdin.read()
"""


@pytest.fixture
def elsewhere(tmp_path):
    """Starts the script on the other machine."""
    (tmp_path / "boot_id").write_text(f"{uuid.uuid4()}\n")
    script = 'mount --bind "$0" /proc/sys/kernel/random/boot_id && exec "$@"'
    prefix = ["unshare", "--mount", "--map-root-user", "sh", "-c", script, tmp_path / "boot_id"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return lambda store: subprocess.Popen(
        [*prefix, sys.executable, "-c", APPENDS_AND_WAITS, store.location], cwd=ROOT, text=True, **pipes
    )


def test_machines_may_take_turns_but_never_overlap(store, elsewhere):
    store.dataset("/in").append(ids(1))
    assert "another machine has it open" in elsewhere(store).communicate(timeout=120)[1]
    store.close()

    with elsewhere(store) as other:
        assert other.stdout.readline() == "appended\n"
        with pytest.raises(StoreError, match=r"another machine has it open.*PostgreSQL"):
            Store.open(store.location)
        other.kill()
    store.dataset("/in").append(ids(3))
    assert ids_in(store.dataset("/in")) == [1, 2, 3]
