"""The tabs of the Errors page. `runs` are by name, and the first is the one that was chosen."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import streamlit as st

from vlparse_app.shell import exports, listings, loaders, navigation
from vlparse_app.shell.navigation import IN_URL
from vlparse_app.shell.plots import show_plot
from vlparse_app.shell.widgets import plain, toolbar
from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.filters.slices import EXAMPLE_SLICES, Slices
from vlparse_core.analysis.hallucinations import NO_SUPPORT
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.analysis.plots import dashboard
from vlparse_core.analysis.plots.overlaps import of_tuple, tuple_table
from vlparse_core.analysis.plots.plot import Plot, side_by_side
from vlparse_core.analysis.run_tables import Analysis
from vlparse_core.evaluation.calibration import BINS, Calibration
from vlparse_core.evaluation.metrics import INSTANCES, SUPPORT, metric
from vlparse_core.evaluation.overlaps import INVENTED, MISSED
from vlparse_core.evaluation.scorecard import Scorecard
from vlparse_core.progress import counted

Runs = Mapping[str, OpenRun]
_CLICK = "Click a bar for its wrong arcs. Whiskers are 95% intervals."
_OF_BOXES = ("Alignments", "Support", "Phrases")
_MOST_ROWS = 5000
_NO_ARCS = "No head is scored here: the run or its gold has no trees."


def left_out(card: Scorecard) -> set[str]:
    """The tabs that a run does not get. One of brackets or of tuples is spared those that would be empty."""
    has = {"Brackets": "sentence_f1" in card.rates, "Tuples": "tuple_f1" in card.rates}
    if any(has.values()):
        has |= dict.fromkeys(("Arcs", "Prepositions", "Confusions"), "dda" in card.measured)
        has |= dict.fromkeys(_OF_BOXES, bool(card.phrases or card.measured.keys() & {"all", SUPPORT}))
        has["Confidence"] = has["Arcs"] or has["Alignments"]
    if card.coverage.is_agreement:  # The reference trees have no boxes.
        has |= dict.fromkeys(_OF_BOXES, False)
    return {tab for tab, is_filled in has.items() if not is_filled}


def show_arcs(name: str, runs: Runs) -> None:
    if not _plot_of_one("direction", name, runs).marks:
        st.info(_NO_ARCS)
        return
    by_length, row = st.container(), toolbar("row of sides")
    row.caption(runs[name].worded(f"{_CLICK} Punctuation adds nothing to an arc's length."), width="stretch")
    row = row.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content")
    row.caption(label := "Arcs whose child is on the", width="content")
    side = row.segmented_control(label, ("left", "right"), key="side", label_visibility="collapsed", **IN_URL) or "both"
    with by_length:
        _show_pair(name, _plot_of_all(f"recall {side}", runs), _plot_of_all(f"precision {side}", runs))
    _show_pair(name, _plot_of_all("direction", runs), _plot_of_all("sentence length", runs))


def show_prepositions(name: str, runs: Runs) -> None:
    if not _plot_of_one("direction", name, runs).marks:
        st.info(_NO_ARCS)
    elif not _plot_of_one("prepositions", name, runs).marks:
        st.info(runs[name].worded("No preposition is scored here: the gold has none, or has no tags to know them by."))
    else:
        plots = (_plot_of_all(plot, runs) for plot in ("prepositions", "after an object"))
        _show_pair(name, *plots, height=366)
        st.caption(runs[name].worded(f"{_CLICK} PP is short for prepositional phrase."))


def show_brackets(name: str, runs: Runs) -> None:
    baselines, labels = _plot_of_one("baselines", name, runs), _plot_of_all("span labels", runs)
    recall, precision = (_plot_of_all(f"span {measure}", runs) for measure in ("recall", "precision"))
    _show_pair(name, labels if labels.marks else recall, baselines)
    st.caption("Click a bar for its wrong spans. Punctuation, single words and whole sentences are not scored.")
    _show_pair(name, *((recall, precision) if labels.marks else (precision, labels)))


def show_tuples(name: str, runs: Runs) -> None:
    _show_pair(name, _plot_of_all("tuple f1", runs), _plot_of_one("tuple precision and recall", name, runs), height=270)
    st.caption("Click a bar for its sentences. Whiskers are 95% intervals.")
    _show_pair(name, *(_plot_of_one(f"{match} tuples", name, runs) for match in (MISSED, INVENTED)))
    if (whole := st.expander("Every missed and invented tuple", key="every tuple", on_change="rerun")).open:
        for column, match in zip(whole.columns(2), (MISSED, INVENTED), strict=True):
            with column:
                _every_tuple(name, runs[name], match)


def _every_tuple(name: str, run: OpenRun, match: str) -> None:
    table = loaders.computed(tuple_table, run.analysis, match)

    def open_row(row: int) -> None:
        navigation.show_sentences(name, of_tuple(table["Tuple"][row], match))

    exports.heading(f"{match.capitalize()} tuples: {len(table):,}", lambda: table, rows=len(table))
    listings.rows_to_open(table.head(_MOST_ROWS), f"{match} tuples", open_row, height=320)
    if len(table) > _MOST_ROWS:
        st.caption(f"These are the {_MOST_ROWS:,} commonest. The download has all.")


def show_alignments(name: str, runs: Runs) -> None:
    if not _plot_of_one("order", name, runs).marks:
        st.info("No alignment is scored here: the run or its gold has no boxes.")
        return
    _show_pair(name, _plot_of_all("order", runs), _plot_of_one("cause", name, runs))
    _show_pair(name, _plot_of_one("threshold", name, runs), _plot_of_all("box size", runs))


def show_confusions(name: str, runs: Runs) -> None:
    if not _plot_of_one("direction", name, runs).marks:
        st.info(_NO_ARCS)
    elif (tags := _plot_of_one("head tags", name, runs)).marks:
        _show_pair(name, tags, _plot_of_one("attachments", name, runs), height=366)
    else:
        st.info(runs[name].worded("No word has a wrong head."))


def show_confidence(name: str, runs: Runs) -> None:
    kinds = (dashboard.ARCS,) if runs[name].is_agreement else dashboard.CONFIDENCE_KINDS
    for column, kind in zip(st.columns(len(kinds)), kinds, strict=True):
        with column:
            _confidence(name, runs, kind)


def show_support(name: str, runs: Runs) -> None:
    card, plot = runs[name].dashboard.scores, _plot_of_one("support", name, runs)
    row = st.container(horizontal=True, gap="xsmall", key="tiles of support")
    for key, about in ((SUPPORT, "{right:,} of {count:,} nodes"), (INSTANCES, "{right:,} of {count:,} boxes matched")):
        if (rate := card.rates.get(key)) and key not in card.coverage.unmeasured:
            tile = row.container(gap=None, width=240)
            tile.metric(metric(key).title, f"{rate.percent:.1f}%")
            tile.caption(about.format(right=rate.right, count=rate.count))
    if found := card.support:
        tile = row.container(gap=None, width=240)
        tile.metric("Support, calibration error", f"{found.error:.1f} points")
        tile.caption(f"{counted(found.count, 'node')}, in {BINS} equal bins")
    if plot.marks:
        show_plot(plot, name, 340)
    elif runs[name].analysis.sentences.known("support").any():
        st.info("The gold says nothing of the nodes that have a support: it needs their boxes, or its own `support`.")
    else:
        st.info(NO_SUPPORT)


def show_slices(name: str, runs: Runs) -> None:
    slices, problems = Slices.read(loaders.notes().slices())
    for problem in problems.values():
        st.warning(plain(f"{problem} Delete it in Explore, under Slices."))
    if not slices:
        st.caption("These are examples. To have your own here, set a filter in Explore and save it under Slices.")
        slices = EXAMPLE_SLICES
    with st.spinner("Scoring the slices…"):
        plots = {title: loaders.computed(_by_slice, run.analysis, *slices.items()) for title, run in runs.items()}
    if (plot := dashboard.slices_side_by_side(plots, slices)).marks:
        show_plot(plot, name)
    else:
        st.info("No slice has a scored word in this run. In Explore, set a filter and save it under Slices.")


def _by_slice(analysis: Analysis, *slices: tuple[str, Filter]) -> Plot:
    return dashboard.by_slice(analysis, dict(slices))


def _confidence(name: str, runs: Runs, kind: dashboard.ConfidenceKind) -> None:
    if not (plot := _plot_of_one(f"{kind.name} calibration", name, runs)).marks:
        st.info(f"This run has no scored {kind.name}s with a {kind.field} from 0 to 1 to calibrate.")
    if found := runs[name].dashboard.calibrations[kind.name]:
        _calibration_tiles(name, runs[name], kind, found)
    show_plot(plot, name)
    rows = runs[name].dashboard.most_confident_errors[kind.name]
    if len(table := dashboard.mistakes_table(runs[name].analysis, kind, rows)):

        def open_row(place: tuple[int, float]) -> None:
            wanted = Filter(error=(kind.error,), where=f"{kind.field}>={float(place[1])}")
            navigation.show_sentence(name, int(place[0]), wanted)

        exports.heading(runs[name].worded(f"The most confident wrong {kind.name}s"), lambda: table)
        listings.rows_to_open(table, f"confident {kind.name}", open_row, height=320)


def _calibration_tiles(name: str, run: OpenRun, kind: dashboard.ConfidenceKind, found: Calibration) -> None:
    row = st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"tiles of {kind.name}s")
    error = row.container(gap=None, width="content")
    error.metric(run.worded("Expected calibration error"), f"{found.error:.1f} points")
    error.caption(f"{counted(found.count, kind.name)}, in {BINS} equal bins")
    if found.least_sure_share is not None:
        tile = row.container(gap=None, width="content")
        tile.metric(run.worded(f"Wrong {kind.name}s in the least sure tenth"), f"{found.least_sure_share:.1f}%")
        tile.caption(f"Of {found.wrong:,}. Chance gives 10%.")
    if found.least_sure_share:
        wanted = Filter(error=(kind.error,), where=f"{kind.field}<={found.least_sure_up_to}")
        show = partial(navigation.show_sentences, name, wanted)
        row.button("Show", f"least sure {kind.name}", "Open their sentences", on_click=show, type="tertiary")


def _plot_of_all(plot: str, runs: Runs) -> Plot:
    """The dashboards' plot of this name, with a series for each run."""
    return side_by_side({name: run.dashboard.plots[plot] for name, run in runs.items()})


def _plot_of_one(plot: str, name: str, runs: Runs) -> Plot:
    """One run's plot of this name. It has no room for other runs, so with several its title says whose it is."""
    own = runs[name].dashboard.plots[plot]
    return replace(own, title=f"{own.title}, {name} only") if len(runs) > 1 else own


def _show_pair(name: str, *plots: Plot, height: int = 290) -> None:
    for column, plot in zip(st.columns(2), plots, strict=True):
        with column:
            show_plot(plot, name, height)
