"""An audit as text: a row for each question, then each problem with its diff."""

from collections.abc import Iterator, Sequence
from textwrap import indent

from pengrade.release.audit.audit import Audit, Verdict
from pengrade.release.audit.probes import ProbeKind
from pengrade.release.audit.survivor_report import survivor_sections
from pengrade.system.terminal import counted

_COLUMNS: dict[ProbeKind, str] = {
    "blank": "blank fair",
    "wrong": "wrong caught",
    "right": "right accepted",
    "mutant": "mutants caught",
}
_TITLES: dict[ProbeKind, str] = {
    "wrong": "wrong answer: ",
    "right": "right answer: ",
    "mutant": "mutant: ",
}


def report_text(audit: Audit) -> str:
    sections = [_table(audit), *_problems(audit), *survivor_sections(audit)]
    return "\n\n".join(filter(None, [*sections, _unmutated(audit), _conclusion(audit)]))


def _table(audit: Audit) -> str:
    rows = [[audit.release.name, *_COLUMNS.values(), "left out", "set aside", "wrong in public"]]
    for question in audit.questions:
        own = [verdict for verdict in audit.verdicts if verdict.probe.question == question.name]
        rows.append([f"  {question.name}", *_tallies(own)])
    rows.append(["  all", *_tallies([v for v in audit.verdicts if v.probe.question])])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([label.ljust(widths[0]), *map(str.rjust, tallies, widths[1:])])
        for label, *tallies in rows
    )


def _tallies(verdicts: Sequence[Verdict]) -> Iterator[str]:
    for kind in _COLUMNS:
        tried = [v for v in verdicts if v.probe.kind == kind and not v.set_aside | v.is_left_out]
        yield f"{sum(not v.complaint for v in tried)}/{len(tried)}" if tried else "-"
    yield str(sum(verdict.is_left_out for verdict in verdicts) or "-")
    yield str(sum(verdict.set_aside for verdict in verdicts) or "-")
    wrong = [verdict for verdict in verdicts if verdict.probe.kind == "wrong"]
    yield f"{sum(v.caught_in_public for v in wrong)}/{len(wrong)}" if wrong else "-"


def _problems(audit: Audit) -> Iterator[str]:
    for name in ["", *(question.name for question in audit.questions)]:
        prefix = f"{name}, " if name else ""
        yield from (
            f"{name}: {remark}" if name else remark
            for question, remark in audit.remarks
            if question == name
        )
        for verdict in audit.verdicts:
            probe = verdict.probe
            if probe.question == name and verdict.complaint and not verdict.survivor:
                details = indent(f"{verdict.complaint}\n{indent(probe.diff, '  ')}".rstrip(), "  ")
                yield f"{prefix}{_TITLES.get(probe.kind, '')}{probe.name}\n{details}"


def _unmutated(audit: Audit) -> str:
    if not audit.unmutated:
        return ""
    return (
        f"No mutant could be made within the answer to: {', '.join(audit.unmutated)}.\n"
        "So the tests there may have holes that were not looked for. Try [[wrong]] answers on them."
    )


def _conclusion(audit: Audit) -> str:
    name, problems = audit.release.name, audit.problem_count
    if problems:
        text = f"{name} fails the audit, with {counted(problems, 'problem')}."
    else:
        text = f"{name} passes: the solution earns every point, and the blank handout none."
    if wrong := [verdict for verdict in audit.verdicts if verdict.probe.kind == "wrong"]:
        counts = {
            "that public checks catch": sum(verdict.caught_in_public for verdict in wrong),
            "with a specific hint": sum(v.probe.hinted and not v.complaint for v in wrong),
        }
        for what, count in counts.items():
            text += (
                f"\nWrong answers {what}: {count} of {len(wrong)} ({100 * count // len(wrong)}%)."
            )
    return text
