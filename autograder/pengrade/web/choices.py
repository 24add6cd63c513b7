"""The decisions that one key takes on an item of the queue, or on its whole group."""

from collections.abc import Sequence
from typing import NamedTuple

from pengrade.classroom.standing.deciding import Ruling
from pengrade.classroom.standing.totals import Standing
from pengrade.web.todo import Group, Item

# By concern: what accepting it means, and the reason that is filed unless the TA types another.
_ACCEPTING = {
    "unmatched": ("Leave it off the roster", "Not a student of this class"),
    "missing": ("Leave them with no score", "Left with no score"),
    "attempts": ("Keep the attempt that is shown", "Compared the attempts"),
    "fault": ("Leave it with no score", "Left with no score"),
    "ungradable": ("Leave it with no score", "Left with no score"),
    "outdated": ("Keep the earlier score", "The earlier score stands"),
    "held": ("Accept the provisional score", "The provisional score stands"),
    "changed": ("Keep the earlier marks and decisions", "They still apply"),
    "unlocated": ("Give 0 for what was not found", "Looked, and found no answer"),
    "late": ("Count it as on time", "Nothing shows that it was late"),
    "blank": ("Accept the score", "Looked, and nothing is answered"),
    "suspicious": ("Accept the score", "Looked, and it is fine"),
    "solution": ("Accept the score", "Looked, and it is their own work"),
    "repaired": ("Accept the score", "The repair is fair"),
}
# Students read these, so none tells of a suspicion, and each stays true if other work comes later.
# A whole group can get a zero only for these.
_ZERO_REASONS = {
    "missing": "No work had come in when this zero was given.",
    "ungradable": "No file could be graded when this zero was given.",
    "blank": "Nothing had been answered when this zero was given.",
}
ZERO_REASON = "Please ask the course staff about this score."
EXCUSE_REASON = "Agreed with the course staff."


class Choice(NamedTuple):
    key: str
    label: str
    ruling: Ruling
    # The students whom it is filed for. A decision on an attempt reaches teammates by itself.
    rows: Sequence[Standing]
    # It is what is in force.
    taken: bool
    # Why it cannot be taken now.
    refusal: str = ""


def choices(item: Item, team: Sequence[Standing]) -> list[Choice]:
    decision, everyone = item.decision, f" all {len(team)}" if team[1:] else ""
    # A zero would go on counting beneath an acceptance, and may have been given for another cause.
    covered = decision and decision is item.row.override
    refusal = "Take back the decision on the total first." if covered else ""
    taken = "accept" if is_acceptance(item) else decision.kind if decision else ""
    offers = [("a", _ACCEPTING[item.concern][0], "accept", [item.row], refusal)]
    if item.concern == "unmatched" and item.row.member.listed:
        offers.clear()
    if item.hold:
        offers.append(("f", "Award these questions' full points", "award", [item.row], refusal))
    offers.append(("z", f"Give{everyone} a zero", "zero", [item.row], ""))
    offers.append(("x", f"Excuse{everyone}", "excuse", list(team), ""))
    gone = "This no longer needs a person. Decide on the student's page." * item.is_gone
    return [
        Choice(key, label, ruling_for(item, kind), rows, kind == taken, gone or why_not)
        for key, label, kind, rows, why_not in offers
    ]


def ruling_for(item: Item, kind: str) -> Ruling:
    match kind:
        case "accept":
            reason = _ACCEPTING[item.concern][1]
            return Ruling("accept", reason, item.concern, subject=item.subject)
        case "award":
            return Ruling("award", "Not the student's doing", item.concern, subject=item.subject)
        case "zero":
            return Ruling("zero", _ZERO_REASONS.get(item.concern, ZERO_REASON))
        case "excuse":
            return Ruling("excuse", EXCUSE_REASON)
    return Ruling("undo", subject=item.decision.subject if item.decision else "")


def is_acceptance(item: Item) -> bool:
    """It was settled as `A` would settle it."""
    if not (decision := item.decision):
        return False
    return decision.kind in ("accept", "pick") or (decision.kind == "late" and not decision.value)


def whole_group(group: Group) -> dict[str, list[Item]]:
    """By each kind of decision that suits a whole group, the items that it would reach."""
    waiting = group.waiting
    # Nothing makes either of two tied files the one to keep.
    untied = [i for i in waiting if i.concern != "attempts" or i.row.member.doubt != "tie"]
    reach = {"accept": untied}
    if group.concern == "held":
        reach["award"] = waiting
    if group.concern in _ZERO_REASONS:
        reach["zero"] = waiting
    given = [
        i for i in group.items if is_acceptance(i) or (i.decision and i.decision.kind in reach)
    ]
    return reach | {"undo": given}


def sharing(item: Item, team: Sequence[Standing]) -> list[Standing]:
    """Those of a team on whom the decision that `U` takes back is in force."""
    if not (decision := item.undoable):
        return []
    if item.is_personal:
        return [item.row]
    theirs = ((row, row.decisions.get(decision.subject)) for row in team)
    alike = decision.kind, decision.value, decision.reason
    return [row for row, each in theirs if each and (each.kind, each.value, each.reason) == alike]
