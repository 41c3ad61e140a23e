"""Real PostgreSQL and MariaDB servers and an S3 stand-in, each on loopback and with invented credentials."""

import base64
import logging
import os
import select
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from datetime import datetime
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

PASSWORD = "pw-Kq7@x/9Zt-canary"
SECRET_KEY = "sk-Vb3n8Rw2-canary"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    """`auditor` may only select, and only from what `admin` makes in the schema `public`."""

    def __init__(self, binaries, folder):
        self._binaries, self._folder, self.port = binaries, folder, free_port()
        self._as = {"user": "nobody"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root
        if self._as:
            shutil.chown(folder, "nobody")
        self._run("initdb", "--no-sync", "--no-locale", "-E", "UTF8", "-U", "admin", "-A", "trust")
        (folder / "data/pg_hba.conf").write_text("host all admin 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 md5\n")
        with (folder / "data/postgresql.conf").open("a") as conf:
            conf.write(f"port = {self.port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n")
            conf.write("fsync = off\ntimezone = 'Asia/Kolkata'\ndatestyle = 'German'\nextra_float_digits = -3\n")

    def _run(self, program, *arguments):
        command = [self._binaries / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, check=True, capture_output=True, cwd=self._folder, timeout=120, **self._as)

    def start(self):
        self._run("pg_ctl", "-w", "-l", "log", "start")

    def stop(self):
        self._run("pg_ctl", "-w", "-m", "fast", "stop")

    def url(self, password=PASSWORD, database="postgres"):
        return f"postgresql://auditor:{quote(password, safe='')}@127.0.0.1:{self.port}/{database}"

    @contextmanager
    def admin(self):
        from adbc_driver_postgresql import dbapi

        url = f"postgresql://admin@127.0.0.1:{self.port}/postgres"
        with dbapi.connect(url, autocommit=True) as connection, connection.cursor() as cursor:
            yield cursor

    def execute(self, *statements):
        with self.admin() as cursor:
            for statement in statements:
                cursor.executescript(statement)

    def insert(self, table, rows):
        self.execute(insert_statement(table, rows))

    def reset(self):
        self.execute(
            "drop schema public cascade",
            "create schema public",
            "grant usage on schema public to auditor",
            "alter default privileges in schema public grant select on tables to auditor",
        )


def insert_statement(table, rows):
    records = rows.write_json().replace("'", "''")
    columns = ", ".join(rows.columns)
    return f"insert into {table} ({columns}) select {columns} from json_populate_recordset(null::{table}, '{records}')"


@contextmanager
def postgres_server():
    pytest.importorskip("adbc_driver_postgresql", reason="the `postgres` extra is not installed")
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), *filter(None, [shutil.which("initdb")])]
    if not found:
        pytest.skip("no PostgreSQL server is installed (on Debian: apt-get install postgresql)")
    # Not under pytest's own folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="empath-postgres-") as folder:
        server = Postgres(Path(found[-1]).resolve().parent, Path(folder))
        server.start()
        try:
            server.execute(f"create role auditor login password '{PASSWORD}'")
            server.reset()
            yield server
        finally:
            server.stop()


class MariaDB:
    """`auditor` may only select. The server's zone and its limit on a select are ones that a reader must undo."""

    def __init__(self, program, folder):
        self.port = free_port()
        shared = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=4M"]
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            shared.append("--user=nobody")
        install = ["mariadb-install-db", *shared, "--auth-root-authentication-method=normal", "--skip-name-resolve"]
        subprocess.run(install, check=True, capture_output=True, timeout=120)
        self._command = [program, *shared, "--bind-address=127.0.0.1", f"--port={self.port}", "--skip-name-resolve"]
        self._command += [f"--socket={folder}/socket", f"--log-error={folder}/log", f"--tmpdir={folder}"]
        self._command += ["--default-time-zone=+05:30", "--innodb-flush-log-at-trx-commit=0"]

    def start(self):
        import pymysql

        self._process = subprocess.Popen(self._command, stderr=subprocess.DEVNULL)
        for _ in range(600):
            with suppress(pymysql.OperationalError):
                return self.execute("create database if not exists loans", "set global sql_select_limit = 7", use=None)
            time.sleep(0.1)
        self.stop()
        raise TimeoutError("MariaDB did not start")

    def stop(self):
        self._process.terminate()
        self._process.wait(120)

    def url(self, password=PASSWORD, database="loans", user="auditor"):
        return f"mysql://{user}:{quote(password, safe='')}@127.0.0.1:{self.port}/{database}"

    @contextmanager
    def admin(self, use="loans"):
        import pymysql

        with pymysql.connect(
            host="127.0.0.1", port=self.port, user="root", database=use, autocommit=True
        ) as connection:
            yield connection.cursor()

    def execute(self, *statements, use="loans"):
        with self.admin(use) as cursor:
            for statement in statements:
                cursor.execute(statement)

    def reset(self):
        self.execute("drop database loans", "create database loans character set utf8mb4", use=None)


@contextmanager
def mariadb_server():
    pytest.importorskip("pymysql", reason="the `mysql` extra is not installed")
    if not (program := shutil.which("mariadbd") or shutil.which("/usr/sbin/mariadbd")):
        pytest.skip(
            "no MariaDB server is installed (on Debian: apt-get install mariadb-server-core mariadb-client-core)"
        )
    with tempfile.TemporaryDirectory(prefix="empath-mariadb-") as folder:
        server = MariaDB(program, folder)
        server.start()
        try:
            server.execute(f"grant select on loans.* to auditor@'127.0.0.1' identified by '{PASSWORD}'")
            yield server
        finally:
            server.stop()


class Storage:
    """Moto, behind a layer that notes each download and can answer with an error instead."""

    def __init__(self):
        import boto3
        from moto.server import DomainDispatcherApplication, create_backend_app
        from werkzeug.serving import make_server

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._moto = DomainDispatcherApplication(create_backend_app)
        self.server = make_server("127.0.0.1", 0, self._answer, threaded=True)
        self.downloads, self.faults = [], []
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.server.port}",
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }
        with pytest.MonkeyPatch.context() as patch:
            self.point_here(patch)
            self.client = boto3.Session().client("s3", "us-east-1", endpoint_url=self.environment["AWS_ENDPOINT_URL"])

    def point_here(self, monkeypatch):
        for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        for name, value in self.environment.items():
            monkeypatch.setenv(name, value)

    def _answer(self, request, start):
        if self.faults:
            status, code = self.faults.pop(0)
            start(f"{status} Error", [("Content-Type", "application/xml")])
            return [f"<Error><Code>{code}</Code><Message>{SECRET_KEY}</Message></Error>".encode()]
        if request["REQUEST_METHOD"] == "GET" and "list-type" not in request["QUERY_STRING"]:
            self.downloads.append(request["PATH_INFO"].split("/", 2)[-1])
        return self._moto(request, start)

    def put(self, url, content):
        bucket, key = url.removeprefix("s3://").split("/", 1)
        self.client.create_bucket(Bucket=bucket)
        self.client.put_object(Bucket=bucket, Key=key, Body=content if type(content) is bytes else content.write_csv())

    def taken(self):
        """The keys downloaded since it was last asked."""
        keys, self.downloads = sorted(self.downloads), []
        return keys


@contextmanager
def storage_server():
    pytest.importorskip("moto.server", reason="moto is not installed")
    storage = Storage()
    threading.Thread(target=storage.server.serve_forever, daemon=True).start()
    try:
        yield storage
    finally:
        storage.server.shutdown()


@contextmanager
def _serving(server):
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def tls_endpoint(storage, folder):
    """The same storage under a certificate that nobody trusts. Yields its URL and the certificate's file."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec
    from werkzeug.serving import make_server

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=storage")
    span = datetime(2020, 1, 1), datetime(2100, 1, 1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *span)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    pem, files = serialization.Encoding.PEM, (folder / "certificate.pem", folder / "key.pem")
    files[0].write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    files[1].write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    with _serving(
        make_server("127.0.0.1", 0, storage._answer, threaded=True, ssl_context=tuple(map(str, files)))
    ) as server:
        yield f"https://127.0.0.1:{server.port}", files[0]


@contextmanager
def proxy_to(endpoint):
    """A proxy that wants a password, and leads only to this endpoint on loopback. Yields its URL and its requests."""
    asked, password = [], base64.b64encode(f"auditor:{PASSWORD}".encode())

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            head = self.request.recv(1 << 16)
            if password not in head:
                return self.request.sendall(b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n")
            asked.append(head.split()[0].decode())
            with socket.create_connection(("127.0.0.1", urlsplit(endpoint).port)) as storage, suppress(OSError):
                if asked[-1] == "CONNECT":
                    self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    storage.sendall(head.replace(endpoint.encode(), b"", 1))
                other = {storage: self.request, self.request: storage}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                    other[ready].sendall(data)

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)
    server.daemon_threads = True
    with _serving(server):
        yield f"http://auditor:{quote(PASSWORD, safe='')}@127.0.0.1:{server.server_address[1]}", asked


def holds_secret(*contents):
    """Whether any text, or any file below a folder, holds a credential in any encoding that a URL gives it."""
    files = [path for item in contents if isinstance(item, Path) for path in item.rglob("*") if path.is_file()]
    found = [path.read_bytes() for path in files] + [item.encode() for item in contents if isinstance(item, str)]
    return any(b"canary" in content or b"Kq7" in content for content in found)
