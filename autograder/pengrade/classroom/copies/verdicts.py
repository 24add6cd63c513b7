"""What people decided about pairs. A new verdict is a new row, so the history stays."""

from collections import defaultdict
from typing import Literal, NamedTuple

import msgspec

from pengrade.classroom.copies.pairs import SOLUTION, Comparison, Pair
from pengrade.classroom.gradebook.database import Database, as_json, now

Kind = Literal["keep", "dismiss", "undo"]


class Verdict(NamedTuple):
    id: int
    # As the person saw it, so that its evidence outlives a new attempt.
    pair: Pair
    kind: Kind
    note: str
    who: str
    at: str


class Case(NamedTuple):
    """A pair, with what was said about it."""

    pair: Pair
    # Oldest first.
    history: list[Verdict]
    # False where only a verdict keeps it listed. The pair is then the one that was decided on.
    is_found: bool = True
    # Either student has handed in other work since the last verdict.
    is_changed: bool = False

    @property
    def verdict(self) -> Verdict | None:
        return self.history[-1] if self.history and self.history[-1].kind != "undo" else None

    @property
    def state(self) -> str:
        word = self.verdict and {"keep": "kept", "dismiss": "dismissed"}[self.verdict.kind]
        return f"{word}, but changed since" if word and self.is_changed else word or ""

    @property
    def stands(self) -> bool:
        """It is kept, or it is flagged and nobody has dismissed this very work."""
        if self.verdict and self.verdict.kind == "keep":
            return True
        return self.pair.flagged and self.is_found and self.state != "dismissed"

    @property
    def version(self) -> str:
        """So that nobody decides on work, or over a verdict, that they have not seen."""
        return f"{self.pair.work} {len(self.history)}"


def file_verdict(database: Database, pair: Pair, kind: Kind, note: str, who: str) -> None:
    told = {"kind": kind, "note": note.strip(), "who": who, "at": now()}
    database.insert("verdicts", subject=pair.key, pair=as_json(pair), **told)


def cases(database: Database, found: Comparison) -> dict[str, Case]:
    """By key: the pairs that were found, and then the others that somebody has decided on."""
    listed = {pair.key: Case(pair, []) for pair in found.pairs}
    query = "SELECT students.id, digest FROM students JOIN submissions s ON s.id = counted"
    counting = {str(student): digest for student, digest in database.run(query)}
    for key, history in _histories(database).items():
        seen = history[-1].pair
        own = (side for side in (seen.first, seen.second) if side.attempt and not side.folder)
        is_changed = any(counting.get(side.key) != side.digest for side in own)
        pair = listed[key].pair if key in listed else seen
        is_changed |= not {*pair.remarks} <= {*seen.remarks}
        listed[key] = Case(pair, history, key in listed, is_changed)
    return listed


def dismissed_with_the_solution(database: Database) -> set[tuple[str, str, str]]:
    """Whose key, which work's digest, and the reason for listing it that the person saw."""
    last = (history[-1] for history in _histories(database, f"%-{SOLUTION}").values())
    pairs = (verdict.pair for verdict in last if verdict.kind == "dismiss")
    return {(pair.first.key, pair.first.digest, why) for pair in pairs for why in pair.remarks}


def _histories(database: Database, keys: str = "%") -> dict[str, list[Verdict]]:
    found = defaultdict(list)
    query = "SELECT subject, id, pair, kind, note, who, at FROM verdicts WHERE subject LIKE ?"
    for subject, key, text, *told in database.run(f"{query} ORDER BY id", keys):
        found[subject].append(Verdict(key, msgspec.json.decode(text, type=Pair), *told))
    return found
