import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def _server():
    state = SimpleNamespace(files={}, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.requests.append(self.path)
            body = state.files.get(self.path)
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(state.files.get(self.path, b""))

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    state.url = f"http://127.0.0.1:{server.server_port}"
    yield state
    server.shutdown()
    server.server_close()


@pytest.fixture(autouse=True)
def mirror(_server, monkeypatch, tmp_path_factory):
    """Every download goes to a loopback server, which starts each test with no files."""
    _server.files.clear()
    _server.requests.clear()
    monkeypatch.setenv("EVENTIVE_MIRROR", _server.url)
    monkeypatch.setenv("EVENTIVE_HOME", str(tmp_path_factory.mktemp("home")))
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "127.0.0.1")
    return _server


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.INFO, "eventive")
    return caplog
