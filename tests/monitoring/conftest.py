import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from support.nights import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.messages.append(message["message"])
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def webhook(monkeypatch):
    """A server on loopback whose URL, with a secret in it, is in the variable HOOK."""
    with HTTPServer(("127.0.0.1", 0), _Hook) as server:
        server.messages, server.status = [], 200
        monkeypatch.setenv("HOOK", f"json://127.0.0.1:{server.server_port}/hush-token")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()
