"""What `grade` remembers of its runs: whether one is unfinished, and what each source held.

A source is a SUBMISSIONS path. A sighting is one file there, with the attempt that it last was.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pengrade.classroom.gradebook.database import Database, as_json
from pengrade.records import Handin, Record

# By question. None is work with no score.
Scores = dict[str, float] | None


class Run(Record, frozen=True):
    number: int
    source: str


class Sighting(NamedTuple):
    entry_id: int
    # Changes whenever the file does, and costs no reading.
    stamp: str
    # Whose the source said that it was, and when it came, as JSON.
    handin: str = ""


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def scores_before(self) -> dict[int, Scores] | None:
        """Only while a run is unfinished: each student's scores before it."""
        return self._database.fact("scores_before", dict[int, Scores])

    @property
    def unfinished(self) -> bool:
        return bool(self._database.fact_text("scores_before"))

    def begin(self, source: str, scores: dict[int, Scores]) -> None:
        """A run that was stopped goes on as the same run."""
        with self._database.transaction():
            last = self._last()
            resumed = self.unfinished and last.source == source
            self._database.set_fact("run", Run(last.number + (not resumed), source))
            if not self.unfinished:
                self._database.set_fact("scores_before", scores)

    def finish(self) -> None:
        self._database.set_fact("scores_before", None)

    def current(self) -> tuple[int, str]:
        """The number and source of a new attempt's run. Outside one, each is a run of its own."""
        last = self._last()
        if not self.unfinished:
            last = Run(last.number + 1, "")
            self._database.set_fact("run", last)
        return last.number, last.source

    def follow_move(self, path: Path) -> None:
        """If GRADES has moved and this source with it, it is the source that it was."""
        here = self._database.path.parent.resolve()
        before = self._database.fact("sources", dict[str, str]) or {}
        source = path.resolve().as_uri()
        with suppress(ValueError), self._database.transaction():
            # On Windows, there is no relative path between two drives.
            relative = os.path.relpath(path.resolve(), here)
            if source not in before.values() and (old := before.get(relative)):
                self._database.run(
                    "UPDATE OR IGNORE sightings SET source = ? WHERE source = ?", source, old
                )
                self._database.run(
                    "UPDATE submissions SET source = ? WHERE source = ?", source, old
                )
            self._database.set_fact("sources", before | {relative: source})

    def sighting(self, source: str, file: str) -> Sighting | None:
        query = "SELECT submission, stamp, handin FROM sightings WHERE source = ? AND file = ?"
        rows = self._database.run(query, source, file)
        return Sighting(*rows[0]) if rows else None

    def sight(self, source: str, file: str, sighting: Sighting) -> None:
        self._database.run("REPLACE INTO sightings VALUES (?, ?, ?, ?, ?)", source, file, *sighting)

    def places_of(self, file: str) -> list[tuple[str, str]]:
        """Each source in which a file of this name was seen, with the digest of its work."""
        query = (
            "SELECT sightings.source, digest FROM submissions"
            " JOIN sightings ON submission = id WHERE submissions.file = ?"
        )
        return list(self._database.run(query, file))

    def gone_from(self, source: str, present: Collection[Handin]) -> list[int]:
        """The attempts of whoever has left this source. Those in another source alone stay."""
        rows = self._database.run(
            "SELECT id FROM submissions WHERE NOT withdrawn AND identity IN ("
            "  SELECT identity FROM sightings JOIN submissions ON id = submission"
            "  WHERE sightings.source = ?1 AND identity NOT IN (SELECT value FROM json_each(?2)))"
            " AND (id IN (SELECT submission FROM sightings WHERE source = ?1)"
            "  OR NOT EXISTS (SELECT 1 FROM sightings WHERE submission = id))",
            *(source, as_json([handin.identity for handin in present])),
        )
        return [entry_id for (entry_id,) in rows]

    def _last(self) -> Run:
        return self._database.fact("run", Run) or Run(0, "")
