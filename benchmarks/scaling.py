"""`predict`, `import` and `evaluate` as whole commands, on generated datasets of two sizes."""

from dataclasses import replace
from pathlib import Path

from benchmarks.cost import Cost, command_cost
from benchmarks.generated_corpus import CAPTIONS_A_PHOTO, RandomExtractor, generate
from vlparse_core.models.batch import matched_phrases
from vlparse_core.store.dataset import Contents, write_dataset
from vlparse_core.structure import Alignment, Box, JointParse, NodeType, Pair
from vlparse_core.structure.sentence import ENGLISH, TaggerName
from vlparse_core.syntax.analyser import analyse, with_tags


def command_costs(work: Path, captions: int) -> dict[str, Cost]:
    """The shipped model parses from cached features, with gold. What it predicts is then imported, and scored."""
    pairs, cache = generate(work, captions // CAPTIONS_A_PHOTO, patches=True)
    pairs = [replace(pair, tags=None) for pair in pairs]
    typed = (analyse(pair.tokens or (), pair.tags, ENGLISH) for pair in with_tags(pairs, ENGLISH, TaggerName.CAPTIONS))
    cache.add_phrases({phrase for caption in typed for phrase in matched_phrases(caption).values()}, RandomExtractor())
    write_dataset(data := work / "dataset", Contents({"dev": pairs}, {"dev": list(map(_gold, pairs))}))

    options = "--features", cache.folder, "--output", work / "run", "--device", "cpu", "--no-score"
    predicting = command_cost("predict", data, *options)
    command_cost("export", work / "run", "--output", file := work / "parses.jsonl")
    return {
        "predict": predicting,
        "import": command_cost("import", file, "--dataset", data, "--output", work / "imported"),
        "evaluate": command_cost("evaluate", "--pred", file, "--gold", data / "gold" / "dev.jsonl"),
    }


def _gold(pair: Pair) -> JointParse:
    tokens, box = pair.tokens or (), Alignment(NodeType.OBJECT, (Box(50, 50, 250, 250),))
    alignments = tuple(box if place % 4 == 2 else None for place in range(len(tokens)))
    return JointParse(
        id=pair.id, image=pair.image, tokens=tokens, heads=tuple(range(len(tokens))), alignments=alignments
    )
