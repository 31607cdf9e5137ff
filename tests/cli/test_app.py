"""`vlparse app`, up to the start of its server."""

import socket
from unittest.mock import MagicMock

import pytest


@pytest.fixture
def started(vlparse, monkeypatch):
    """Gives the status, the messages, and the options of the server, which is a stand-in that has ended."""
    monkeypatch.setattr("signal.signal", MagicMock())
    monkeypatch.setattr("subprocess.Popen", server := MagicMock())
    server.return_value.__enter__.return_value.returncode = 0

    def start(*options):
        status, _, said = vlparse("app", *options)
        return status, said, server.call_args.args[0] if server.called else []

    return start


@pytest.mark.parametrize(
    ("options", "address", "warns"),
    [
        ((), "127.0.0.1", False),
        (("--host", "0.0.0.0"), "0.0.0.0", True),
        (("--host", "0.0.0.0", "--demo"), "0.0.0.0", False),
    ],
)
def test_it_listens_on_this_machine_unless_told_otherwise_and_then_warns(started, options, address, warns):
    status, said, command = started(*options)
    assert (status, f"--server.address={address}" in command, "--demo turns that off" in said) == (0, True, warns)


def test_an_address_that_is_none_and_a_port_in_use_are_refused(started):
    assert started("--host", "1:2:3") == (
        1,
        "Error: Cannot listen on '1:2:3'. Give one of this machine's addresses, or 0.0.0.0.\n",
        [],
    )
    with socket.create_server(("127.0.0.1", 0)) as other:
        status, said, command = started("--port", other.getsockname()[1])
    assert (status, "is in use" in said, command) == (1, True, [])


def test_an_upload_past_the_limit_for_a_photo_is_refused_by_the_server(started):
    assert "--server.maxUploadSize=100" in started()[2]


def test_a_model_that_names_no_code_is_refused(started):
    status, said, command = started("--model", "default")
    assert (status, "--model takes FILE.py:MyParser" in said, command) == (1, True, [])


def test_an_app_that_starts_while_another_is_not_yet_listening_takes_another_port(started, monkeypatch):
    commands = []

    def start_another(command, **_):
        commands.append(command)
        if len(commands) == 1:
            started()
        return MagicMock(**{"__enter__.return_value.returncode": 0})

    monkeypatch.setattr("subprocess.Popen", start_another)
    monkeypatch.setattr("vlparse_core.cli.app._is_listening", lambda *_: False)
    started()
    assert len({option for command in commands for option in command if "server.port" in option}) == 2
