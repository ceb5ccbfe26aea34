"""What the page's plots need, kept in fixed memory as the pieces of a table go by."""

from collections.abc import Sequence

from jgdn.detector.findings import Closed
from jgdn.detector.model_file import ModelContents
from jgdn.report.envelope import Envelope
from jgdn.scoring import Incident, Recent, Spell, Stretch

MOST_PLOTTED = 20
# No more than the pixels across a plot, so that no bin is lost in drawing either.
_OVERVIEW_BINS, _EXCERPT_BINS = 800, 384


def new_overview() -> Envelope:
    return Envelope(("score", "alarm", "sensor_scores"), _OVERVIEW_BINS)


def new_excerpt() -> Envelope:
    return Envelope(("observed", "expected"), _EXCERPT_BINS)


def margin_of(model: ModelContents) -> int:
    """The rows shown before and after an incident."""
    return 80 * model.scorer.config.block_rows + model.lag


def columns_of(incident: Incident, sensors: Sequence[str]) -> list[int]:
    return [sensors.index(suspect.sensor) for suspect in incident.suspects]


class Recording:
    """An observer for `Findings`. It keeps an `overview`, and the rows around the most urgent incidents."""

    def __init__(self) -> None:
        self.overview, self._recent = new_overview(), Recent()
        self._excerpts: dict[Spell, Envelope] = {}
        self._urgent: Closed = []

    @property
    def excerpts(self) -> dict[int, Envelope]:
        """By the incident's first row."""
        return {incident.start_row: self._excerpts[spell] for spell, incident in self._urgent}

    def __call__(self, model: ModelContents, stretch: Stretch, still_open: list[Spell], closed: Closed) -> None:
        self.overview.add(stretch)
        margin = margin_of(model)
        self._recent.add(stretch, keep=margin)
        self._urgent = sorted(self._urgent + closed, key=lambda pair: pair[1].urgency, reverse=True)[:MOST_PLOTTED]
        wanted = [*still_open, *(spell for spell, _ in self._urgent)]
        self._excerpts = {spell: self._excerpts.get(spell) or new_excerpt() for spell in wanted}
        for spell, incident in closed:
            if spell in self._excerpts:
                self._excerpts[spell].narrow(columns_of(incident, model.schema.sensors))
        for spell, excerpt in self._excerpts.items():
            first, end = max(spell.first - margin, 0) + excerpt.rows, spell.last + 1 + margin
            if first < end:
                excerpt.add(self._recent.between(first, end))
