"""The reading of a source for its preview, in a process of its own, so that a large file holds up no page."""

import json
import subprocess
import sys
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path
from threading import Thread

from vlparse_core.analysis.preview import Doubt, Options, Preview


def request_for(layout: str | None, source: Path, options: Options) -> str:
    """The request for the preview of a dataset in this layout or, with none, of predictions."""
    return json.dumps({"layout": layout, "source": source, "options": options}, default=str)


class Reading:
    """The `previews` of a request, which grow until the last is whole. The process ends when this is let go."""

    def __init__(self, request: str) -> None:
        self.previews: list[Preview] = []
        command = [sys.executable, "-P", "-m", "vlparse_core.cli.preview"]
        errors = tempfile.TemporaryFile()  # noqa: SIM115
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True)
        weakref.finalize(self, process.kill)
        previews = self.previews  # The thread must not hold this object.

        def listen() -> None:
            assert process.stdin and process.stdout
            with errors:
                with suppress(OSError), process:
                    print(request, file=process.stdin, flush=True)
                    for line in process.stdout:
                        with suppress(ValueError):  # A library may print by itself.
                            fields = json.loads(line)
                            previews.append(Preview(**fields | {"doubts": [Doubt(**one) for one in fields["doubts"]]}))
                if not (previews and previews[-1].is_whole):
                    errors.seek(0)
                    cause = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
                    previews.append(Preview(error=f"The reading ended early. {cause}"))

        Thread(target=listen, daemon=True).start()
