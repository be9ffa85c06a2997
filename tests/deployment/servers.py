"""Real PostgreSQL, PgBouncer, S3 and Spark, on 127.0.0.1. Each starts on first use, and stops when the process ends."""

import atexit
import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

VARIABLE = "LOWLEVEL_TEST_SERVICES"
HOST = "127.0.0.1"
PASSWORD = "pg-w0rd-for-tests"
ACCESS_KEY = "ACCESSKEYFORTESTS"
SECRET_KEY = "s3-s3cret-for-tests"
KEYS = {ACCESS_KEY: SECRET_KEY, "SECONDKEYFORTESTS": "another-s3cret-for-tests"}
BUCKET = "lake"
REPOSITORY = Path(__file__).parents[2]

_numbers = itertools.count()


def installed():
    """The folder that `.ci/deployment install` filled."""
    if not os.environ.get(VARIABLE):
        reason = f"needs PostgreSQL, S3 and a Spark cluster: run .ci/deployment, or set {VARIABLE}"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return Path(os.environ[VARIABLE])


def aws_variables(endpoint):
    """With these, no client looks for keys, a region or a server anywhere else."""
    return {
        "AWS_ACCESS_KEY_ID": ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        "AWS_SESSION_TOKEN": "",
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL_S3": endpoint,
        "AWS_REGION": "us-east-1",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_METADATA_ENDPOINT": f"http://{HOST}:1",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }


def keyless(environment):
    """For a server that can reach S3 only with what a driver sends it."""
    kept = {name: value for name, value in environment.items() if not name.startswith(("AWS_", "PYTHONPATH"))}
    nowhere = aws_variables(f"http://{HOST}:1")
    return kept | {name: value for name, value in nowhere.items() if "KEY" not in name and "TOKEN" not in name}


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def wait_until(is_so, what, seconds=180):
    give_up = time.monotonic() + seconds
    while not is_so():
        assert time.monotonic() < give_up, f"gave up waiting for {what}"
        time.sleep(0.05)


def scratch(name):
    folder = Path(tempfile.mkdtemp(prefix=f"lowlevel-test-{name}-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


class Server:
    def __init__(self, command, log, ready, **options):
        self._command, self._ready, self._options = list(map(str, command)), ready, options
        self.log = log
        self._process = None
        atexit.register(self.kill)
        self.start()

    def start(self):
        self._logged = self.log.stat().st_size if self.log.exists() else 0
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=self.log.parent, **self._options
            )
        return self

    def wait(self):
        def is_ready():
            said = self.log.read_bytes()[self._logged :].decode(errors="replace")
            assert self._process.poll() is None, said
            return self._ready in said

        wait_until(is_ready, f"{self._ready!r} in {self.log}")
        return self

    def family(self):
        with suppress(psutil.NoSuchProcess):
            if self._process is not None:
                parent = psutil.Process(self._process.pid)
                return [parent, *parent.children(recursive=True)]
        return []

    def kill(self):
        for member in self.family():
            with suppress(psutil.NoSuchProcess):
                member.kill()
        self.end(signal.SIGKILL)

    def end(self, how):
        if self._process is not None:
            self._process.send_signal(how)
            self._process.wait()
            self._process = None


class PostgreSQL:
    def __init__(self):
        installed()
        programs = Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).parent
        folder, self.port = scratch("postgres"), free_port()
        (folder / "password").write_text(PASSWORD)
        # It refuses to run as root.
        user = {"user": "postgres"} if os.geteuid() == 0 else {}
        for path in (folder, folder / "password") if user else ():
            shutil.chown(path, "postgres")
        making = ["-D", "data", "-U", "lowlevel", "-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8", "-N"]
        subprocess.run([programs / "initdb", *making], cwd=folder, check=True, capture_output=True, **user)
        command = [programs / "postgres", "-D", "data", "-h", HOST, "-p", self.port, "-k", ""]
        command += ["-c", "log_line_prefix=%a|", "-c", "lc_messages=C"]
        self.server = Server(command, folder / "log", "ready to accept connections", **user).wait()
        atexit.register(self.crash)

    def url(self, port=None):
        return f"postgresql://lowlevel:{PASSWORD}@{HOST}:{port or self.port}/postgres?sslmode=disable"

    def new_catalog(self):
        return f"{self.url()}&schema=store_{next(_numbers)}"

    def crash(self):
        """An immediate shutdown, after which the server has to recover from its log."""
        self.server.end(signal.SIGQUIT)

    def restart(self):
        self.crash()
        self.server.start().wait()


class S3:
    def __init__(self):
        from s3fs import S3FileSystem

        program, folder, self.port = installed() / "seaweedfs/bin/weed", scratch("s3"), free_port()
        self.endpoint = f"http://{HOST}:{self.port}"
        keys = [{"accessKey": access, "secretKey": secret} for access, secret in KEYS.items()]
        identity = {"name": "tests", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        ports = [f"-{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
        flags = {port: free_port() for port in ports} | {
            "-s3.port": self.port,
            "-s3.port.iceberg": 0,
            "-s3.config": "s3.json",
            "-s3.localSocket": folder / "s3.sock",
            "-filer.localSocket": folder / "filer.sock",
            "-ip": HOST,
            "-ip.bind": HOST,
            "-s3.ip.bind": HOST,
            "-dir": folder,
            "-master.telemetry": "false",
            "-master.electionTimeout": "300ms",
            "-master.heartbeatInterval": "100ms",
            "-master.volumeSizeLimitMB": 1024,
            "-volume.max": 400,
            "-volume.minFreeSpace": "100MiB",
        }
        command = [program, "server", "-s3", *(f"{flag}={value}" for flag, value in flags.items())]
        self.server = Server(command, folder / "log", "Start Seaweed S3 API Server", env=keyless(os.environ)).wait()
        self.client = S3FileSystem(
            endpoint_url=self.endpoint,
            key=ACCESS_KEY,
            secret=SECRET_KEY,
            client_kwargs={"region_name": "us-east-1"},
            use_listings_cache=False,
        )
        self.client.call_s3("create_bucket", Bucket=BUCKET)

    def new_location(self):
        return f"s3://{BUCKET}/store {next(_numbers)}"


def spark_program(name):
    return Path(find_spec("pyspark").origin).with_name("bin") / name


def spark_variables():
    return {
        "SPARK_HOME": str(spark_program("").parent),
        "SPARK_DIST_CLASSPATH": f"{installed()}/jars/*",
        "SPARK_LOCAL_IP": HOST,
        "SPARK_LOCAL_HOSTNAME": HOST,
        "PYSPARK_PYTHON": sys.executable,
    }


@cache
def projects():
    """A folder for the tests' projects, which Spark's servers cannot see."""
    return scratch("projects")


def blind(command):
    """Run a command to which lowlevel, the examples, the tests and their projects are empty folders."""
    package = Path(find_spec("lowlevel").origin).parent
    hidden = dict.fromkeys([package, *(REPOSITORY / name for name in ("lowlevel", "examples_java_parity", "tests"))])
    script = 'while [ "$1" != -- ]; do mount -t tmpfs none "$1" || exit; shift; done; shift; exec "$@"'
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    return ["unshare", "--mount", *as_root, "sh", "-c", script, "sh", *hidden, projects(), "--", *command]


# Many short-lived JVMs share the machine.
FRUGAL_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xverify:none"


class Cluster:
    """A standalone master and two workers, which have the S3 jars but no keys."""

    def __init__(self):
        folder, port = scratch("spark"), free_port()
        self.folder = folder
        self.url = f"spark://{HOST}:{port}"
        variables = keyless(os.environ) | spark_variables()
        variables["SPARK_DAEMON_JAVA_OPTS"] = f"{FRUGAL_JVM} -Dspark.master.rest.enabled=false"
        variables["SPARK_LOCAL_DIRS"] = str(folder)

        def daemon(role, name, ready, *arguments):
            command = [spark_program("spark-class"), f"org.apache.spark.deploy.{role}", "--host", HOST]
            command += ["--webui-port", free_port(), *arguments]
            return Server(blind(command), folder / f"{name}.log", ready, env=variables)

        self.master = daemon("master.Master", "master", "New state: ALIVE", "--port", port).wait()
        room = ["--cores", 2, "--memory", "4g"]
        self.workers = [
            daemon("worker.Worker", name, "Successfully registered", *room, "--work-dir", folder / name, self.url)
            for name in ("first", "second")
        ]
        for worker in self.workers:
            worker.wait()

    def settings(self, cores=2):
        return {
            "spark.master": self.url,
            "spark.cores.max": str(cores),
            "spark.driver.host": HOST,
            "spark.driver.bindAddress": HOST,
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
            "spark.executor.extraJavaOptions": FRUGAL_JVM,
            "spark.pyspark.python": sys.executable,
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.sql.shuffle.partitions": "2",
            "spark.ui.enabled": "false",
        }


postgres, s3, cluster = cache(PostgreSQL), cache(S3), cache(Cluster)
