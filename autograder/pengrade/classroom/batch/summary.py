"""The closing words of `pengrade grade`: what happened, what needs a person, and where to look."""

import shlex
from collections.abc import Sequence
from statistics import mean, median

from pengrade.classroom.batch import moves, pages
from pengrade.classroom.batch.run import BatchReport
from pengrade.classroom.standing import final_grades
from pengrade.classroom.standing.causes import held_listing
from pengrade.classroom.standing.totals import Standing, stale_lines
from pengrade.points import autograded_possible, points_text
from pengrade.system.terminal import counted, listing


def summary_text(outcome: BatchReport) -> str:
    sections = [
        _headline(outcome),
        *_needs_a_person(outcome.standings),
        _moves(outcome),
        listing("No longer among the submissions, so left out (marks are kept)", outcome.withdrawn),
        *_roster_gaps(outcome),
        _where_to_look(outcome),
    ]
    return "\n\n".join(filter(None, sections))


def _headline(outcome: BatchReport) -> str:
    rows = outcome.standings
    scores = [row.autograded for row in rows if row.autograded is not None]
    earlier = len(rows) - outcome.stored - outcome.unchanged - outcome.retried
    parts = {"new or changed": outcome.stored, "unchanged": outcome.unchanged}
    parts["tried again"] = outcome.retried
    parts["kept from other downloads"] = earlier
    detail = ", ".join(f"{count} {what}" for what, count in parts.items() if count)
    lines = [
        f"{outcome.release.name}: graded {len(scores)} of {counted(len(rows), 'submission')} "
        f"({detail}) in {outcome.seconds:.1f} s."
    ]
    if scores:
        figures = {
            "mean": mean(scores),
            "median": median(scores),
            "lowest": min(scores),
            "highest": max(scores),
        }
        told = ", ".join(f"{name} {points_text(value)}" for name, value in figures.items())
        possible = points_text(autograded_possible(outcome.release))
        lines.append(f"Autograded points, out of {possible}: {told}.")
    return "\n".join(lines)


def _needs_a_person(rows: Sequence[Standing]) -> list[str]:
    ungradable: list[str] = []
    faults: list[str] = []
    blank = [row.entry.handin.file for row in rows if row.entry.summary.blank]
    suspicious, outdated = [], []
    for row in rows:
        file, summary = row.entry.handin.file, row.entry.summary
        if summary.status != "graded":
            listed = faults if summary.status == "fault" else ungradable
            listed.append(f"{file}: {row.entry.cause}")
        if summary.suspicions:
            suspicious.append(f"{file}: {summary.suspicions[0]}")
        if row.entry.outdated:
            outdated.append(file)
    return [
        listing("Could not be graded, so no score", ungradable),
        listing("pengrade itself failed, so no score; the next run tries again", faults),
        held_listing(rows, "whose lost points may be our doing"),
        listing("Nothing answered; perhaps the wrong copy", blank),
        listing("Signs of tampering", suspicious),
        listing("Changed since it was marked", stale_lines(rows)),
        listing(
            "Graded with an earlier release or pengrade, from another download; grade that again",
            outdated,
        ),
    ]


def _moves(outcome: BatchReport) -> str:
    lines = []
    for move in outcome.moves:
        before, after = (
            "no score" if scores is None else points_text(sum(scores.values()))
            for scores in (move.before, move.after)
        )
        changes = [f"{name} {(new or 0) - (old or 0):+g}" for name, old, new in move.questions]
        scored_twice = move.before is not None and move.after is not None
        detail = f" ({', '.join(changes)})" if scored_twice else ""
        lines.append(f"{move.file}: {before} -> {after}{detail}")
    return listing("Scores that moved", lines)


def _roster_gaps(outcome: BatchReport) -> list[str]:
    gaps = outcome.roster_gaps
    if gaps is None:
        return []
    if not gaps.missing and not gaps.unmatched:
        return ["Everyone on the roster handed in, and every file matches someone."]
    return [
        listing(
            "On the roster, with nothing handed in",
            list(map(str, gaps.missing)),
            in_full=True,
        ),
        listing("Match nobody on the roster", gaps.unmatched, in_full=True),
    ]


def _where_to_look(outcome: BatchReport) -> str:
    grades = outcome.grades
    unmarked = sum(len(row.unmarked) for row in outcome.standings)
    held = sum(bool(row.held) for row in outcome.standings)
    tasks = {
        f"to settle {counted(held, 'held submission')}": held,
        f"to mark {counted(unmarked, 'written answer')}": unmarked,
    }
    purpose = " and ".join(task for task, count in tasks.items() if count) or "to see the class"
    places = {
        "Scores": grades / final_grades.FILE_NAME,
        "Changes": grades / moves.FILE_NAME if outcome.moves else None,
        "Feedback": f"{grades / pages.FOLDER_NAME}  (a page each, without hidden tests)",
        "Next": f"pengrade review {shlex.quote(grades.as_posix())}  ({purpose})",
    }
    return "\n".join(f"{label:<10}{place}" for label, place in places.items() if place)
