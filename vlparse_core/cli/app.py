"""`vlparse app`"""

import os
import signal
import socket
import subprocess
import sys
import time
import webbrowser
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from vlparse_core.cli import options
from vlparse_core.errors import VlparseError
from vlparse_core.progress import console

_ADDRESS = "127.0.0.1"
_PORTS = range(8501, 8551)


def app(
    runs: Annotated[Path | None, Option(help="A folder of runs, or one run.", show_default="./runs")] = None,
    refinements: Annotated[
        Path | None, Option(help="A folder of refinements, or one of them.", show_default="./refinements")
    ] = None,
    data: Annotated[Path, Option(help="A folder of datasets, for the Runs page.")] = Path("data"),
    models: Annotated[Path, Option(help="A folder of checkpoints.")] = Path("models"),
    port: Annotated[int | None, Option(min=1, max=65535, show_default="the first free one from 8501")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
    device: options.Device = "auto",
) -> None:
    """Open the workbench in the browser."""
    from vlparse_core.formats.photo import MAX_MEGABYTES

    if runs and not runs.is_dir():
        console.print(f"There is no folder {runs} yet, so only the built-in run will show.", style="yellow")
    free = next((number for number in ([port] if port else _PORTS) if not _is_listening(number)), None)
    if free is None:
        raise VlparseError(f"Port {port or _PORTS[0]} is in use. Choose another with --port.")
    settings = {
        "server.address": _ADDRESS,
        "server.port": free,
        "server.headless": "true",  # Or Streamlit asks for an e-mail address before it starts.
        "server.fileWatcherType": "none",
        "server.maxUploadSize": MAX_MEGABYTES,
        "browser.gatherUsageStats": "false",
        "client.toolbarMode": "viewer",
        "global.disableWidgetStateDuplicationWarning": "true",  # Links between pages set widgets that have defaults.
        "runner.postScriptGC": "false",  # Or every click walks every object of the process.
        "logger.hideWelcomeMessage": "true",
        "theme.light.primaryColor": "#0072B2",
        "theme.dark.primaryColor": "#2E96D6",
    }
    command = [sys.executable, "-m", "streamlit", "run", str(files("vlparse_app") / "main.py")]
    command += [f"--{name}={value}" for name, value in settings.items()]
    environment = os.environ | {
        "VLPARSE_RUNS": str(runs or "runs"),
        "VLPARSE_REFINEMENTS": str(refinements or "refinements"),
        "VLPARSE_DATASETS": str(data),
        "VLPARSE_MODELS": str(models),
        "VLPARSE_DEVICE": device,
    }
    with subprocess.Popen(command, env=environment) as server:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: server.terminate())
        while server.poll() is None and not _is_listening(free):
            time.sleep(0.1)
        if server.poll() is None:
            console.print(f"vlparse is at http://{_ADDRESS}:{free}. Ctrl+C stops it.")
            if not no_browser:
                webbrowser.open(f"http://{_ADDRESS}:{free}")
    raise typer.Exit(max(server.returncode, 0))


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_ADDRESS, port)) == 0
