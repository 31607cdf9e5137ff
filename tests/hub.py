"""A stand-in for the Hugging Face hub and for torchvision's downloads, served on 127.0.0.1."""

import hashlib
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants
from torchvision.models.detection import FasterRCNN_ResNet50_FPN_Weights

CONTENT = b"no real model"


def sha256(content):
    return hashlib.sha256(content).hexdigest()


class Hub(BaseHTTPRequestHandler):
    """The server's `histories` has some models' files by commit, and the last commit is their main branch.

    Of any other model but `nobody`'s, it has every file at every commit, as `CONTENT`. It refuses to give
    those in its `refused`.
    """

    def do_HEAD(self):
        self.server.asked.append(self.path)
        model, _, rest = self.path[1:].partition("/resolve/")
        revision, _, name = rest.partition("/")
        history = self.server.histories.get(model)
        commit = [*(history or ["0" * 40])][-1] if revision == "main" else revision
        if model in self.server.refused:
            self.reply(403, {"Content-Length": 0})
            return b""
        if model.startswith("nobody/") or (history and commit not in history):
            self.reply(404, {"X-Error-Code": "RevisionNotFound" if history else "RepoNotFound", "Content-Length": 0})
            return b""
        content = history[commit][name] if history else CONTENT
        self.reply(200, {"X-Repo-Commit": commit, "ETag": f'"{sha256(content)}"', "Content-Length": len(content)})
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def reply(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


def use_caches_in(folder, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(folder / "hub"))
    monkeypatch.setenv("TORCH_HOME", str(folder / "torch"))


def point_at(port, monkeypatch):
    """Send every download to a port of this machine."""
    address = f"http://127.0.0.1:{port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    weights = FasterRCNN_ResNet50_FPN_Weights.COCO_V1.value
    monkeypatch.setattr(weights, "url", f"{address}/coco-{sha256(CONTENT)[:8]}.pth")


@contextmanager
def serving(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.histories, server.refused = [], {}, set()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        point_at(server.server_port, monkeypatch)
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def unreachable(monkeypatch):
    with socket.socket() as closed, monkeypatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        point_at(closed.getsockname()[1], patch)
        patch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: pytest.fail("would retry for half a minute"))
        yield
