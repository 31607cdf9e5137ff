"""Renaming and removing a project's runs, datasets and checkpoints, with regard for what depends on them."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vlparse_core.analysis.error_notes import pin_notes_beside
from vlparse_core.datasets.shapes.corpus import drawn_photos
from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo_names import PHOTO_SUFFIXES, files_under
from vlparse_core.shipped import ASSETS, CHECKPOINTS
from vlparse_core.store.checkpoint import checkpoint_of
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.earlier_gold import earlier_gold_files
from vlparse_core.store.folder import FolderFormat
from vlparse_core.store.job import JOBS, UPLOADS, Job, JobState, jobs_in
from vlparse_core.store.kinds import CHECKPOINT, DATASET, FEATURES, JOB, REFINEMENT, RUN
from vlparse_core.store.notes import MARK
from vlparse_core.store.photo_links import carried
from vlparse_core.store.refinement import Refinement
from vlparse_core.store.relinking import KINDS, Store, note_paths, present_paths
from vlparse_core.store.run import Run
from vlparse_core.store.training import Training, trainings_in

_SUCCEEDED = (JobState.DONE, JobState.PARTLY)


@dataclass(frozen=True)
class Removal:
    """What removing a folder would do.

    `losses` say what becomes of the things that depend on it. The `uploads` and the `jobs` that made it go too.
    `kept` are the names of the user's own files in it, which stay.
    """

    losses: list[str]
    uploads: list[Path]
    jobs: list[Job]
    kept: list[str]


@dataclass(frozen=True)
class Project:
    """The folders that hold a user's work. Only what lies in them is known to depend on anything."""

    data: Path
    models: Path
    runs: Path
    refinements: Path

    def is_own(self, kind: FolderFormat, folder: Path) -> bool:
        """Whether the folder is the user's, and lies in the project's own place for its kind, with no link between."""
        real = folder.resolve()
        is_built_in = any(real.is_relative_to(shipped.resolve()) for shipped in (ASSETS, CHECKPOINTS))
        return not is_built_in and not folder.is_symlink() and real.parent == self._place(kind)

    def rename(self, kind: FolderFormat, folder: Path, name: str) -> None:
        """Give a folder another name, and tell the runs, refinements, datasets and jobs that point into it."""
        self._check_free(kind, folder)
        old = folder.resolve()
        if (new := old.parent / name).name != name or name.startswith("."):
            raise VlparseError(f"{name!r} cannot name a folder.")
        coming = [one.output for one in trainings_in(old.parent)] + [job.output for job in self._running_jobs()]
        if os.path.lexists(new) or new in coming:
            raise VlparseError(f"There is a {name!r} already. Choose another name.")
        self._check_no_checkpoint_needs(old)
        stores = list(self._stores())
        predicted = [run.folder for run in self._predicted_with(old)] if kind is CHECKPOINT else []
        photos = list(map(present_paths, stores)) if _has_photos(old) else [{}] * len(stores)
        pin_notes_beside(old)
        old.rename(new)
        for store, before in zip(stores, photos, strict=True):
            _follow(store, before, old, new)
        for run in predicted:
            with RUN.changing(run) as manifest:
                manifest["checkpoint"] |= {"name": name, "folder": str(new)}
        for job in self._jobs():
            job.follow(old, new)

    def removal(self, kind: FolderFormat, folder: Path) -> Removal:
        """What `remove` would do, unless it would refuse."""
        self._check_free(kind, folder)
        folder = folder.resolve()
        ours = _own_files(kind, folder)
        others = [store for store in self._stores() if store.folder.resolve() != folder]
        losses = [
            f"The run “{run.folder.name}” keeps its parses and curves, but cannot be parsed again with this checkpoint."
            for run in (self._predicted_with(folder) if kind is CHECKPOINT else ())
        ]
        losses += ["Its earlier gold goes too."] * (len(earlier_gold_files(folder)) > 1)
        drawn = {str(folder / name) for name in ours if name.endswith(PHOTO_SUFFIXES)}
        for store in others:
            title = f"The {KINDS[type(store)].kind} “{store.folder.name}”"
            if drawn and not drawn.isdisjoint(present_paths(store).values()):
                losses.append(f"{title} loses its pictures, which were drawn into this dataset.")
            elif isinstance(store, Refinement) and store.source.is_relative_to(folder):
                losses.append(f"{title} was started from it, and keeps its own samples and answers.")
            elif isinstance(store, Run) and _has_cache_in(store, folder):
                losses.append(f"{title} keeps its parses and gold, but loses the cached regions of its photos.")
        jobs = self._jobs()
        made_it = [job for job in jobs if job.output == folder and job.state in _SUCCEEDED]
        losses += [
            f"The job “{job.title}” cannot be run again."
            for job in jobs
            if job.state not in _SUCCEEDED and job.output != folder and _any_within(job.paths, folder)
        ]
        shown = [store for store in self._stores() if store.folder.resolve() == folder and self._uploads()]
        read = [
            *(path for job in made_it for path in job.paths),
            *(path for store in shown for path in _photo_folders(store)),
        ]
        uploads = self._unused_uploads(read, others, [job for job in jobs if job not in made_it])
        return Removal(losses, uploads, made_it, _others_files(folder, ours))

    def remove(self, kind: FolderFormat, folder: Path) -> None:
        """Remove what vlparse wrote in a folder, and the uploads that nothing else needs. The user's own files stay."""
        removal = self.removal(kind, folder)
        pin_notes_beside(folder)
        kind.remove(folder, _own_files(kind, folder))
        for job in removal.jobs:
            JOB.remove(job.folder)
        for upload in removal.uploads:
            shutil.rmtree(upload)

    def discard(self, training: Training) -> None:
        """Remove what a stopped training has left."""
        if training.is_running or any(job.output == training.output for job in self._running_jobs()):
            raise VlparseError(f"“{training.output.name}” is being trained. Stop that first.")
        for file in training.files:
            file.unlink(missing_ok=True)

    def dismiss(self, job: Job) -> None:
        """Forget a job that has ended, and leave what it made.

        Its uploads go too, unless something needs them, or they hold the photos of what it made, wherever that is now.
        """
        if (state := job.state) == JobState.RUNNING:
            raise VlparseError(f"“{job.title}” is running. Stop it first.")
        others = [other for other in self._jobs() if other.folder != job.folder]
        own = [one for one in self._uploads() if _any_within(job.paths, one)]
        spare = [one for one in own if state not in _SUCCEEDED or not _has_photos(one)]
        uploads = self._unused_uploads(spare, self._stores(), others)
        JOB.remove(job.folder)
        for upload in uploads:
            shutil.rmtree(upload)

    def _place(self, kind: FolderFormat) -> Path:
        places = {DATASET: self.data, CHECKPOINT: self.models, RUN: self.runs, REFINEMENT: self.refinements}
        return places[kind].resolve()

    def _stores(self) -> Iterator[Store]:
        for store, kind in KINDS.items():
            for folder in kind.find(self._place(kind)):
                with suppress(VlparseError):  # A damaged one points nowhere.
                    yield store.open(folder)

    def _jobs(self) -> list[Job]:
        return jobs_in(self.runs / JOBS)

    def _running_jobs(self) -> list[Job]:
        return [job for job in self._jobs() if job.state == JobState.RUNNING]

    def _uploads(self) -> list[Path]:
        folders = (path for place in {self.data.resolve(), self.runs.resolve()} for path in place.glob(f"{UPLOADS}/*/"))
        return [folder for folder in folders if not folder.is_symlink()]

    def _unused_uploads(self, paths: Iterable[Path], stores: Iterable[Store], jobs: Iterable[Job]) -> list[Path]:
        """The uploads that hold any of these paths, but for those that a store shows or a job may yet read."""
        named = list(paths)
        needed = [path for job in jobs if job.state not in _SUCCEEDED for path in job.paths]
        found = [one for one in self._uploads() if _any_within(named, one) and not _any_within(needed, one)]
        shown = [path for store in stores for path in _photo_folders(store)] if any(map(_has_photos, found)) else []
        return [one for one in found if not _any_within(shown, one)]

    def _predicted_with(self, checkpoint: Path) -> Iterator[Run]:
        for run in self._stores():
            if isinstance(run, Run) and run.checkpoint.get("sha256"):
                names = run.checkpoint.get("name"), Path(run.checkpoint.get("folder") or "").name
                is_named = checkpoint.name in names
                with suppress(OSError):  # The checkpoint may have lost its weights.
                    if is_named and (own := checkpoint_of(run.checkpoint, self.models)) and own.samefile(checkpoint):
                        yield run

    def _check_free(self, kind: FolderFormat, folder: Path) -> None:
        """Refuse a folder that is not the user's to change, or that a job or a training is using."""
        if not (kind.holds(folder) and self.is_own(kind, folder)):
            raise VlparseError(f"“{folder.name}” is not a {kind.kind} in your own folder, so it stays as it is.")
        folder = folder.resolve()
        for job in self._running_jobs():
            read = (store for store in self._stores() if _any_within(job.paths, store.folder.resolve()))
            shown = (path for store in read for path in _photo_folders(store)) if _has_photos(folder) else ()
            if _any_within(job.paths, folder) or _any_within(shown, folder):
                raise VlparseError(f"The job “{job.title}” is using it. Stop the job, or wait for its end.")
        for training in trainings_in(self.models):
            paths = [training.output, Path(training.record.get("features") or "")]
            if training.is_running and _any_within(paths, folder):
                raise VlparseError(f"The training of “{training.output.name}” is using it. Wait for its end.")

    def _check_no_checkpoint_needs(self, folder: Path) -> None:
        """Refuse to move the user's own vectors or features, whose paths are part of a checkpoint's settings."""
        for checkpoint in CHECKPOINT.find(self.models.resolve()):
            manifest = {}
            with suppress(VlparseError):
                manifest = CHECKPOINT.read(checkpoint, extractor=dict | None)
            named = (manifest.get("config", {}).get("vectors"), (manifest.get("extractor") or {}).get("model"))
            for path in (Path(one) for one in named if isinstance(one, str)):
                if checkpoint != folder and path.is_relative_to(folder):
                    raise VlparseError(f"The checkpoint “{checkpoint.name}” needs {path.name} in it, by its path.")


def _follow(store: Store, photos: dict[str, str], old: Path, new: Path) -> None:
    """Point a store at what lay in `old` and now lies in `new`. `photos` are its paths from before the move."""
    folder, kind = Path(carried(str(store.folder), old, new)), KINDS[type(store)]
    if isinstance(store, Refinement) and store.source.is_relative_to(old):
        with kind.changing(folder) as manifest:
            manifest["source"] = carried(str(store.source), old, new)
    if isinstance(store, Run) and Path(features := store.prediction.get("features") or "").is_relative_to(old):
        with kind.changing(folder) as manifest:
            manifest["prediction"]["features"] = carried(features, old, new)
    moved, paths = type(store).open(folder), {image: carried(path, old, new) for image, path in photos.items()}
    if any(moved.links.path(image) != path for image, path in paths.items()):
        note_paths(moved, paths)


def _own_files(kind: FolderFormat, folder: Path) -> set[str]:
    """The names of all that vlparse wrote in a folder: in a dataset, also its feature cache and any drawn photos."""
    names = kind.own_files(folder) | earlier_gold_files(folder) | {MARK}
    if kind is DATASET:
        with suppress(VlparseError):
            names |= drawn_photos(folder)
        with suppress(VlparseError):
            cache = Dataset.open(folder).features
            names |= set() if cache.is_symlink() else {f"{cache.name}/{name}" for name in FEATURES.own_files(cache)}
    return names


def _others_files(folder: Path, ours: set[str]) -> list[str]:
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(str(path) for path in found if ours.isdisjoint(one.as_posix() for one in (path, *path.parents)))


def _has_cache_in(run: Run, folder: Path) -> bool:
    cache = Path(run.prediction.get("features") or "")
    return cache.is_relative_to(folder) and cache.exists()


def _has_photos(folder: Path) -> bool:
    return any(files_under([folder], PHOTO_SUFFIXES))


def _photo_folders(store: Store) -> set[Path]:
    return {Path(folder) for folder in {os.path.dirname(path) for path in present_paths(store).values()}}  # noqa: PTH120


def _any_within(paths: Iterable[Path], folder: Path) -> bool:
    return any(path.is_relative_to(folder) for path in paths)
