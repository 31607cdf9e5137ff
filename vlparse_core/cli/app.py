"""The command `vlparse app`, which starts the server in a process of its own."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from vlparse_core.cli import options
from vlparse_core.errors import VlparseError
from vlparse_core.progress import console

_THIS_MACHINE = "127.0.0.1"
_WILDCARDS = {"0.0.0.0": _THIS_MACHINE, "::": "::1"}  # Each with the address at which this machine reaches it.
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
    host: Annotated[str, Option(help="The address to listen on. 0.0.0.0 lets other machines in.")] = _THIS_MACHINE,
    demo: Annotated[
        bool, Option("--demo", help="For a poster or a shared server: open on Parse, and let visitors save nothing.")
    ] = False,
    no_warm_up: Annotated[
        bool,
        Option(
            "--no-warm-up", envvar="VLPARSE_NO_WARM_UP", help="Load no model until a page needs it, which saves 2 GB."
        ),
    ] = False,
    model: Annotated[
        list[str] | None, Option(help="A model of your own, as FILE.py:MyParser or module:MyParser. May be repeated.")
    ] = None,
) -> None:
    """Open the workbench in the browser."""
    from vlparse_core.formats.photo import MAX_MEGABYTES
    from vlparse_core.inference.outside.code import HOW_TO_NAME, names_code

    if wrong := [name for name in model or () if not names_code(name)]:
        raise VlparseError(f"--model takes {HOW_TO_NAME}, and not {wrong[0]}. A folder of checkpoints is for --models.")
    if runs and not runs.is_dir():
        console.print(f"There is no folder {runs} yet, so only the built-in run will show.", style="yellow")
    if not _is_private(host) and not demo:
        warning = "Whoever reaches this address can start jobs on this machine's files. --demo turns that off."
        console.print(warning, style="yellow")
    local_host = _WILDCARDS.get(host, host)
    claim, free_port = _claim_port(local_host, [port] if port else _PORTS)
    settings = {
        "server.address": host,
        "server.port": free_port,
        "server.headless": "true",  # Or Streamlit asks for an e-mail address before it starts.
        "server.fileWatcherType": "none",
        "server.maxUploadSize": MAX_MEGABYTES,
        "browser.gatherUsageStats": "false",
        "client.toolbarMode": "viewer",
        "client.showErrorDetails": "none" if demo else "full",
        "global.disableWidgetStateDuplicationWarning": "true",  # Links between pages set widgets that have defaults.
        "runner.postScriptGC": "false",  # Or every click walks every object of the process.
        "logger.hideWelcomeMessage": "true",
        "theme.light.primaryColor": "#0072B2",
        "theme.dark.primaryColor": "#2E96D6",
    }
    # With -P, the user's random.py does not hide Python's.
    command = [sys.executable, "-P", "-m", "vlparse_app.shell.server"]
    command += [f"--{name}={value}" for name, value in settings.items()]
    environment = os.environ | {
        "VLPARSE_RUNS": str(runs or "runs"),
        "VLPARSE_REFINEMENTS": str(refinements or "refinements"),
        "VLPARSE_DATASETS": str(data),
        "VLPARSE_MODELS": str(models),
        "VLPARSE_OUTSIDE_MODELS": json.dumps(list(dict.fromkeys(model or ()))),
        "VLPARSE_DEVICE": device,
        "VLPARSE_NO_WARM_UP": "1" * no_warm_up,
        "VLPARSE_DEMO": "1" * demo,
    }
    with claim, subprocess.Popen(command, env=environment) as server:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: server.terminate())
        while server.poll() is None and not _is_listening(local_host, free_port):
            time.sleep(0.1)
        if server.poll() is None:
            address = f"http://[{local_host}]:{free_port}" if ":" in local_host else f"http://{local_host}:{free_port}"
            console.print(f"vlparse is at {address}. Ctrl+C stops it.")
            if not no_browser:
                webbrowser.open(address)
    raise typer.Exit(max(server.returncode, 0))


def _claim_port(host: str, ports: Sequence[int]) -> tuple[socket.socket, int]:
    """The first free port, and a socket that keeps other starts of the app off it.

    The server takes seconds to listen. So the claim is the UDP port of the same number, which nothing is read from.
    """
    for port in ports:
        claim = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
        with suppress(OSError):
            claim.bind((host, port))
            if not _is_listening(host, port):
                return claim, port
        claim.close()
    raise VlparseError(f"Port {ports[0]} is in use. Choose another with --port.")


def _is_private(host: str) -> bool:
    """Whether only this machine can reach the address. An address that is not this machine's is refused."""
    try:
        with socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            return ip_address(probe.getsockname()[0]).is_loopback
    except (OSError, TypeError) as error:
        raise VlparseError(f"Cannot listen on {host!r}. Give one of this machine's addresses, or 0.0.0.0.") from error


def _is_listening(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host, port), timeout=0.5):  # Windows takes 2 s to be refused.
        return True
    return False
