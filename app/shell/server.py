"""The process that `vlparse app` starts: `python -m vlparse_app.shell.server STREAMLIT_OPTIONS`."""

import os
import sys
from pathlib import Path

from starlette.formparsers import MultiPartParser
from streamlit.logger import set_log_level
from streamlit.web.cli import main

from vlparse_app.shell import memory, settings, warming
from vlparse_app.shell.outside_models import outside_model
from vlparse_core import VlparseError
from vlparse_core.progress import console


def serve(options: list[str]) -> None:
    """Run Streamlit in this process, with these options of its command line."""
    memory.use_one_arena()
    MultiPartParser.spool_max_size = sys.maxsize  # Or an upload of over 1 MB would pass through a temporary file.
    for name in settings.outside_models():  # Now, so that a fault in one shows in the terminal.
        outside_model(name)
    if settings.is_demo():
        set_log_level("error")  # Streamlit warns that there is no browser yet. It sets the level again as it starts.
        from vlparse_app.shell.demo import warm_up

        warm_up()
    elif not os.environ.get("VLPARSE_NO_WARM_UP"):
        warming.start()
    memory.start_sweeping()
    quiet = "--logger.level=warning"  # Or Streamlit reports each look for a score that comes after the score has.
    main(["run", str(Path(__file__).parents[1] / "main.py"), quiet, *options], prog_name="streamlit")


if __name__ == "__main__":
    try:
        serve(sys.argv[1:])
    except VlparseError as error:
        console.print(f"Error: {error}", style="red")
        sys.exit(1)
