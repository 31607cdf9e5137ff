"""`vlparse neighborhood induce`, `generate`, `explain`, `export`, `recognize` and `sweep`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer, echo

from vlparse_core.cli import options
from vlparse_core.cli.figures import print_table
from vlparse_core.cli.report import finish
from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.progress import console, counted

commands = Typer(help="Induce a grammar from the descriptions of one photo or video, and use it.", no_args_is_help=True)

_Grammar = Annotated[Path, Argument(help="A file made by `vlparse neighborhood induce`.")]
_Iterations = Annotated[
    int | None, Option(help="Of EM, after each split.", show_default="60 to induce a grammar, and 4 to recognize")
]


@commands.command()
def induce(
    descriptions: Annotated[Path, Argument(help="Sentences, one a line; bracketed trees; or a .tsv or .csv table.")],
    output: Annotated[Path, Option(help="The grammar to write, as JSON.")],
    grounding: Annotated[str | None, Option(help="Whose descriptions to take from a table.")] = None,
    rounds: options.Rounds = 2,
    k: options.Smoothing = 1,
    t: options.Pruning = 0,
    seed: int = 0,
    n_best: options.NBest = 1,
    across: options.Across = False,
    iterations: _Iterations = None,
) -> None:
    """Induce a split-merge grammar from one grounding's descriptions."""
    from vlparse_core.neighborhoods import induction
    from vlparse_core.neighborhoods.descriptions import read_grounding
    from vlparse_core.store.grammar import GRAMMAR, write_grammar
    from vlparse_core.structure.grammar import Induction

    GRAMMAR.check_writable(output, descriptions)
    settings = Induction(rounds, k, t, seed, n_best, across, iterations)
    problems: list[str] = []
    neighborhood = induction.induce(read_grounding(descriptions, grounding, problems), settings)
    write_grammar(output, neighborhood)
    finish(f"Wrote {output}: {neighborhood.summary}", problems)


@commands.command()
def generate(
    grammar: _Grammar,
    top: Annotated[int, Option(help="How many sentences.")] = 15,
    shortest: Annotated[int, Option(help="In words.")] = 1,
    longest: Annotated[int, Option(help="In words.")] = 40,
    only: Annotated[str, Option(help="Use no words but these.")] = "",
    without: Annotated[str, Option(help="Use none of these words.")] = "",
) -> None:
    """Print a grammar's likeliest sentences: probability, `seen` or `new`, and the sentence."""
    from vlparse_core.neighborhoods.chart import ChartParser
    from vlparse_core.neighborhoods.descriptions import as_sentence
    from vlparse_core.neighborhoods.yields import allowed_words, best_yields, search_remark
    from vlparse_core.store.grammar import read_grammar

    neighborhood = read_grammar(grammar)
    vocabulary = allowed_words(neighborhood.grammar, only, without)
    found = best_yields(ChartParser(neighborhood.grammar), top, range(shortest, longest + 1), vocabulary)
    for words, probability, _ in found:
        echo(f"{probability:.3g}\t{'seen' if words in neighborhood.descriptions else 'new'}\t{as_sentence(words)}")
    if warning := search_remark(found):
        console.print(warning, style="yellow")


@commands.command()
def explain(
    grammar: _Grammar,
    sentence: Annotated[str, Argument(help="In quotes.")],
    grammar_only: Annotated[bool, Option("--grammar-only", help="Leave out the default recogniser.")] = False,
) -> None:
    """Say whether a grammar accepts a sentence and why, and then give the default recogniser's evidence."""
    from vlparse_core.formats.brackets import to_brackets
    from vlparse_core.neighborhoods.chart import ChartParser
    from vlparse_core.neighborhoods.derivations import explain_sentence
    from vlparse_core.neighborhoods.descriptions import read_description, words_of
    from vlparse_core.store.grammar import read_grammar

    neighborhood = read_grammar(grammar)
    verdict = explain_sentence(ChartParser(neighborhood.grammar), words_of(read_description(sentence)))
    echo(f"{'Accepted' if verdict.derivation else 'Rejected'}. {verdict.reason}")
    if verdict.derivation:
        echo(to_brackets(verdict.derivation))
    if not grammar_only and neighborhood.descriptions:
        from vlparse_core.neighborhoods.recogniser import Recogniser, shipped_background

        try:
            evidence = Recogniser(shipped_background(), neighborhood.descriptions).evidence(verdict.words)
        except VlparseError as error:  # The grammar's verdict stands, offline too.
            console.print(f"The default recogniser is left out. {error}", style="yellow")
            return
        decision = "accepts" if evidence.score >= 0.5 else "rejects"
        echo(f"\nThe default recogniser {decision} it, with a score of {evidence.score:.3f}.")
        for rows in filter(None, (evidence.tests, evidence.relations)):
            print_table(rows)


@commands.command()
def export(grammar: _Grammar, output: Annotated[Path, Option(help="A .pcfg for NLTK, or a .dot.")]) -> None:
    """Write a grammar in NLTK's PCFG notation, or its hypergraph for Graphviz."""
    from vlparse_core.formats.pcfg import to_pcfg
    from vlparse_core.render.grammar import hypergraph_dot
    from vlparse_core.store.grammar import read_grammar
    from vlparse_core.store.outputs import OutputFile

    file = OutputFile(output, (grammar,))
    if (suffix := output.suffix.lower()) not in (".pcfg", ".cfg", ".txt", ".dot", ".gv"):
        raise VlparseError(f"Call the output NAME.pcfg for NLTK, or NAME.dot for Graphviz, and not {output.name}.")
    rules = read_grammar(grammar).grammar
    file.write_text(hypergraph_dot(rules, {}) if suffix in (".dot", ".gv") else to_pcfg(rules))
    console.print(f"Wrote {output}.")


@commands.command()
def recognize(
    train: Annotated[Path, Option(help="Descriptions, as grounding<TAB>sentence. A sentence may be a bracketed tree.")],
    queries: Annotated[Path, Option(help="Sentences to judge, as grounding<TAB>sentence.")],
    method: Annotated[
        Literal["default", "grammar", "tfidf", "top1", "top3"],
        Option(help="`grammar` is the paper's, and alone takes -S, -k and -t. The last three are tf-idf."),
    ] = "default",
    finite_state: Annotated[bool, Option("--finite-state", help="Approximate the grammars by automata.")] = False,
    rounds: options.Rounds = 2,
    k: options.Smoothing = 1,
    t: options.Pruning = 0,
    seed: int = 0,
    n_best: options.NBest = 1,
    across: options.Across = False,
    iterations: _Iterations = None,
) -> None:
    """Print each query with its score and `accept` or `reject`."""
    from vlparse_core.formats.descriptions import find_grounding, read_descriptions
    from vlparse_core.neighborhoods import methods
    from vlparse_core.neighborhoods.descriptions import Query, query_words, read_groundings
    from vlparse_core.structure.grammar import Induction

    induction = Induction(rounds, k, t, seed, n_best, across, iterations)
    if method != "grammar" and induction != Induction():
        raise VlparseError(
            "-S, -k, -t, --seed, --n-best, --across and --iterations set the paper's grammar. Add --method grammar."
        )
    if finite_state and method not in ("default", "grammar"):
        raise VlparseError("tf-idf has no grammar to approximate. Leave out --finite-state.")
    problems: list[str] = []
    training, rows, usable = read_groundings(train, problems), read_descriptions(queries), {}
    for index, row in enumerate(rows):
        with noted(problems), located(f"{row.place}, rejected"):
            words = query_words(row.checked_sentence())
            usable[index] = Query(find_grounding(row.grounding, training), words)
    if method == "default":
        decisions = methods.decide_by_default(training, list(usable.values()), finite_state)
    elif method == "grammar":
        (decisions,) = methods.decide_by_grammars(training, list(usable.values()), [induction], finite_state)
    else:
        decisions = methods.decide_by_tfidf(training, list(usable.values()))[method]
    by_row = dict(zip(usable, zip(*decisions, strict=True), strict=True))
    for index, row in enumerate(rows):
        score, is_accepted = by_row.get(index, (0, False))
        echo(f"{row.grounding}\t{row.sentence}\t{score:.6g}\t{'accept' if is_accepted else 'reject'}")
    finish(f"Accepted {decisions.accepted.sum():,} of {counted(len(rows), 'sentence')}.", problems)


@commands.command()
def sweep(
    descriptions: Annotated[Path, Argument(help="MSVD's folder, or a table of groundings and sentences.")],
    output: Annotated[Path | None, Option(help="Also save it. The app shows every runs/NAME.sweep.json.")] = None,
    last: Annotated[int | None, Option(min=2, help="Use only the last N groundings.", show_default="all")] = None,
    training: Annotated[int, Option(min=1, help="Descriptions of each grounding that train, up to two thirds.")] = 11,
    with_default: Annotated[
        bool, Option("--with-default", help="Add the default recogniser, which has seen MSVD's videos 1 to 1200.")
    ] = False,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Run the paper's Table 2: precision, recall and F over S, k and t, beside the baselines."""
    from vlparse_core.neighborhoods.descriptions import read_groundings
    from vlparse_core.neighborhoods.sweep import SWEEP, run_sweep

    if output:
        SWEEP.check_writable(output, descriptions)
    problems: list[str] = []
    groundings = dict(list(read_groundings(descriptions, problems).items())[-(last or 0) :])
    name = f"{descriptions.resolve().name}, {next(iter(groundings))} to {next(reversed(groundings))}"
    result = run_sweep(groundings, training, seed, with_default, name)
    print_table(result.table())
    if output:
        SWEEP.write(output, result)
    finish(result.summary + (f" Wrote {output}." if output else ""), problems)
