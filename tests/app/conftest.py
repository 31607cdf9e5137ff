import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from scripts.served import launched

expect.set_options(timeout=90_000)


@pytest.fixture(scope="session")
def serving(chromium):
    """Runs `vlparse app OPTIONS` in a folder and gives its address. It is then killed, with no chance to tidy up."""

    @contextmanager
    def serve(folder, *options):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = [Path(sys.executable).with_name("vlparse"), "app", "--no-browser", "--port", str(port), *options]
        command += [] if "--demo" in options else ["--no-warm-up"]  # Most tests need no model.
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, process_group=0) as server:
            try:
                assert any(line.startswith("vlparse is at") for line in server.stderr)
                yield f"http://127.0.0.1:{port}"
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(server.pid, signal.SIGKILL)

    return serve


@pytest.fixture(scope="module")
def address(planted_runs, serving, tmp_path_factory):
    """Of an app with its own copy of the planted runs."""
    with serving(shutil.copytree(planted_runs, tmp_path_factory.mktemp("work") / "runs").parent) as served:
        yield served


@pytest.fixture(scope="module")
def browser(chromium):
    with launched("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream") as with_webcam:
        yield with_webcam


@pytest.fixture
def new_page(browser):
    """Each page is a browser of its own to the app, with a made-up webcam. None may ask anything of another server."""
    asked = []

    def open_page(width=1440, height=900):
        page = browser.new_page(viewport={"width": width, "height": height}, reduced_motion="reduce")
        page.set_default_timeout(90_000)  # As for `expect`, since a click may wait for a new process.
        page.on("request", lambda request: asked.append(request.url))
        page.on("websocket", lambda connection: asked.append(connection.url))
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    servers = {urlsplit(url).netloc for url in asked if not url.startswith(("data:", "blob:", "file:"))}
    assert {server.partition(":")[0] for server in servers} <= {"127.0.0.1"}


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def runs(tmp_path, monkeypatch):
    """Where the app looks when it runs without a browser."""
    monkeypatch.chdir(tmp_path)
    return tmp_path / "runs"


@pytest.fixture
def opened(runs):
    """Opens a page without a browser, with these keys in its URL."""

    def open_page(page, **query):
        app = AppTest.from_file(str(files("vlparse_app") / "main.py"), default_timeout=120).run()
        app.switch_page(str(files("vlparse_app.pages") / f"{page}.py"))
        app.query_params.update(query)
        assert not app.run().exception
        return app

    return open_page
