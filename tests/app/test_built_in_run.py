import numpy as np
import pytest

from vlparse_app.shell.settings import SAMPLE_CAPTIONS
from vlparse_core.store.predictions import SAMPLE_RUNS
from vlparse_core.store.run import Run


@pytest.mark.parametrize("checkpoint", ["default", "label-free"])
def test_the_shipped_model_still_gives_the_built_in_run(checkpoint, detector, tmp_path, vlparse):
    """When this fails after a change that was meant, `make samples` makes the runs again."""
    options = ("--checkpoint", checkpoint, "--exact", "--no-score", "--device", "cpu")
    assert vlparse("predict", SAMPLE_CAPTIONS, "--output", tmp_path / "run", *options)[0] == 0
    shipped, fresh = Run.open(SAMPLE_RUNS[f"sample:{checkpoint}"]), Run.open(tmp_path / "run")
    assert (shipped.checkpoint, len(shipped)) == (fresh.checkpoint, len(fresh))
    for row in range(len(shipped)):
        old, new = shipped.parses()[row], fresh.parses()[row]
        assert (old.id, old.image, old.tokens, old.tags, old.heads) == (
            new.id,
            new.image,
            new.tokens,
            new.tags,
            new.heads,
        )
        assert [(node.label, node.arguments) for node in old.scene_graph] == [
            (node.label, node.arguments) for node in new.scene_graph
        ]
        np.testing.assert_allclose(old.head_posteriors, new.head_posteriors, atol=0.01)
        for before, after in zip(old.alignments, new.alignments, strict=True):
            assert before.type == after.type
            np.testing.assert_allclose(before.boxes, after.boxes, atol=2)
