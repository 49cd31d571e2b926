"""A real server in a process of its own."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPSHandler, ProxyHandler, build_opener


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes

    @property
    def text(self):
        return self.body.decode("utf-8")

    @property
    def json(self):
        return json.loads(self.body)


def fetch(url, method="GET", tls=None):
    opener = build_opener(ProxyHandler({}), HTTPSHandler(context=tls))
    try:
        response = opener.open(url, b"" if method == "POST" else None, timeout=120)
    except HTTPError as error:
        response = error
    with response:
        return Answer(response.status, response.headers, response.read())


def eventually(check, seconds=60):
    """The check's first true value."""
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class Server:
    def __init__(self, process, log):
        self.process, self._log = process, log
        lines = map(json.loads, process.stdout)
        self.url = next((line["url"] for line in lines if "url" in line), None)
        assert self.url, self.log()

    def get(self, path, **parameters):
        return fetch(self.url + path + (f"?{urlencode(parameters, doseq=True)}" if parameters else ""))

    def found(self, query, **parameters):
        return [hit["id"] for hit in self.get("/api/search", q=query, **parameters).json["hits"]]

    def log(self):
        self._log.seek(0)
        return self._log.read().decode("utf-8")

    def interrupt(self):
        self.process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        return self.process.wait(60)


@contextmanager
def running(folder, *arguments, env=None):
    command = [
        sys.executable,
        "-m",
        "agrisearch",
        "-w",
        folder,
        "--json",
        *(arguments or ("serve", "--port", "0")),
    ]
    with (
        tempfile.TemporaryFile("a+b") as log,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, cwd=folder.parent, env=os.environ | (env or {})
        ) as process,
    ):
        try:
            yield Server(process, log)
        finally:
            process.kill()
