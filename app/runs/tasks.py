"""The commands behind each kind of job, the places that they write to, and the uploads that they read."""

import io
import re
import uuid
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from zipfile import BadZipFile, ZipFile

from vlparse_app.shell import settings
from vlparse_core.cli.job import model_behind, stand_in, with_model
from vlparse_core.datasets.layouts import LAYOUTS
from vlparse_core.errors import VlparseError
from vlparse_core.store.checkpoint import CHECKPOINT
from vlparse_core.store.dataset import DATASET
from vlparse_core.store.drafts import writing_folder
from vlparse_core.store.job import JOBS, UPLOADS, Job, JobState, jobs_in
from vlparse_core.store.run import RUN
from vlparse_core.store.training import trainings_in
from vlparse_core.training.recipe import PRESETS

_NAME = re.compile(r"\w(?:[\w .+-]{0,58}[\w+-])?")
MOST_GIGABYTES = 2
# A password or an unknown compression is a RuntimeError.
_UNPACKABLE = (BadZipFile, RuntimeError, ValueError, EOFError, zlib.error)


def checked_name(typed: str) -> str:
    """The name for a folder, which must be a plain one."""
    if not _NAME.fullmatch(name := typed.strip()):
        raise VlparseError("Give a name of up to 60 letters, digits, spaces and . _ + -, with a letter or digit first.")
    return name


def keep_uploads(files: Mapping[str, bytes], parent: Path) -> Path:
    """Write uploads to a new folder under `parent`, and return it.

    A zip file is unpacked, and its one top folder entered.
    """
    folder = parent.resolve() / UPLOADS / uuid.uuid4().hex[:12]
    archives = [_opened(name, content) for name, content in files.items() if name.lower().endswith(".zip")]
    if sum(member.file_size for archive in archives for member in archive.infolist()) > MOST_GIGABYTES * 2**30:
        raise VlparseError(f"Unpacked, this is larger than the limit of {MOST_GIGABYTES} GB. Import it by its path.")
    with writing_folder(folder) as draft:
        for archive in archives:
            try:
                archive.extractall(draft, [name for name in archive.namelist() if not name.startswith("__MACOSX/")])
            except _UNPACKABLE as error:
                raise VlparseError(f"The zip file cannot be unpacked: {error}") from error
        for name, content in files.items():
            if not name.lower().endswith(".zip"):
                (draft / (PureWindowsPath(name).name.lstrip(".") or "upload")).write_bytes(content)
    entries = list(folder.glob("[!.]*"))
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else folder


def _opened(name: str, content: bytes) -> ZipFile:
    try:
        return ZipFile(io.BytesIO(content))
    except _UNPACKABLE as error:
        raise VlparseError(f"{name} is damaged, or is no zip file.") from error


@dataclass(frozen=True)
class JobLauncher:
    """Starts the app's jobs, each of which writes a new folder called `name`. Options are the command's own."""

    data: Path
    models: Path
    runs: Path
    device: str = "auto"

    @property
    def folder(self) -> Path:
        return self.runs / JOBS

    @property
    def places(self) -> tuple[Path, ...]:
        """The folders that results and uploads are written to."""
        return self.data, self.models, self.runs

    def script(self, job: Job) -> str:
        """A job's commands as a user would type them, with the name of any outside model that the app was given."""
        try:
            named = [with_model(one, model_behind(one, settings.outside_models())) for one in job.commands]
        except VlparseError:
            return job.script
        return replace(job, commands=named).script

    def jobs(self) -> list[Job]:
        return jobs_in(self.folder)

    def import_dataset(self, name: str, layout: str, source: Path, **options: object) -> Job:
        output = self.new_output(self.data, name)
        command = _command(f"data {layout}", source, output=output, **options)
        return self._start(f"Import the dataset {output.name}", output, command)

    def import_predictions(self, name: str, file: Path, **options: object) -> Job:
        output = self.new_output(self.runs, name)
        return self._start(f"Import the run {output.name}", output, _command("import", file, output=output, **options))

    def train(self, name: str, dataset: Path, model: str, photos: int | None, extracts: bool, **options: object) -> Job:
        """Start training. With `extracts`, the regions that the feature cache lacks are found first."""
        output, shared = self.new_output(self.models, name), {"photos": photos, "device": self.device}
        if any(training.output == output for training in trainings_in(self.models)):
            raise VlparseError(
                f"There is an unfinished training {output.name!r}. Choose another name, or remove it under Checkpoints."
            )
        extracts = extracts and PRESETS[model].model.learns_from_photos
        first = [_command("features", dataset, split="train", no_patches=True, **shared)] if extracts else []
        training = _command("train", dataset, output=output, model=model, **shared, **options)
        return self._start(f"Train {output.name}", output, *first, training)

    def predict(self, name: str, dataset: Path, checkpoint: Path | str, **options: object) -> Job:
        """Start predicting with a checkpoint's folder, or with an outside model, for which the job holds a stand-in."""
        output = self.new_output(self.runs, name)
        checkpoint = stand_in(checkpoint) if isinstance(checkpoint, str) else checkpoint
        command = _command("predict", dataset, output=output, checkpoint=checkpoint, device=self.device, **options)
        return self._start(f"Predict {output.name}", output, command)

    def resume(self, job: Job) -> None:
        """Start a stored job again. Anyone may have written its folder, so it must hold only what a form starts."""
        if not all(map(_is_a_forms, job.commands)):
            raise VlparseError("No form starts this job's commands. If you trust them, run them in a terminal.")
        self.new_output(job.output.parent, job.output.name)
        if any(one.output == job.output and one.is_running for one in trainings_in(job.output.parent)):
            raise VlparseError(f"{job.output.name!r} is being trained already, from a terminal.")
        job.start()

    def new_output(self, parent: Path, name: str) -> Path:
        """The folder that a job would write under this name.

        It must be new, since nothing is ever replaced from the app.
        """
        name = checked_name(name)
        output = parent.resolve() / name
        if any(kind.holds(parent) for kind in (RUN, DATASET, CHECKPOINT)):
            raise VlparseError(f"The app was given {parent} itself. To add to it, give the folder that holds it.")
        if output.exists() or any(job.output == output and job.state == JobState.RUNNING for job in self.jobs()):
            raise VlparseError(f"There is a {name!r} already, or a job is making it. Choose another name.")
        return output

    def _start(self, title: str, output: Path, *commands: Sequence[str]) -> Job:
        try:
            job = Job.create(self.folder, title, commands, output)
        except OSError as error:
            raise VlparseError(f"No job can be kept in {self.folder}: {error.strerror}.") from error
        job.start()
        return job


def _is_a_forms(command: Sequence[str]) -> bool:
    match command:
        case ["data", layout, *_]:
            return layout in LAYOUTS
        case ["import" | "features" | "train" | "predict", *_]:
            return True
    return False


def _command(name: str, source: Path, **options: object) -> list[str]:
    """A command's arguments. Paths are absolute and values follow `=`, so that neither can be read as an option.

    An option that is True is a flag, and one that is False is left out. A list repeats its option.
    """
    if not (source := source.expanduser().resolve()).exists():
        raise VlparseError(f"There is no {source}.")
    flags = []
    for key, given in options.items():
        flag = f"--{key.replace('_', '-')}"
        for one in given if isinstance(given, list) else [given]:
            value = one.expanduser().resolve() if isinstance(one, Path) else one
            if value not in (None, "") and value is not False:
                flags.append(flag if value is True else f"{flag}={value}")
    return [*name.split(), str(source), *flags]
