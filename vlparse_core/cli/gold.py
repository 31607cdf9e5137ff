"""`vlparse gold`: gold for a run or a dataset that exists."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from vlparse_core.cli.report import finish
from vlparse_core.errors import VlparseError

if TYPE_CHECKING:
    from vlparse_core.annotation.gold_sources import GoldSource


def gold(
    target: Annotated[Path, Argument(help="The run or the dataset that takes the gold.")],
    source: Annotated[
        Path | None, Option("--from", help="A refinement, a dataset, a run with gold, or a file of parses or trees.")
    ] = None,
    split: Annotated[str | None, Option(help="The split of the source's dataset.", show_default="every one")] = None,
    only: Annotated[bool, Option("--only", help="Drop all the gold that the source lacks.")] = False,
    output: Annotated[Path | None, Option(help="Give it to a copy of the run, such as runs/NAME.")] = None,
    restore: Annotated[int | None, Option(help="Put back the earlier gold of this number.")] = None,
) -> None:
    """Give a run or a dataset gold, with no new prediction. With no option, list its earlier gold."""
    from vlparse_core.analysis.error_notes import pin_notes_beside
    from vlparse_core.annotation.giving_gold import restore_gold
    from vlparse_core.annotation.gold_sources import read_gold
    from vlparse_core.store.earlier_gold import earlier_golds, open_holder
    from vlparse_core.store.predictions import built_in_runs

    if (source and restore is not None) or (not source and (split or only or output)):
        raise VlparseError("Give either --from SOURCE, with --split, --only or --output if you like, or --restore N.")
    built_in = built_in_runs()
    target = built_in.get(str(target), target)
    if source:
        read = read_gold(built_in.get(str(source), source), split)
        finish(give(target, read, only=only, copy_to=output), read.problems)
    elif restore is not None:
        pin_notes_beside(target)
        finish(restore_gold(target, restore), ())
    else:
        titles = [one.title for one in earlier_golds(open_holder(target))]
        echo("\n".join(titles) or f"{target} has no earlier gold. Give it gold with --from SOURCE.")


def give(
    target: Path, source: "GoldSource", *, only: bool = False, copy_to: Path | None = None, every: bool = False
) -> str:
    """Give the gold as `give_gold` does, index a run anew, and return what to say of it."""
    from vlparse_core.analysis.error_notes import pin_notes_beside
    from vlparse_core.analysis.indexing import index_run
    from vlparse_core.annotation.giving_gold import give_gold
    from vlparse_core.store.kinds import RUN

    pin_notes_beside(target)
    given = give_gold(target, source, only=only, copy_to=copy_to, every=every)
    lines, folder = [given.summary], shlex.quote(str(given.folder))
    if given.earlier and given.earlier.files:
        lines.append(
            f"Its earlier gold is kept. Put it back with: vlparse gold {folder} --restore {given.earlier.number}"
        )
    if RUN.holds(given.folder):
        index_run(given.folder)
        lines.append(f"Score it with: vlparse evaluate --pred {folder}")
    else:
        lines.append(f"Its runs keep the gold that they have, until: vlparse gold RUN --from {folder}")
    return "\n".join(lines)
