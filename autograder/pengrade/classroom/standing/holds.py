"""Where held work stands: each hold, and what settled it."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from typing import Literal

import msgspec

from pengrade.classroom.gradebook.decisions import HOLD, SCORE, TOTAL, Decision
from pengrade.classroom.gradebook.entries import Entry
from pengrade.records import Hold, Record


class HoldStanding(Record, frozen=True, gc=False):
    hold: Hold
    # Of the decision on this very hold and work.
    subject: str
    # Empty while it waits for a person.
    settled_by: Literal["accept", "award", "override", "marks", ""]


def hold_subject(entry: Entry, hold: Hold) -> str:
    """A decision is filed under this, so it lapses when the work or the hold changes."""
    # Not the detail, which may quote an address or a scratch folder that differs on each run.
    parts = entry.digest, hold.kind, hold.reason, sorted(hold.questions)
    return HOLD + hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:24]


def hold_standings(
    entry: Entry, decided: dict[str, Decision], marked: Collection[str]
) -> Iterator[HoldStanding]:
    def is_fresh(subject: str) -> bool:
        return subject in decided and not decided[subject].stale

    for subject, hold in {hold_subject(entry, hold): hold for hold in entry.summary.holds}.items():
        if hold.is_prose:
            covered = all(name in marked for name in hold.questions)
        else:
            covered = all(is_fresh(SCORE + name) for name in hold.questions)
        if subject in decided:
            yield HoldStanding(
                hold, subject, "award" if decided[subject].kind == "award" else "accept"
            )
        elif is_fresh(TOTAL):
            yield HoldStanding(hold, subject, "override")
        elif covered and hold.questions:
            yield HoldStanding(hold, subject, "marks" if hold.is_prose else "override")
        else:
            yield HoldStanding(hold, subject, "")


def awarded(holds: Iterable[HoldStanding]) -> set[str]:
    """The autograded questions that a person gave full points in settling a hold."""
    awards = (each.hold for each in holds if each.settled_by == "award")
    return {name for hold in awards if not hold.is_prose for name in hold.questions}
