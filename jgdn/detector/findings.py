"""What scored rows show, gathered a stretch at a time so that a file of any length takes the same memory."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np

from jgdn import scoring
from jgdn.detector.model_file import ModelContents
from jgdn.detector.neighbours import attention_before, neighbours_of
from jgdn.detector.suspects import name_suspects
from jgdn.scoring import Incident, Spell, Stretch

if TYPE_CHECKING:
    from jgdn.detector.result import Result

Closed = list[tuple[Spell, Incident]]


class Findings:
    """Of the `pieces` of one table, in time order. Each list is in the order of its start.

    Finding the suspects' `neighbours` compiles a function of its own, so it can be left out. An `observer` is given
    the model, each stretch, the incident that is open after it, if any, and those that it completed.
    """

    def __init__(
        self,
        pieces: Iterable["Result"],
        neighbours: bool = True,
        observer: Callable[[ModelContents, Stretch, list[Spell], Closed], None] = lambda *_: None,
    ) -> None:
        pieces = iter(pieces)
        piece: Result | None = next(pieces)
        assert piece
        self.model, self.source, self._neighbours = piece.model, piece.source, neighbours
        scorer, sensors = self.model.scorer, self.model.schema.sensors
        self._numbers = {sensor: number for number, sensor in enumerate(sensors)}
        alarms = scoring.IncidentFinder(self.model.lag, history=scorer.warm_up)
        changes = scoring.NewNormalFinder(sensors, gap=scorer.config.accept_after or 0)
        holes = scoring.SilenceFinder(sensors, self.model.usual_silence, ~scorer.shelved)

        self.incidents: list[Incident] = []
        self.rows = self.rows_scored = self.rows_in_alarm = self.left_out = 0
        while piece:
            stretch = piece.stretch
            self.rows += piece.length
            self.left_out += piece.left_out
            self.rows_scored += int(np.count_nonzero(~np.isnan(stretch.score)))
            self.rows_in_alarm += int(np.count_nonzero(stretch.alarm))
            changes.add(stretch)
            holes.add(stretch)
            closed = self._explain(alarms.add(stretch))
            observer(self.model, stretch, alarms.open, closed)
            piece = next(pieces, None)
        observer(self.model, stretch[:0], [], self._explain(alarms.finish()))

        self.incidents.sort(key=lambda incident: incident.start_row)
        self.new_normals, self.silences = changes.finish(), holes.finish()
        self.missing = {sensor: count for sensor, count in zip(sensors, holes.missing.tolist(), strict=True) if count}

    def _explain(self, spells: list[Spell]) -> Closed:
        model, incidents = self.model, [self._incident(spell) for spell in spells]
        if self._neighbours:
            attention = attention_before(model, [spell.notes.up_to_peak.observed for spell in spells])
            for incident, weights in zip(incidents, attention, strict=True):
                incident.suspects[:] = [
                    dataclasses.replace(it, neighbours=neighbours_of(model, self._numbers[it.sensor], weights))
                    for it in incident.suspects
                ]
        for spell in spells:
            spell.notes = None
        self.incidents += incidents
        return list(zip(spells, incidents, strict=True))

    def _incident(self, spell: Spell) -> Incident:
        model, dossier = self.model, spell.notes
        rows = dossier.up_to_peak[-model.lag - 1 :]
        suspects = name_suspects(
            model, dossier.evidence, dossier.strangest, rows.observed, rows.expected, dossier.accepted
        )
        accepted = dossier.afterwards.accepted[:, self._numbers[suspects[0].sensor]].any()
        return Incident(
            **spell.period,
            peak_row=dossier.peak.row,
            peak_time=dossier.peak.time,
            peak_score=dossier.peak_score,
            status="ongoing" if dossier.ongoing else "accepted" if accepted else "over",
            suspects=suspects,
        )
