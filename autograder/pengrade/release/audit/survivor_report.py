"""The survivors as text: grouped by the test that would catch them, the surest first."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from textwrap import indent

from pengrade.records import Question
from pengrade.release.audit.audit import Audit
from pengrade.release.audit.study.findings import Difference, Reach
from pengrade.release.audit.survivors import Survivor
from pengrade.system.terminal import counted

_MOST_GROUPS, _MOST_IN_GROUP, _MOST_STANZAS = 15, 4, 2


class Rank(IntEnum):
    DIFFERS = 0
    UNREACHED = 1
    IN_STRING = 2
    UNKNOWN = 3
    FIXED_DATA = 4
    UNTESTED = 5


@dataclass(frozen=True)
class Group:
    rank: Rank
    question: Question
    # The input that tells them all from the solution, the code that never ran,
    # why the search failed, or the thing that no test reads.
    code: str
    survivors: Sequence[Survivor]

    @property
    def is_far(self) -> bool:
        difference = _difference(self.survivors[0], self.code)
        return bool(difference and difference.reach >= Reach.BEYOND)


def groups_of(audit: Audit) -> list[Group]:
    groups = [group for question in audit.questions for group in _groups(audit, question)]
    return sorted(groups, key=lambda g: (g.rank, g.is_far, -g.question.points, -len(g.survivors)))


def _groups(audit: Audit, question: Question) -> Iterator[Group]:
    own = [v for v in audit.verdicts if v.probe.question == question.name and v.complaint]
    left = [verdict.survivor for verdict in own if verdict.survivor]
    while kills := Counter(d.code for s in left if not s.untested for d in s.differences):
        # Of the inputs that catch the most, the nearest to the tests' own.
        ((code, _),) = kills.most_common(1)
        yield Group(Rank.DIFFERS, question, code, [s for s in left if _difference(s, code)])
        left = [survivor for survivor in left if not _difference(survivor, code)]
    for rank, code in dict.fromkeys(map(_kind, left)):
        yield Group(rank, question, code, [s for s in left if _kind(s) == (rank, code)])


def _kind(survivor: Survivor) -> tuple[Rank, str]:
    if survivor.untested:
        return Rank.UNTESTED, survivor.untested
    if survivor.unreached:
        return Rank.UNREACHED, survivor.unreached
    if survivor.is_in_string:
        return Rank.IN_STRING, ""
    if survivor.takes_inputs or survivor.failure:
        return Rank.UNKNOWN, survivor.failure
    return Rank.FIXED_DATA, ""


def _difference(survivor: Survivor, code: str) -> Difference | None:
    differences = () if survivor.untested else survivor.differences
    return next((found for found in differences if found.code == code), None)


def survivor_sections(audit: Audit) -> Iterator[str]:
    everything = groups_of(audit)
    groups = [group for group in everything if group.rank is not Rank.UNTESTED]
    # One question alone is shown in full, so that there is a way to see everything.
    is_short = len(audit.questions) > 1
    shown = groups[:_MOST_GROUPS] if is_short else groups
    if groups:
        count = sum(len(group.survivors) for group in groups)
        yield f"{counted(count, 'mutant')} kept full marks. The surest holes come first."
    if any(group.rank is Rank.DIFFERS for group in groups):
        yield "The audit does not read your prompts, so an input below may be outside its question."
    for number, group in enumerate(shown, start=1):
        lines = [_described(survivor, group) for survivor in group.survivors]
        if is_short and len(lines) > _MOST_IN_GROUP + 1:
            more = f"and {len(lines) - _MOST_IN_GROUP} more: see --question {group.question.name}"
            lines = [*lines[:_MOST_IN_GROUP], more]
        name, points = group.question.name, group.question.points
        title = f"{number}. {name} ({points:g} point{'' if points == 1 else 's'})"
        yield f"{title}: {_heading(group)}\n" + indent("\n".join(lines), "   ")
    if rest := Counter(g.question.name for g in groups[len(shown) :] for _ in g.survivors):
        counts = ", ".join(f"{name} ({count})" for name, count in rest.items())
        yield f"For {rest.total()} more, run again with --question: {counts}."
    if groups:
        yield "Add tests that catch them. --stanzas prints the TOML that sets every survivor aside."
    # One that is known to differ is a wrong answer, and no example of a right one.
    doubtful = [
        stanza(group.question, survivor)
        for group in groups
        for survivor in group.survivors
        if group.rank in (Rank.UNKNOWN, Rank.FIXED_DATA) and not survivor.failure
    ]
    if doubtful:
        yield "If a mutant is a right answer too, put this in the answers.toml beside the master:"
        yield from doubtful[-_MOST_STANZAS:]
    yield from _untested_sections(everything[len(groups) :], is_short)
    left_out = [v.survivor for v in audit.verdicts if v.survivor and v.is_left_out]
    if left_out:
        lines = [f"Left out: {counted(len(left_out), 'mutant')} that no test should catch."]
        for reason, count in Counter(survivor.harmless for survivor in left_out).most_common():
            lines.append(f"{count:5}  {reason}")
            if not is_short:
                lines += [f"         {s.mutant.name}" for s in left_out if s.harmless == reason]
        yield "\n".join(lines)


def _untested_sections(groups: Sequence[Group], is_short: bool) -> Iterator[str]:
    if not groups:
        return
    lines = [f"No test reads {counted(len(groups), 'thing')} that a student could get wrong:"]
    for group in groups:
        count = counted(len(group.survivors), "mutant")
        lines.append(f"   {group.question.name}: {group.code} ({count})")
        if not is_short:
            lines += [f"     {_described(survivor, group)}" for survivor in group.survivors]
    yield "\n".join(lines)
    yield "Test each that the question asks for. An entry like this in answers.toml sets one aside:"
    yield from _stanzas(groups[-1])


def _heading(group: Group) -> str:
    if group.rank is Rank.UNREACHED:
        return f"no test runs `{group.code}`."
    if group.rank is Rank.IN_STRING:
        return "the tests accept these changes to a string of code. They may need other data."
    if group.rank is Rank.FIXED_DATA:
        return "no difference was found on the notebook's own data, so a test may need other data."
    if group.rank is Rank.UNKNOWN:
        if group.code:
            return f"no inputs were tried, since the search failed ({group.code})."
        return "no input was found that gives another result, though there may be one."
    difference = _difference(group.survivors[0], group.code)
    assert difference
    lines = [f"a test of this would catch {len(group.survivors)}.", group.code]
    lines.append(f"# The solution {difference.solution}")
    if difference.suits_blank:
        lines.append("# So does a blank answer, so the same test must check something more.")
    if group.is_far:
        lines.append("# This input is unlike the tests' own. Does the question allow it?")
    return "\n     ".join(lines)


def _described(survivor: Survivor, group: Group) -> str:
    mutant = survivor.mutant
    name = f"- {mutant.name_in_line}"
    if mutant.name != mutant.name_in_line:
        name += f", in `{mutant.change.line}`"
    if mutant.file:
        name += f" ({mutant.file}, line {getattr(mutant.change.node, 'lineno', 1)})"
    difference = _difference(survivor, group.code)
    return f"{name}\n    {difference.mutant}" if difference else name


def all_stanzas(audit: Audit) -> str:
    """It starts with a new line, so it can be appended to a file that does not end in one."""
    return "".join(f"\n\n{each}" for group in groups_of(audit) for each in _stanzas(group))


def _stanzas(group: Group) -> list[str]:
    if group.rank is not Rank.UNTESTED:
        return [stanza(group.question, survivor) for survivor in group.survivors]
    reason = "Accepted, although no test reads it."
    return [_entry("untested", question=group.question.name, thing=group.code, reason=reason)]


def stanza(question: Question, survivor: Survivor) -> str:
    if survivor.differences:
        reason = f"Accepted, although it differs on {survivor.differences[0].code}."
    elif survivor.unreached:
        reason = "Accepted, although no test runs this code."
    elif survivor.failure:
        reason = "Accepted, although the search for an input on which it differs failed."
    else:
        reason = "Accepted. The audit found no input on which it differs."
    name, line = survivor.mutant.name_in_line, survivor.mutant.change.line
    return _entry("equivalent", question=question.name, mutant=name, line=line, reason=reason)


def _entry(table: str, **fields: str) -> str:
    return "\n".join([f"[[{table}]]", *(f"{k} = {_toml(v)}" for k, v in fields.items())])


def _toml(text: str) -> str:
    """JSON's escapes are TOML's too, but JSON leaves DEL as it is."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
