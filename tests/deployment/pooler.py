"""Debian's PgBouncer, in front of the tests' PostgreSQL."""

import os
import shutil
from contextlib import contextmanager

from tests.deployment import servers


@contextmanager
def pgbouncer(postgres, **settings):
    """Gives its port. It resets no server connection, so that whatever a client leaves behind can be seen."""
    folder, port = servers.scratch("pgbouncer"), servers.free_port()
    settings = {
        "listen_addr": servers.HOST,
        "listen_port": port,
        "unix_socket_dir": "",
        "auth_type": "scram-sha-256",
        "auth_file": "users",
        "server_reset_query": "",
    } | settings
    lines = ["[databases]", f"postgres = host={servers.HOST} port={postgres.port}", "[pgbouncer]"]
    (folder / "pgbouncer.ini").write_text("\n".join([*lines, *(f"{key} = {value}" for key, value in settings.items())]))
    (folder / "users").write_text(f'"lowlevel" "{servers.PASSWORD}"\n')
    command = [servers.installed() / "pgbouncer/usr/sbin/pgbouncer", "pgbouncer.ini"]
    if os.geteuid() == 0:  # It refuses to run as root.
        shutil.chown(folder, "postgres")
        command += ["--user", "postgres"]
    server = servers.Server(command, folder / "log", "process up")
    try:
        server.wait()
        yield port
    finally:
        server.kill()
