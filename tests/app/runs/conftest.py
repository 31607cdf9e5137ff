import json
from types import SimpleNamespace

import pytest

from vlparse_app.runs import import_forms
from vlparse_core.cli import job as job_process
from vlparse_core.cli.preview import previews
from vlparse_core.inference.outside.code import NO_CODE
from vlparse_core.store.job import Job


@pytest.fixture
def at_once(monkeypatch, capsys):
    """Previews and jobs are done in this process, before the page goes on."""

    def start(job):
        capsys.readouterr()
        with monkeypatch.context() as patch:
            patch.setenv(NO_CODE, "1")
            patch.setattr("vlparse_core.progress.listeners", [])
            job.note_status(job_process.run(job))
        (job.folder / "log.txt").write_text(capsys.readouterr().err, encoding="utf-8")

    def read(request):
        return SimpleNamespace(previews=list(previews(**json.loads(request))))

    monkeypatch.setattr(Job, "start", start)
    monkeypatch.setattr(import_forms, "Reading", read)
