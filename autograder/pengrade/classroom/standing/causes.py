"""Held work grouped by its cause, since one remedy or one decision often serves them all."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pengrade.classroom.standing.holds import HoldStanding
from pengrade.classroom.standing.totals import Standing, one_for_each_attempt
from pengrade.system.terminal import counted, listing

_FILES_NAMED = 3
_IRREGULAR = {"has": "have", "is": "are", "was": "were"}


def by_cause(rows: Iterable[Standing]) -> dict[str, list[tuple[Standing, HoldStanding]]]:
    """Every hold, settled or not, by its reason. The commonest comes first."""
    causes = defaultdict(list)
    for _, row in one_for_each_attempt(rows):
        for each in row.holds:
            causes[each.hold.reason].append((row, each))
    return dict(sorted(causes.items(), key=lambda cause: -len(cause[1])))


def counted_reason(count: int, reason: str) -> str:
    """A reason starts with a verb: "1 needs tqdm", but "12 need tqdm"."""
    verb, space, rest = reason.partition(" ")
    if count != 1:
        verb = _IRREGULAR.get(verb) or re.sub(r"(?<=ss|ch|sh|do)es$|(?<!s)s$", "", verb)
    return f"{count} {verb}{space}{rest}"


def held_listing(rows: Sequence[Standing], outcome: str) -> str:
    """A line for each cause that still waits, with its remedy. Empty when none does."""
    lines = []
    for reason, holds in by_cause(rows).items():
        waiting = {row.label: each.hold for row, each in holds if not each.settled_by}
        if waiting:
            remedy = next(iter(waiting.values())).remedy.rstrip(".")
            files = [*waiting][:_FILES_NAMED] + ["..."] * (len(waiting) > _FILES_NAMED)
            cause = counted_reason(len(waiting), reason)
            lines.append(f"{cause}: {remedy[:1].lower()}{remedy[1:]} ({', '.join(files)})")
    held = counted(len({row.label for row in rows if row.held}), "submission")
    return listing(f"Held: {held}, {outcome}. Causes", lines)
