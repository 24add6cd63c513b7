"""The survivors as text: grouped by the test that would catch them, the surest first."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from textwrap import indent

from pengrade.records import Question
from pengrade.release.audit.audit import Audit
from pengrade.release.audit.study.findings import Difference
from pengrade.release.audit.survivors import Survivor
from pengrade.system.terminal import counted

_MOST_GROUPS, _MOST_IN_GROUP, _MOST_STANZAS = 15, 4, 2


class Rank(IntEnum):
    DIFFERS = 0
    UNREACHED = 1
    UNKNOWN = 2
    FIXED_DATA = 3


@dataclass(frozen=True)
class Group:
    rank: Rank
    question: Question
    # The input that tells them all from the solution, or the code that never ran.
    code: str
    survivors: Sequence[Survivor]


def groups_of(audit: Audit) -> list[Group]:
    groups = [group for question in audit.questions for group in _groups(audit, question)]
    return sorted(groups, key=lambda g: (g.rank, -g.question.points, -len(g.survivors)))


def _groups(audit: Audit, question: Question) -> Iterator[Group]:
    own = [v for v in audit.verdicts if v.probe.question == question.name and v.complaint]
    left = [verdict.survivor for verdict in own if verdict.survivor]
    while kills := Counter(d.code for survivor in left for d in survivor.differences):
        # Of the inputs that catch the most, the nearest to the tests' own.
        ((code, _),) = kills.most_common(1)
        yield Group(Rank.DIFFERS, question, code, [s for s in left if _difference(s, code)])
        left = [survivor for survivor in left if not _difference(survivor, code)]
    for rank, code in dict.fromkeys(map(_kind, left)):
        yield Group(rank, question, code, [s for s in left if _kind(s) == (rank, code)])


def _kind(survivor: Survivor) -> tuple[Rank, str]:
    if survivor.unreached:
        return Rank.UNREACHED, survivor.unreached
    return Rank.UNKNOWN if survivor.takes_inputs or survivor.failure else Rank.FIXED_DATA, ""


def _difference(survivor: Survivor, code: str) -> Difference | None:
    return next((found for found in survivor.differences if found.code == code), None)


def survivor_sections(audit: Audit) -> Iterator[str]:
    groups = groups_of(audit)
    # One question alone is shown in full, so that there is a way to see everything.
    is_short = len(audit.questions) > 1
    shown = groups[:_MOST_GROUPS] if is_short else groups
    if groups:
        count = sum(len(group.survivors) for group in groups)
        yield f"{counted(count, 'mutant')} kept full marks. The surest holes come first."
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
        last = groups[-1]
        stanzas = [stanza(last.question, s) for s in last.survivors[:_MOST_STANZAS]]
        yield (
            "Add tests that catch them. If a mutant is a right answer too, set it aside in the "
            "answers.toml\nbeside the master, like this. --stanzas prints one for every survivor."
        )
        yield from stanzas
    left_out = [v.survivor for v in audit.verdicts if v.survivor and v.is_left_out]
    if left_out:
        lines = [f"Left out: {counted(len(left_out), 'mutant')} that no test should catch."]
        for reason, count in Counter(survivor.harmless for survivor in left_out).most_common():
            lines.append(f"{count:5}  {reason}")
            if not is_short:
                lines += [f"         {s.mutant.name}" for s in left_out if s.harmless == reason]
        yield "\n".join(lines)


def _heading(group: Group) -> str:
    if group.rank is Rank.UNREACHED:
        return f"no test runs `{group.code}`."
    if group.rank is Rank.FIXED_DATA:
        return "the notebook's own data give the same values, so a test would need other data."
    if group.rank is Rank.UNKNOWN:
        if failure := group.survivors[0].failure:
            return f"no inputs were tried, since the search failed ({failure})."
        return "no input was found that gives another result, though there may be one."
    difference = _difference(group.survivors[0], group.code)
    assert difference
    gives = f"\n     # The solution {difference.solution}" if difference.solution else ""
    return f"a test of this would catch {len(group.survivors)}.\n     {group.code}{gives}"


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
    groups = groups_of(audit)
    return "".join(f"\n\n{stanza(g.question, s)}" for g in groups for s in g.survivors)


def stanza(question: Question, survivor: Survivor) -> str:
    if survivor.differences:
        reason = f"Accepted, although it differs on {survivor.differences[0].code}."
    elif survivor.unreached:
        reason = "Accepted, although no test runs this code."
    else:
        reason = "Accepted. The audit found no input on which it differs."
    fields = {
        "question": question.name,
        "mutant": survivor.mutant.name_in_line,
        "line": survivor.mutant.change.line,
        "reason": reason,
    }
    return "\n".join(["[[equivalent]]", *(f"{k} = {_toml(v)}" for k, v in fields.items())])


def _toml(text: str) -> str:
    """JSON's escapes are TOML's too, but JSON leaves DEL as it is."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
