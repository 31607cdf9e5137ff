"""A stand-in for the Hugging Face hub and for torchvision's downloads, served on 127.0.0.1."""

import hashlib
import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from huggingface_hub import constants
from torchvision.models.detection import FasterRCNN_ResNet50_FPN_Weights

CONTENT = b"no real model"


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def small_detector(folder):
    """The files of an OWL-ViT of a few megabytes with random weights, whose word pieces are letters."""
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import OwlViTConfig, OwlViTForObjectDetection

    letters = sorted(ByteLevel.alphabet())
    pieces = [*letters, *(f"{one}</w>" for one in letters), "<|startoftext|>", "<|endoftext|>"]
    marks = {"vocab_size": len(pieces), "bos_token_id": len(pieces) - 2, "eos_token_id": len(pieces) - 1}
    small = {"intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    model = OwlViTForObjectDetection(OwlViTConfig(text_config=small | marks, vision_config=small | {"hidden_size": 8}))
    for weight in model.parameters():
        torch.nn.init.normal_(weight, 0, 0.3)
    model.half().save_pretrained(folder)
    vocabulary = json.dumps({piece: number for number, piece in enumerate(pieces)}).encode()
    files = {
        "vocab.json": vocabulary,
        "merges.txt": b"",
        "tokenizer_config.json": b"{}",
        "special_tokens_map.json": b"{}",
    }
    return files | {path.name: path.read_bytes() for path in folder.iterdir()}


class Hub(BaseHTTPRequestHandler):
    """The server's `histories` has some models' files by commit, and the last commit is their main branch.

    Of any other model but `nobody`'s, it has every file at every commit, as `CONTENT`. It refuses to give
    those in its `refused`, and sends no weights while its `may_send` is clear.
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
        content = self.do_HEAD()
        if self.path.endswith(".safetensors"):
            self.server.may_send.wait()
        self.wfile.write(content)

    def reply(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


def use_caches_in(folder, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(folder / "hub"))
    monkeypatch.setenv("HF_HUB_CACHE", str(folder / "hub"))
    monkeypatch.setenv("TORCH_HOME", str(folder / "torch"))


@contextmanager
def pointing_at(port):
    """Send every download to a port of this machine, in child processes too.

    The patch is its own and not the test's, so that nested ones are undone in order.
    """
    address = f"http://127.0.0.1:{port}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "ENDPOINT", address)
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        patch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        for name, value in {
            "ENDPOINT": address,
            "HUB_OFFLINE": "0",
            "HUB_DISABLE_IMPLICIT_TOKEN": "1",
            "HUB_DISABLE_TELEMETRY": "1",
        }.items():
            patch.setenv(f"HF_{name}", value)
        patch.setenv("no_proxy", "127.0.0.1")
        weights = FasterRCNN_ResNet50_FPN_Weights.COCO_V1.value
        patch.setattr(weights, "url", f"{address}/coco-{sha256(CONTENT)[:8]}.pth")
        yield patch


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server, pointing_at(server.server_port):
        server.asked, server.histories, server.refused = [], {}, set()
        server.may_send = threading.Event()
        server.may_send.set()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.may_send.set()
            server.shutdown()


@contextmanager
def unreachable():
    def download(*_, **__):
        pytest.fail("would retry for half a minute")

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pointing_at(closed.getsockname()[1]) as patch:
            patch.setattr("huggingface_hub.hf_hub_download", download)
            yield
