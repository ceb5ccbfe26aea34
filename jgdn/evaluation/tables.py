"""A report laid out as a page: which tables it has, and in what order."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from jgdn.errors import listing
from jgdn.evaluation.columns import ALARMS, CAUSES, HEADINGS, HINDSIGHT, NO_FIGURE, ROWS, figure_cell, spread_cell
from jgdn.evaluation.page import Block, Heading, Table, one_line
from jgdn.evaluation.published import PAPERS, Paper
from jgdn.evaluation.report import Report, Summary, figure

_CONVENTIONS = {
    "apart": "The {} test runs are reported apart.",
    "mean": "Overall figures are means over the {} test runs. Events and false alarms add up.",
    "pooled": "Overall figures pool the rows of the {} test runs. Those over all thresholds are means over the runs.",
}


def blocks_of(report: Report, times: bool = True, papers: Sequence[Paper] | None = None) -> list[Block]:
    """Deployable figures first. `papers` are quoted, by default those that used this data set."""
    if papers is None:
        papers = [paper for paper in PAPERS.values() if report.dataset in paper.datasets]
    blocks = list(_preamble(report))
    for title, summary in _titled(report):
        events = max((figure(summary, method, "events").mean for method in summary), default=0)
        blocks += [Heading(f"Deployable{title}"), f"At each method's own threshold. Labelled events: {events:,.0f}."]
        blocks += [*_table(report, summary, ROWS), *_table(report, summary, ALARMS)]
        if causes := _table(report, summary, CAUSES):
            blocks += [Heading(f"Root cause{title}"), *causes]
    if report.convention != "apart" and len(report.runs) > 1:
        for name in "average_precision", "f1":
            blocks += [Heading(f"Deployable, by test run: {one_line(HEADINGS[name])}"), _by_run(report, name)]
    if times:
        rows = [
            [_label(report, method), *(spread_cell(spread, 2) for spread in seconds.values())]
            for method, seconds in report.seconds.items()
        ]
        blocks += [Heading("Time"), "Over all series, compiling included.", Table(["", "Fit, s", "Score, s"], rows)]
    for title, summary in _titled(report):
        if hindsight := _table(report, summary, HINDSIGHT):
            warning = "These use the test labels, and the last also the whole test file. No plant gets them."
            blocks += [Heading(f"As published, USING TEST DATA{title}"), warning, *hindsight]
    for paper in papers:
        blocks += _beside(report, paper)
    return blocks


def _preamble(report: Report) -> Iterator[Block]:
    yield Heading(f"Evaluation on {report.title}")
    yield (
        f"Cells are the mean ± the standard deviation over {report.seeds} seeds. Methods without chance run once."
        if report.seeds > 1
        else "One seed, so no spread is known."
    )
    if len(report.runs) > 1:
        yield _CONVENTIONS[report.convention].format(len(report.runs))
    yield from report.cuts
    yield from report.notes
    for method in dict.fromkeys(failure.method for failure in report.failures):
        failures = [failure for failure in report.failures if failure.method == method]
        series = listing([failure.series for failure in failures])
        yield f"* {method} did not run on {series}, which its figures leave out. {failures[0].reason}"


def _titled(report: Report) -> list[tuple[str, Summary]]:
    return [(f", {group}" * (report.convention == "apart"), summary) for group, summary in report.overall.items()]


def _table(report: Report, summary: Summary, columns: Mapping[str, str]) -> list[Table]:
    """Without the columns, and then the rows, that would be empty."""
    cells = {name: [figure_cell(summary, method, name) for method in summary] for name in columns}
    cells = {name: column for name, column in cells.items() if set(column) - {NO_FIGURE}}
    rows = [
        [_label(report, method), *row]
        for method, *row in zip(summary, *cells.values(), strict=True)
        if set(row) - {NO_FIGURE}
    ]
    return [Table(["", *(columns[name] for name in cells)], rows)] if rows else []


def _by_run(report: Report, name: str) -> Table:
    methods = list(report.seconds)
    rows = [
        [run, *(spread_cell(figure(summary, method, name)._replace(std=np.nan), 3) for method in methods)]
        for run, summary in report.by_run.items()
    ]
    return Table(["", *(method.replace(", ", ",\n") for method in methods)], rows)


def _beside(report: Report, paper: Paper) -> list[Block]:
    """On a data set that the paper did not use, all of the paper's are quoted."""
    same = report.dataset in paper.datasets
    quoted = {dataset: paper.on(dataset) for dataset in ([report.dataset] if same else paper.datasets)}
    measures = ("precision", "recall", "f1") if same else ("f1",)
    headings = [f"Quoted {HEADINGS[name]},\n{dataset}" for dataset in quoted for name in measures]
    headings += [
        f"Our {HEADINGS[name]}" + f",\n{title[2:]}" * bool(title) for title, _ in _titled(report) for name in measures
    ]

    def ours(summary: Summary, method: str, name: str) -> str:
        if method not in summary:
            return "not run"
        cell = figure_cell(summary, method, f"{paper.protocol}_{name}")
        return figure_cell(summary, method, f"best_{name}") if cell == NO_FIGURE else cell

    rows = []
    for method in [*paper.figures, *(["random"] if "random" in report.methods else [])]:
        theirs = [f"{on[method][name]:g}" if method in on else NO_FIGURE for on in quoted.values() for name in measures]
        own = [ours(summary, method, name) for summary in report.overall.values() for name in measures]
        rows.append([_label(report, method), *theirs, *own])
    protocol = f"Ours is “{one_line(HEADINGS[f'{paper.protocol}_f1'])}”"
    protocol += ", or “Best F1” for a method without errors by sensor." if paper.protocol == "gdn_protocol" else "."
    other = " The quoted figures are from other data, so compare only the order of the rows." * (not same)
    return [
        Heading(f"Quoted from {paper.title}, beside ours USING TEST DATA"),
        f"{paper.remark} {protocol}{other}",
        Table(["", *headings], rows),
    ]


def _label(report: Report, method: str) -> str:
    return method + " *" * any(failure.method == method for failure in report.failures)
