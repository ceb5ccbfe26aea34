"""A report as paragraphs and tables of text, for the terminal and for Markdown."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from jgdn.errors import listing
from jgdn.evaluation.published import PAPERS, Paper
from jgdn.evaluation.report import Report, Spread, Summary


class Heading(NamedTuple):
    text: str


class Table(NamedTuple):
    """A heading has a line break where a narrow table may break it."""

    headings: list[str]
    rows: list[list[str]]


Block = Heading | Table | str

_ROWS = {
    "average_precision": "Average\nprecision",
    "vus_pr": "VUS-PR",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "composite_f1": "Composite\nF1",
}
_ALARMS = {
    "events_found": "Events\nfound",
    "delay": "Delay,\nrows",
    "false_alarms": "False\nalarms",
    "false_alarms_per_day": "False alarms\na day",
    "normal_rows_flagged": "Normal rows\nflagged, %",
    "batadal_score": "Score S",
}
_CAUSES = {
    "explained_events_found": "Found events\nwith causes",
    "top_3": "A cause in\nthe top 3",
    "hit_rate_100": "HitRate\n100%",
    "hit_rate_150": "HitRate\n150%",
}
_HINDSIGHT = {
    "best_f1": "Best\nF1",
    "point_adjusted_f1": "Adjusted F1,\nown threshold",
    "best_adjusted_f1": "Adjusted F1,\nbest threshold",
    "gdn_protocol_f1": "Best F1, GDN's\ntest statistics",
}
HEADINGS = _ROWS | _ALARMS | _CAUSES | _HINDSIGHT
_COUNTED = "events_found", "delay", "false_alarms", "explained_events_found"
_CONVENTIONS = {
    "apart": "The {} test runs are reported apart.",
    "mean": "Overall figures are means over the {} test runs. Events and false alarms add up.",
    "pooled": "Overall figures pool the rows of the {} test runs. Those over all thresholds are means over the runs.",
}
_NONE = "-"


def blocks_of(report: Report, times: bool = True, papers: Sequence[Paper] | None = None) -> list[Block]:
    """Deployable figures first. `papers` are quoted, by default those that used this data set."""
    if papers is None:
        papers = [paper for paper in PAPERS.values() if report.dataset in paper.datasets]
    blocks = list(_preamble(report))
    for title, summary in _titled(report):
        events = max((figure(summary, method, "events").mean for method in summary), default=0)
        blocks += [Heading(f"Deployable{title}"), f"At each method's own threshold. Labelled events: {events:,.0f}."]
        blocks += [*_table(report, summary, _ROWS), *_table(report, summary, _ALARMS)]
        if causes := _table(report, summary, _CAUSES):
            blocks += [Heading(f"Root cause{title}"), *causes]
    if report.convention != "apart" and len(report.runs) > 1:
        for name in "average_precision", "f1":
            blocks += [Heading(f"Deployable, by test run: {one_line(HEADINGS[name])}"), _by_run(report, name)]
    if times:
        rows = [
            [_label(report, method), *(_cell(spread, 2) for spread in seconds.values())]
            for method, seconds in report.seconds.items()
        ]
        blocks += [Heading("Time"), "Over all series, compiling included.", Table(["", "Fit, s", "Score, s"], rows)]
    for title, summary in _titled(report):
        if hindsight := _table(report, summary, _HINDSIGHT):
            warning = "These use the test labels, and the last also the whole test file. No plant gets them."
            blocks += [Heading(f"As published, USING TEST DATA{title}"), warning, *hindsight]
    for paper in papers:
        blocks += _beside(report, paper)
    return blocks


def to_markdown(blocks: Sequence[Block]) -> str:
    def text(words: str) -> str:
        return re.sub(r"([\\|*`<\[]|(?<!\w)_|_(?!\w))", r"\\\1", one_line(words))

    def written(block: Block) -> str:
        if isinstance(block, Table):
            lines = [block.headings, ["---"] * len(block.headings), *block.rows]
            return "\n".join(f"| {' | '.join(map(text, line))} |" for line in lines)
        return f"## {text(block.text)}" if isinstance(block, Heading) else text(block)

    return "\n\n".join(map(written, blocks)) + "\n"


def figure(summary: Summary, method: str, name: str) -> Spread:
    """From whichever section has it."""
    sections = summary.get(method, {}).values()
    return next((section[name] for section in sections if name in section), Spread.of([]))


def one_line(heading: str) -> str:
    return " ".join(heading.splitlines())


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
    cells = {name: [_figure_cell(summary, method, name) for method in summary] for name in columns}
    cells = {name: column for name, column in cells.items() if set(column) - {_NONE}}
    rows = [
        [_label(report, method), *row]
        for method, *row in zip(summary, *cells.values(), strict=True)
        if set(row) - {_NONE}
    ]
    return [Table(["", *(columns[name] for name in cells)], rows)] if rows else []


def _by_run(report: Report, name: str) -> Table:
    methods = list(report.seconds)
    rows = [
        [run, *(_cell(figure(summary, method, name)._replace(std=np.nan), 3) for method in methods)]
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
        cell = _figure_cell(summary, method, f"{paper.protocol}_{name}")
        return _figure_cell(summary, method, f"best_{name}") if cell == _NONE else cell

    rows = []
    for method in [*paper.figures, *(["random"] if "random" in report.methods else [])]:
        theirs = [f"{on[method][name]:g}" if method in on else _NONE for on in quoted.values() for name in measures]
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


def _figure_cell(summary: Summary, method: str, name: str) -> str:
    spread = figure(summary, method, name)
    if name == "normal_rows_flagged":
        return _cell(Spread(100 * spread.mean, 100 * spread.std), 2)
    return _cell(spread, int(name == "delay" or not np.isnan(spread.std)) if name in _COUNTED else 3)


def _cell(spread: Spread, decimals: int) -> str:
    if np.isnan(spread.mean):
        return _NONE
    return f"{spread.mean:,.{decimals}f}" + f" ±{spread.std:,.{decimals}f}" * (not np.isnan(spread.std))
