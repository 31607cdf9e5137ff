"""Every kind of LaTeX that is exported compiles, and sets a user's words as they were typed."""

import re
import subprocess
import unicodedata
from dataclasses import replace

import pandas as pd
import pytest
from pypdf import PdfReader

from tests.in_memory import analyse
from tests.planted import gold, planted
from tests.render.made_up import GOLD, GUESS, TREE, bracketed
from vlparse_core import VlparseError
from vlparse_core.analysis.exporting import sentence_table
from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.filters.selection import select
from vlparse_core.analysis.plots.dashboard import Dashboard
from vlparse_core.evaluation import reports
from vlparse_core.evaluation.comparison import compare
from vlparse_core.formats.tables import engine_remark, to_latex
from vlparse_core.render.figures import FigureFormat, figure
from vlparse_core.render.view import View
from vlparse_core.store.run import write_run
from vlparse_core.structure import Bracket, Reattachment

# As many as a planted caption's tokens. Each would end a cell, a node or an option list, or run a command.
ODD = ("[a]", "b,c=d", "#$%&_", "}{~^", r"\stop", '"q"`\'', "café", "<|>*", "]naïve")


@pytest.fixture
def compiled(pdflatex, tmp_path):
    """Compiles exports with just the packages that their comments name, and returns the text without spaces."""

    def run(*exports, packages=()):
        named = re.findall(r"^% (\\usepackage.*)", "\n".join(exports), re.MULTILINE)
        preamble = dict.fromkeys([*named, *(rf"\usepackage{{{name}}}" for name in packages)])
        body = "\n\\newpage\n".join(exports)
        lines = [r"\documentclass{article}", *preamble, r"\pdfpagewidth=60cm\begin{document}", body, r"\end{document}"]
        (tmp_path / "paper.tex").write_text("\n".join(lines), encoding="utf-8")
        command = [pdflatex, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
        status = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode
        log = (tmp_path / "paper.log").read_text(encoding="latin-1")
        assert (status, re.findall(r"^(?:! |Missing character).*", log, re.MULTILINE)) == (0, [])
        text = "".join(page.extract_text() for page in PdfReader(tmp_path / "paper.pdf").pages)
        return "".join(unicodedata.normalize("NFKD", text).split())

    return run


def latex(parse, kind, **view):
    return figure(parse, None, View(**view), kind).decode()


def assert_odd_words_are_set(text, times):
    assert all(text.count(word) >= times for word in ("[a]", "b,c=d", "#$%&", "stop", "caf", "]na")), text


def test_trees_compile_with_gold_and_every_note(compiled):
    own, right = (replace(one[6], tokens=ODD, tags=ODD) for one in (planted(), gold()))
    graph = tuple(replace(node, negated=bool(node.of), support=0.1, cost=0.3) for node in own.scene_graph)
    noted = replace(own, scene_graph=graph, score=0.2, reattachments=(Reattachment(5, 0, "a", "b", 2.0),))
    two = bracketed(" ".join(ODD[:4]), brackets=None, heads=(2, 0, 0, 3), sentences=((1, 2), (3, 4)))
    bare = replace(two, heads=(None,) * 4)
    trees = [latex(noted, FigureFormat.TIKZ, gold=right), *(latex(one, FigureFormat.TIKZ) for one in (two, bare))]
    text = compiled(*trees)
    assert_odd_words_are_set(text, 2)
    assert all(word in text for word in ("negated", "unsupported", "photo", "root", "score0.20"))


def test_forests_compile_with_gold_crossing_brackets_and_odd_labels(compiled):
    def odd(parse):
        labelled = (Bracket(one.first, one.last, ODD[number]) for number, one in enumerate(parse.brackets))
        return replace(parse, tokens=(*ODD, "."), brackets=tuple(labelled))

    two = bracketed("Dogs bark . Cats hide .", (1, 2), (4, 6), sentences=((1, 3), (4, 6)))
    forests = [latex(one, FigureFormat.FOREST, gold=GOLD) for one in (GUESS, TREE, replace(GUESS, brackets=()))]
    forests += [latex(one, FigureFormat.FOREST) for one in (GOLD, two, bracketed("Dogs"))]
    text = compiled(*forests, latex(odd(GUESS), FigureFormat.FOREST, gold=odd(GOLD)))
    assert_odd_words_are_set(text, 1)
    assert (text.count("S+VP"), text.count("PP")) == (3, 3)  # The gold has each, and two of the others miss it.


def test_a_forest_nests_what_it_can_and_draws_the_rest_under_the_words():
    source = latex(GUESS, FigureFormat.FOREST, gold=GOLD)
    nodes = re.sub(r"\[\{\\strut (\S+)\}[^]]*\]", r" \1 ", source.partition("l sep=3ex}")[2].partition(r"\draw")[0])
    nested = "".join(re.sub(r"\{.*?\}|, coordinate|, text=magenta", "", nodes).split())
    assert nested == "[[Alarge[orangestar]][[sitsbeside][agreencircle].]]"
    under = re.findall(r"\\draw\[(.*?)\].*?w(\d+)\.south west.*w(\d+)\.south east", source)
    assert under == [("magenta", "4", "5"), ("orange, dashed", "6", "9")]


def test_tikz_of_brackets_with_no_tree_is_their_forest_and_a_forest_needs_one_of_the_two():
    assert latex(GUESS, FigureFormat.TIKZ) == latex(GUESS, FigureFormat.FOREST)
    assert r"\depedge" in latex(replace(TREE, brackets=GUESS.brackets), FigureFormat.TIKZ)
    with pytest.raises(VlparseError, match="neither brackets nor a tree"):
        latex(replace(GUESS, brackets=None), FigureFormat.FOREST)


def test_the_tables_of_sentences_and_of_the_dashboards_compile(compiled, analysis):
    own, right = ([replace(one[6], id=word, tokens=ODD, tags=ODD) for word in ODD] for one in (planted(), gold()))
    odd, dashboard = analyse(own, right), Dashboard.of(analysis)
    tables = [sentence_table(select(odd, Filter())), pd.DataFrame({word: [word] for word in ODD})]
    for one in (dashboard, Dashboard.of(odd), Dashboard.of(analyse([GUESS], [GOLD]))):
        tables += [plot.table() for plot in one.plots.values()]
    rows = (reports.headline_rows(dashboard.scores), reports.comparison_rows(compare(analysis, analysis)))
    text = compiled(*map(to_latex, [*tables, *map(pd.DataFrame, rows)]), packages=["booktabs"])
    assert_odd_words_are_set(text, len(ODD))
    assert "8+" in text


def test_the_table_of_systems_compiles_with_seeds_marks_and_odd_names(compiled, vlparse, tmp_path):
    right = [replace(GOLD, id=number) for number in range(20)]
    write_run(tmp_path / "right", right, right)
    write_run(tmp_path / "guess", [replace(GUESS, id=one.id) for one in right], right)
    systems = [f"{name}={tmp_path / 'guess'}" for name in ODD] + [f"{ODD[0]}={tmp_path / 'right'}"]
    status, table, _ = vlparse("compare", *systems, "--against", ODD[2], "--format", "latex")
    assert status == 0
    assert_odd_words_are_set(text := compiled(table, packages=["booktabs"]), 1)
    assert re.search(r"80\.0±28\.3‡", text)  # Of the seeds' 60 and 100.


def test_any_character_compiles_unless_a_comment_asks_for_another_engine(compiled):
    characters = [chr(code) for code in (*range(0x250), *range(0x2000, 0x2300))]
    tables = {character: to_latex(pd.DataFrame({"Word": [f"a{character}"]})) for character in "añő«ą\u0394\u732b"}
    assert [one for one, table in tables.items() if "XeLaTeX" in table] == ["\u0394", "\u732b"]
    for remark in ([], [r"% \usepackage[T1]{fontenc}"]):
        words = [f"a{character}" for character in characters if engine_remark(character) == remark]
        assert "a" in compiled(to_latex(pd.DataFrame({"Word": [" ".join(words)]})), packages=["booktabs"])
