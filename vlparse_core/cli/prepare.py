"""`vlparse prepare`"""

from itertools import filterfalse
from typing import Annotated

from typer import Option

from vlparse_core.cli.report import finish
from vlparse_core.errors import SetupError
from vlparse_core.progress import console


def prepare(
    everything: Annotated[
        bool, Option("--all", help="Also the other extractors, the multilingual vectors and the aligner's.")
    ] = False,
    checkpoint: Annotated[list[str] | None, Option(help="Also what this checkpoint needs. May be repeated.")] = None,
    vectors: Annotated[list[str] | None, Option(help="Also this text encoder of the hub. May be repeated.")] = None,
) -> None:
    """Download the pretrained models and compile the kernels. After this, nothing needs the network."""
    from vlparse_core.inference.outside.code import names_code
    from vlparse_core.inference.preparation import compile_kernels, models_of
    from vlparse_core.vision import download, faster_rcnn

    uses = dict(download.NEEDED)
    if everything:
        uses |= download.OPTIONAL | {download.FASTER_RCNN: "Faster R-CNN's weights"}
    uses |= {model: "word vectors" for model in vectors or () if model not in uses}
    wanted = {(model, download.PINS.get(model)): use for model, use in uses.items()}
    for name in filterfalse(names_code, checkpoint or ()):  # An outside model needs of us what `default` does.
        wanted |= {needed: f"for {name}" for needed in models_of(name).items() if needed not in wanted}
    problems = []
    for (model, revision), use in wanted.items():
        try:
            is_on_hub = model != download.FASTER_RCNN
            place = download.model_folder(model, revision=revision) if is_on_hub else faster_rcnn.published_weights()
            console.print(f"{model}, {use}, is in {place}.")
        except SetupError as error:
            problems.append(str(error))
    console.print("Compiling the kernels, which takes a minute or two the first time.")
    compile_kernels()
    finish("The kernels are ready." if problems else "Everything is ready, and works without the network.", problems)
