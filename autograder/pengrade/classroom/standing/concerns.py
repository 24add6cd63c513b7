"""What needs a person: each kind of concern, and the decisions that take a student off its list."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pengrade.classroom.gradebook.decisions import CONCERN, OWNER
from pengrade.classroom.standing.totals import Standing
from pengrade.system.advice import GRADE_AGAIN

DOUBTS = {
    "": "",
    "tie": "Nothing says which of their files is the latest. Until one is picked, none counts.",
    "order": "Nothing says which of their attempts is the later. The last new one counts.",
    "team": "A newer roster has them in another team. Their work with the old one counts.",
    "alone": "It replaces their team's work for them alone. If it is the team's, match it to them.",
    "astray": "Their latest file is another homework, so the one before it counts.",
    "newer": "A newer attempt has come in since this one was picked.",
}


class Concern(NamedTuple):
    title: str
    # Why a student is on this list, or "" if they are not.
    reason: Callable[[Standing], str]
    # The kinds of decision on the total that settle it too.
    settled_by: tuple[str, ...] = ("override", "zero", "excuse")


def _cause(status: str) -> Callable[[Standing], str]:
    def reason(row: Standing) -> str:
        return row.entry.cause or status if row.entry and row.entry.summary.status == status else ""

    return reason


def _listed(opening: str, names: Sequence[str]) -> str:
    return f"{opening} {', '.join(names)}" if names else ""


def _unmatched(row: Standing) -> str:
    is_somebody_new = OWNER in row.decisions and not row.decisions[OWNER].value
    return "" if row.member.listed or is_somebody_new else "It matches nobody on the roster."


def _unlocated(row: Standing) -> str:
    lost = [each for each in row.written if each.state == "unlocated" and each.points is None]
    return _listed("Look for", [each.question for each in lost])


def _blank(row: Standing) -> str:
    blank = row.entry and row.entry.summary.blank and not _looked_at(row)
    return "This may be the wrong copy." if blank else ""


def _suspicious(row: Standing) -> str:
    found = row.entry and row.entry.summary.suspicions
    return " ".join(found) if found and not _looked_at(row) else ""


def _repaired(row: Standing) -> str:
    found = row.entry and row.entry.summary.repairs
    return " ".join(found) if found and not _looked_at(row) else ""


def _looked_at(row: Standing) -> bool:
    return any(not each.stale for each in row.overrides.values())


_NO_POINTS = ("zero", "excuse")

# In the order in which to work through them: whose work it is, which work, and then its score.
CONCERNS = {
    "unmatched": Concern("Not on the roster", _unmatched, _NO_POINTS),
    "missing": Concern(
        "Nothing handed in", lambda row: "" if row.entry else "Nothing was handed in."
    ),
    "attempts": Concern("Which attempt counts?", lambda row: DOUBTS[row.member.doubt]),
    "fault": Concern("The grader failed", _cause("fault")),
    "ungradable": Concern("Could not be graded", _cause("ungradable")),
    "outdated": Concern(
        "Graded with an earlier release or pengrade",
        lambda row: f"{GRADE_AGAIN}." if row.outdated else "",
    ),
    "held": Concern("Held", lambda row: "; ".join(hold.reason for hold in row.held)),
    "changed": Concern("Changed since marked", lambda row: _listed("Check", row.stale)),
    "unlocated": Concern("Written answer not found", _unlocated),
    "late": Concern("Time of hand-in unknown", lambda row: row.late.unknown, _NO_POINTS),
    "blank": Concern("Nothing answered", _blank),
    "suspicious": Concern("Suspicious", _suspicious),
    "solution": Concern("May come from the solution", lambda row: row.from_master),
    "repaired": Concern("Repaired", _repaired),
}


def open_reason(row: Standing, key: str) -> str:
    """Why this student still needs a person under this heading, or ""."""
    concern = CONCERNS[key]
    reason = concern.reason(row)
    if reason and row.decisions:
        total, accepted = row.override, row.decisions.get(CONCERN + key)
        since = row.member.doubted_after if key == "attempts" else 0
        if total and not total.stale and total.kind in concern.settled_by and total.id > since:
            return ""
        if accepted and not accepted.stale and accepted.value == reason:
            return ""
    return reason


def to_do(rows: Iterable[Standing], *, has_roster: bool) -> dict[str, list[tuple[Standing, str]]]:
    """By concern, the students who wait for a person, each with the reason."""
    rows = list(rows)
    keys = (key for key in CONCERNS if has_roster or key != "unmatched")
    found = {key: [(row, why) for row in rows if (why := open_reason(row, key))] for key in keys}
    return {key: waiting for key, waiting in found.items() if waiting}
