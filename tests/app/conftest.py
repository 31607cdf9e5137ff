import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=90_000)


@pytest.fixture(scope="session")
def serving(chromium):
    """Runs `vlparse app` in a folder and gives its address. The server is then killed, with no chance to tidy up."""

    @contextmanager
    def serve(folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = [Path(sys.executable).with_name("vlparse"), "app", "--no-browser", "--port", str(port)]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, process_group=0) as server:
            try:
                assert any(line.startswith("vlparse is at") for line in server.stderr)
                yield f"http://127.0.0.1:{port}"
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(server.pid, signal.SIGKILL)

    return serve


@pytest.fixture
def new_page(chromium):
    """Each page is a browser of its own to the app."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        yield lambda: browser.new_page(viewport={"width": 1440, "height": 900})
        browser.close()


@pytest.fixture
def page(new_page):
    return new_page()
