import pytest

from vlparse_core.store.run import write_run
from vlparse_core.structure import Bracket, JointParse

WORDS, CHAIN, SENTENCES = ("a", "b", "c", "d", "e"), (0, 1, 2, 3, 4), 40


def _system(wrong, sentences=SENTENCES):
    """Chains of five words. In the first `wrong` sentences the last word has the wrong head, which costs 0.5 DDA."""
    heads = [(*CHAIN[:-1], 1) if number < wrong else CHAIN for number in range(sentences)]
    return [JointParse(id=f"s{number}", tokens=WORDS, heads=own) for number, own in enumerate(heads)]


@pytest.fixture
def system():
    return _system


@pytest.fixture
def bracketed():
    """Makes one sentence of five words with these spans."""
    return lambda *spans: [JointParse(tokens=WORDS, heads=(None,) * 5, brackets=tuple(Bracket(*one) for one in spans))]


@pytest.fixture
def runs(tmp_path, monkeypatch):
    """The working folder has runs/base at 80 DDA, runs/near at 80.5, and runs/seed-0 to 2 at 99, 98 and 97."""
    monkeypatch.chdir(tmp_path)
    for name, wrong in {"base": 40, "near": 39, "seed-0": 2, "seed-1": 4, "seed-2": 6}.items():
        write_run(tmp_path / "runs" / name, _system(wrong), _system(0))
    return tmp_path / "runs"
