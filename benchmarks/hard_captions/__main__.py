"""Whole scene graphs right: `python -m benchmarks.hard_captions dev|test [--checkpoint NAME] [--misses]`."""

import argparse
from collections.abc import Sequence

from benchmarks.hard_captions import Fact, is_right, parse_captions, parsed_facts, read_captions, score
from vlparse_core.structure import Failure


def listed(facts: Sequence[Fact]) -> str:
    return " ".join(f"({', '.join(fact)})" for fact in sorted(facts, key=lambda fact: (len(fact), fact)))


def main(argv: Sequence[str] | None = None) -> None:
    options = argparse.ArgumentParser(prog="python -m benchmarks.hard_captions", description=__doc__)
    options.add_argument("split", choices=["dev", "test"])
    options.add_argument("--checkpoint", default="default", help="a shipped checkpoint's name, or a folder")
    options.add_argument("--misses", action="store_true", help="list each wrong graph of dev beside the expected one")
    args = options.parse_args(argv)
    if args.misses and args.split == "test":
        options.error("The test set's misses stay unseen, so that nothing is tuned on them. Use dev.")
    captions = read_captions(args.split)
    parses = parse_captions(captions, args.checkpoint)
    for caption, parse in zip(captions, parses, strict=True):
        if args.misses and not is_right(caption, parse):
            got = parse.error if isinstance(parse, Failure) else listed(parsed_facts(parse))
            print(f"{caption.text}  [{caption.kind}]\n  expected {listed(caption.graph)}\n  got      {got}")
    for kind, (right, total) in score(captions, parses).items():
        print(f"{kind:<22} {right:>3} of {total:<3} {right / total:>6.1%}")


if __name__ == "__main__":
    main()
