"""A fresh site with one person, one agent and a running server."""

import json
import os
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

BINARY = os.environ["FLUENTCMS_BINARY"]
POSTGRES = os.environ.get("FLUENTCMS_TEST_POSTGRES")


@dataclass
class Site:
    env: dict[str, str]
    key: str = ""
    url: str = ""

    def cli(self, *arguments):
        return json.loads(subprocess.check_output([BINARY, *arguments, "--json"], env=self.env))


@contextmanager
def sqlite_database():
    with tempfile.TemporaryDirectory() as folder:
        yield f"sqlite://{folder}/site.db"


@contextmanager
def postgres_database():
    def execute(statement):
        subprocess.check_output(["psql", "--no-psqlrc", "--command", statement, POSTGRES])

    name = f"fluentcms_test_{uuid.uuid4().hex}"
    execute(f"CREATE DATABASE {name}")
    try:
        yield urlsplit(POSTGRES)._replace(path=f"/{name}").geturl()
    finally:
        execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def running_site(database_url):
    site = Site(env={"FLUENTCMS_DATABASE": database_url})
    site.cli("user", "add", "editor@example.com")
    site.key = site.cli("agent", "add", "writer")["key"]
    serve = [BINARY, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(serve, env=site.env, stdout=subprocess.PIPE, text=True) as server:
        try:
            site.url = server.stdout.readline().strip().removeprefix("Listening on ")
            if not site.url:
                raise RuntimeError("The server exited before listening.")
            yield site
        finally:
            server.kill()
