"""`vlparse neighborhood induce`, `generate`, `explain` and `export`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, echo

from vlparse_core.cli import options
from vlparse_core.cli.report import finish
from vlparse_core.errors import VlparseError
from vlparse_core.progress import console

commands = Typer(help="Induce a grammar from the descriptions of one photo or video, and use it.", no_args_is_help=True)

_Grammar = Annotated[Path, Argument(help="A file made by `vlparse neighborhood induce`.")]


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
) -> None:
    """Induce a split-merge grammar from one grounding's descriptions."""
    from vlparse_core.neighborhoods import induction
    from vlparse_core.neighborhoods.groundings import read_grounding
    from vlparse_core.store.grammar import GRAMMAR, write_grammar
    from vlparse_core.structure.neighborhood import Induction

    GRAMMAR.check_writable(output, descriptions)
    settings = Induction(rounds, k, t, seed, n_best, across)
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
    from vlparse_core.neighborhoods.reading import as_sentence
    from vlparse_core.neighborhoods.yields import allowed_words, best_yields, remark
    from vlparse_core.store.grammar import read_grammar

    neighborhood = read_grammar(grammar)
    vocabulary = allowed_words(neighborhood.grammar, only, without)
    found = best_yields(ChartParser(neighborhood.grammar), top, range(shortest, longest + 1), vocabulary)
    for words, probability, _ in found:
        echo(f"{probability:.3g}\t{'seen' if words in neighborhood.descriptions else 'new'}\t{as_sentence(words)}")
    if said := remark(found):
        console.print(said, style="yellow")


@commands.command()
def explain(grammar: _Grammar, sentence: Annotated[str, Argument(help="In quotes.")]) -> None:
    """Say whether a grammar accepts a sentence, with its derivation or the words that sank it."""
    from vlparse_core.formats.brackets import to_brackets
    from vlparse_core.neighborhoods.chart import ChartParser
    from vlparse_core.neighborhoods.reading import source_of, words_of
    from vlparse_core.neighborhoods.verdict import judge
    from vlparse_core.store.grammar import read_grammar

    verdict = judge(ChartParser(read_grammar(grammar).grammar), words_of(source_of(sentence)))
    echo(f"{'Accepted' if verdict.derivation else 'Rejected'}. {verdict.reason}")
    if verdict.derivation:
        echo(to_brackets(verdict.derivation))


@commands.command()
def export(grammar: _Grammar, output: Annotated[Path, Option(help="A .pcfg for NLTK, or a .dot.")]) -> None:
    """Write a grammar in NLTK's PCFG notation, or its hypergraph for Graphviz."""
    from vlparse_core.formats.pcfg import to_pcfg
    from vlparse_core.render.hypergraph import hypergraph_dot
    from vlparse_core.store.grammar import read_grammar
    from vlparse_core.store.outputs import Output

    file = Output(output, (grammar,))
    if (suffix := output.suffix.lower()) not in (".pcfg", ".cfg", ".txt", ".dot", ".gv"):
        raise VlparseError(f"Call the output NAME.pcfg for NLTK, or NAME.dot for Graphviz, and not {output.name}.")
    rules = read_grammar(grammar).grammar
    file.write_text(hypergraph_dot(rules, {}) if suffix in (".dot", ".gv") else to_pcfg(rules))
    console.print(f"Wrote {output}.")
