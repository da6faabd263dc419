"""A temporary PostgreSQL cluster on loopback, with password authentication."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
from adbc_driver_postgresql import dbapi

READER, PASSWORD, OWNER_PASSWORD = "reader_7c1f", "pass:word 9e4b'", "owner"
# PostgreSQL does not run as root.
SYSTEM_USER = "postgres" if os.getuid() == 0 else None


@dataclass
class Server:
    port: int

    def get_environment(self):
        """Return the libpq variables of a role that has only the select privilege."""
        address = {"PGHOST": "127.0.0.1", "PGPORT": str(self.port), "PGDATABASE": "postgres"}
        return address | {"PGUSER": READER, "PGPASSWORD": PASSWORD}

    def connect(self):
        uri = f"postgresql://owner:{OWNER_PASSWORD}@127.0.0.1:{self.port}/postgres"
        return dbapi.connect(uri, autocommit=True)

    def execute_statements(self, *statements):
        """Execute `statements`, and return the rows of the last one."""
        with self.connect() as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return cursor.fetchall()

    def load_csv(self, schema, directory):
        """Create a table for each CSV file. value_as_number is NUMERIC, as in OHDSI's DDL."""
        self.execute_statements(f"create schema {schema}")
        with self.connect() as connection, connection.cursor() as cursor:
            for file in directory.glob("*.csv*"):
                rows = duckdb.read_csv(str(file), sample_size=-1).to_arrow_table()
                cursor.adbc_ingest(file.name.split(".")[0], rows, db_schema_name=schema)
        self.execute_statements(
            f"alter table {schema}.measurement alter value_as_number type numeric using value_as_number::text::numeric"
        )


@contextmanager
def start_server():
    bin_directory = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    assert bin_directory, "these tests need Debian's or Ubuntu's package postgresql"
    with tempfile.TemporaryDirectory() as directory:

        def run_program(program, *arguments):
            command = [bin_directory / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=directory, user=SYSTEM_USER, check=True, stdout=subprocess.DEVNULL)

        if SYSTEM_USER:
            shutil.chown(directory, SYSTEM_USER)
        Path(directory, "password").write_text(OWNER_PASSWORD)
        run_program(
            "initdb",
            "--username=owner",
            "--pwfile=password",
            "--auth=scram-sha-256",
            "--no-sync",
            "--no-locale",
            "--encoding=UTF8",
        )
        with socket.create_server(("127.0.0.1", 0)) as listener:
            server = Server(listener.getsockname()[1])
        options = f"-h 127.0.0.1 -p {server.port} -k '' -c fsync=off -c timezone=Asia/Tokyo"
        run_program("pg_ctl", "start", "--wait", "--log=log", "-o", options)
        try:
            server.execute_statements(
                f"create role {READER} login password $${PASSWORD}$$",
                f"alter default privileges grant usage on schemas to {READER}",
                f"alter default privileges grant select on tables to {READER}",
            )
            yield server
        finally:
            run_program("pg_ctl", "stop", "--mode=immediate")
