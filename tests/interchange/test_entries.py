import tempfile

import pytest

from vlparse_core import VlparseError
from vlparse_core.interchange.entries import Spool
from vlparse_core.interchange.reading import read_predictions


def test_a_spool_that_outgrows_memory_still_acts_as_a_list():
    spool, expected = Spool(), []
    for number in range(30):
        for own in (spool, expected):
            own.append(str(number) * 50_000)
            own[number // 2] = own[number // 3][:9]
    assert list(spool) == expected


def test_no_room_for_temporary_files_stops_the_reading_and_names_the_mend(written, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    path = written("p.jsonl", *[{"tokens": ["a" * 600_000], "heads": [0]}] * 2)
    with pytest.raises(VlparseError, match=r"^Cannot write a temporary file.*TMPDIR"):
        read_predictions(path)
