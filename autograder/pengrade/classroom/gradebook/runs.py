"""What `grade` remembers of its runs: whether one is unfinished, and what each source held.

A source is a SUBMISSIONS path. A sighting is one file there, with the attempt that it last was.
"""

from collections.abc import Collection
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

    def sighting(self, source: str, file: str) -> Sighting | None:
        query = "SELECT submission, stamp FROM sightings WHERE source = ? AND file = ?"
        rows = self._database.run(query, source, file)
        return Sighting(*rows[0]) if rows else None

    def sight(self, source: str, file: str, sighting: Sighting) -> None:
        self._database.run("REPLACE INTO sightings VALUES (?, ?, ?, ?)", source, file, *sighting)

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
