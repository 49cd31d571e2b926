"""PostgreSQL and OpenSearch on loopback, for tests and benchmarks.

    with servers(nodes=2, heap="512m") as running:
        running.new_database(), running.opensearch_url

Servers named in AGRISEARCH_TEST_POSTGRES_URL and AGRISEARCH_TEST_OPENSEARCH_URL are used instead, if set.
`python -m tests.cluster.servers` keeps both running until Ctrl+C.
"""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psycopg
from filelock import FileLock
from opensearchpy import OpenSearch, TransportError
from sqlalchemy import make_url

OPENSEARCH_VERSION = "2.19.1"
_POSTGRES_VARIABLE = "AGRISEARCH_TEST_POSTGRES_URL"
_START_SECONDS = 300
# Starts in half the time and then runs more slowly, so it is not for timing anything.
_QUICK_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-AlwaysPreTouch")


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in sockets]


def _account():
    """Neither server runs as root."""
    if os.geteuid():
        return {}
    import pwd

    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _hand_over(folder):
    if account := _account():
        for path in (folder, *folder.rglob("*")):
            os.chown(path, account["user"], account["group"])


class Server:
    def __init__(self, folder, command, stop_signal, env=None):
        self._folder, self._stop_signal = folder, stop_signal
        with (self._folder / "output.log").open("ab") as log:
            self.process = subprocess.Popen(
                command,
                cwd=self._folder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **_account(),
            )

    def stop(self):
        self.process.send_signal(self._stop_signal)
        self.process.wait()

    def log(self):
        return (self._folder / "output.log").read_text(encoding="utf-8", errors="replace")[-4000:]


def _await(ready, started):
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline and all(server.process.poll() is None for server in started):
        with suppress(psycopg.OperationalError, TransportError):
            if ready():
                return
        time.sleep(0.3)
    raise RuntimeError("A server did not start:\n" + "\n".join(server.log() for server in started))


def _start_postgres(folder, port, quick):
    # Debian keeps the server's programs off the PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    if not initdb:
        raise RuntimeError("Install PostgreSQL, or set AGRISEARCH_TEST_POSTGRES_URL.")
    password = secrets.token_hex(8)
    folder.mkdir()
    (folder / "password").write_text(password, encoding="ascii")
    _hand_over(folder)
    options = "-D data -U agrisearch -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
    subprocess.run(
        [initdb, *options.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL, **_account()
    )
    command = [Path(initdb).with_name("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
    server = Server(folder, [*command, *(["-F"] if quick else [])], signal.SIGQUIT)
    return server, f"postgresql://agrisearch:{password}@127.0.0.1:{port}/postgres"


def _opensearch_home():
    """conda-forge's build, fetched once into a folder that the servers' account can read."""
    cache = Path(tempfile.gettempdir()) / f"agrisearch-servers-{os.geteuid()}"
    cache.mkdir(mode=0o755, exist_ok=True)
    if cache.lstat().st_uid != os.geteuid():
        raise RuntimeError(f"{cache} belongs to another user. Remove it.")
    prefix = cache / f"opensearch-{OPENSEARCH_VERSION}"
    home = prefix / "libexec" / "opensearch"
    with FileLock(cache / "lock"):
        if not (home / "plugins").is_dir():
            if not shutil.which("micromamba"):
                raise RuntimeError("Install micromamba, or set AGRISEARCH_TEST_OPENSEARCH_URL.")
            shutil.rmtree(prefix, ignore_errors=True)
            # Given the package's URL, micromamba does not look for a JDK, of which there is none for Arm.
            search = [
                "micromamba",
                "search",
                "--json",
                "-c",
                "conda-forge",
                f"opensearch={OPENSEARCH_VERSION}",
            ]
            url = json.loads(subprocess.check_output(search))["result"]["pkgs"][0]["url"]
            subprocess.run(["micromamba", "create", "--quiet", "--yes", "--prefix", prefix, url], check=True)
            (home / "plugins").mkdir()
    return home


def _java_home():
    if chosen := os.environ.get("OPENSEARCH_JAVA_HOME"):
        return chosen
    java = next(Path("/usr/lib/jvm").glob("java-17-*/bin/java"), None) or shutil.which("java")
    if not java:
        raise RuntimeError("Install JDK 17, or set OPENSEARCH_JAVA_HOME.")
    return str(Path(java).resolve().parent.parent)


def _start_node(folder, port, transport_port, transport_ports, heap, quick):
    home = _opensearch_home()
    config = shutil.copytree(home / "config", folder / "config")
    settings = {
        "cluster.name": folder.parent.name,
        "node.name": f"node-{transport_port}",
        "path.data": str(folder / "data"),
        "path.logs": str(folder / "logs"),
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": transport_port,
        "discovery.seed_hosts": [f"127.0.0.1:{one}" for one in transport_ports],
        "cluster.initial_cluster_manager_nodes": [f"node-{one}" for one in transport_ports],
        # A developer's disk may be past the watermarks, and a small heap often near the breaker.
        "cluster.routing.allocation.disk.threshold_enabled": False,
        "indices.breaker.total.use_real_memory": False,
    }
    (config / "opensearch.yml").write_text(json.dumps(settings), encoding="utf-8")
    options = [f"-Xms{heap}", f"-Xmx{heap}", f"-Djava.io.tmpdir={folder}"]
    options += ["18-:-Djava.security.manager=allow", *(_QUICK_JVM if quick else ["-XX:+UseG1GC"])]
    (config / "jvm.options").write_text("\n".join(options), encoding="utf-8")
    _hand_over(folder)
    env = {
        "PATH": os.defpath,
        "OPENSEARCH_JAVA_HOME": _java_home(),
        "OPENSEARCH_PATH_CONF": str(config),
        "OPENSEARCH_TMPDIR": str(folder),
    }
    return Server(folder, [home / "bin" / "opensearch"], signal.SIGKILL, env)


@dataclass
class Servers:
    postgres_url: str
    opensearch_urls: list[str]
    nodes: list[Server]
    """The OpenSearch nodes in the order of their URLs, or none if they were named in the environment."""
    cleanup: ExitStack

    @property
    def opensearch_url(self):
        """As the setting opensearch.url takes it."""
        return ",".join(self.opensearch_urls)

    def _administer(self, statement):
        with psycopg.connect(self.postgres_url, autocommit=True) as connection:
            return connection.execute(statement)

    def new_database(self):
        """The URL of an empty database, which is dropped at the end."""
        name = f"agrisearch_test_{secrets.token_hex(4)}"
        self._administer(f"CREATE DATABASE {name}")
        if os.environ.get(_POSTGRES_VARIABLE):  # Our own server goes as a whole.
            self.cleanup.callback(self._administer, f"DROP DATABASE {name} WITH (FORCE)")
        return make_url(self.postgres_url).set(database=name).render_as_string(hide_password=False)

    def await_nodes(self):
        """Until all the nodes have joined, and every shard has its replicas."""
        for url in self.opensearch_urls if self.nodes else ():
            wanted = {"wait_for_nodes": len(self.nodes), "wait_for_status": "green"}
            _await(lambda url=url, wanted=wanted: OpenSearch(url).cluster.health(**wanted), self.nodes)


@contextmanager
def servers(nodes=2, heap="384m", *, postgres=True, quick=False):
    """With `quick`, they start sooner and skip fsync, which suits tests and spoils timings."""
    postgres_url = os.environ.get(_POSTGRES_VARIABLE, "")
    urls = list(filter(None, os.environ.get("AGRISEARCH_TEST_OPENSEARCH_URL", "").split(",")))
    with tempfile.TemporaryDirectory(prefix="agrisearch-") as name, ExitStack() as stack:
        folder, started = Path(name), []
        _hand_over(folder)
        postgres_port, *ports = free_ports(1 + 2 * nodes)
        if not urls:
            for port, transport_port in zip(ports[:nodes], ports[nodes:], strict=True):
                started.append(
                    _start_node(folder / str(port), port, transport_port, ports[nodes:], heap, quick)
                )
                stack.callback(started[-1].stop)
                urls.append(f"http://127.0.0.1:{port}")
        if postgres and not postgres_url:
            database, postgres_url = _start_postgres(folder / "postgres", postgres_port, quick)
            stack.callback(database.stop)
            _await(lambda: psycopg.connect(postgres_url).close() is None, [database])
        running = Servers(postgres_url, urls, started, stack)
        running.await_nodes()
        yield running


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), servers(quick=True) as running:
        print(f"export AGRISEARCH_TEST_POSTGRES_URL={running.postgres_url}")
        print(f"export AGRISEARCH_TEST_OPENSEARCH_URL={running.opensearch_url}", flush=True)
        signal.pause()
