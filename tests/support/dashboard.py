"""A real dashboard on loopback, and a look into its inbox."""

import re
import socket
import sqlite3
import threading
from contextlib import closing, contextmanager

import httpx

from empath_audit.dashboard.app import server

TOKEN = "a-token-for-tests"


@contextmanager
def serving(settings):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        running = server(settings, TOKEN, "127.0.0.1", port)
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            running.should_exit = True
            thread.join()


class Visitor(httpx.Client):
    def __init__(self, address):
        super().__init__(base_url=address, follow_redirects=True, trust_env=False, timeout=120)

    def enter(self, name=None, mode="blind"):
        self.get("/", params={"token": TOKEN}, follow_redirects=False)
        self.csrf = re.search(r'name="csrf" value="([^"]+)"', self.get("/review").text)[1]
        return self.send_form("/review", name=name, mode=mode) if name else None

    def send_form(self, path, **fields):
        return self.post(path, data={"csrf": self.csrf} | fields)


def verdicts(settings):
    with closing(sqlite3.connect(settings.paths.inbox)) as inbox:
        return inbox.execute("select case_id, verdict, blind, author from verdicts order by id").fetchall()
