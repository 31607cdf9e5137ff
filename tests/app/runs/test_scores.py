from tests import planted
from vlparse_app.runs import scores
from vlparse_core.analysis import indexing
from vlparse_core.analysis.listing import headline_scores
from vlparse_core.store.run import Run, write_run


def test_the_list_has_each_runs_scores_and_computes_a_few_at_a_time(opened, runs, monkeypatch):
    write_run(runs / "bare", planted.planted()[:3], None)
    write_run(runs / "planted", planted.planted()[1:2], planted.gold()[1:2])
    words = sum(token.isalpha() for token in planted.gold()[1].tokens)
    monkeypatch.setattr(scores, "AT_ONCE", 1)
    monkeypatch.setattr(scores, "_KNOWN", {})
    app = opened("runs")
    listed = app.dataframe[0].value.set_index("Run")
    assert listed.DDA.dropna().to_dict() == {"planted": round(100 * (words - 1) / words, 1)}
    assert "Scoring 4 more runs…" in [one.value for one in app.caption]
    listed = app.run().run().run().run().dataframe[0].value.set_index("Run")
    assert listed.index[listed.DDA.isna()].tolist() == ["bare"]


def test_a_large_runs_scores_come_from_its_index_which_the_list_never_makes(runs, monkeypatch):
    write_run(runs / "large", planted.planted()[:10], planted.gold()[:10])
    expected = headline_scores(run := Run.open(runs / "large"))
    monkeypatch.setattr(indexing, "SMALL", 5)
    assert headline_scores(run) is None
    indexing.index_run(run.folder)
    assert headline_scores(run) == expected != {}
