"""The closing words of `pengrade grade`: what happened, what needs a person, and where to look."""

import shlex
from statistics import mean, median

from pengrade.classroom.batch import moves, pages
from pengrade.classroom.batch.run import BatchReport
from pengrade.classroom.standing import final_grades
from pengrade.classroom.standing.causes import held_listing
from pengrade.classroom.standing.concerns import to_do
from pengrade.classroom.standing.sentences import NEWER_WORK, stale_lines
from pengrade.classroom.standing.totals import one_for_each_attempt
from pengrade.points import autograded_possible, points_text
from pengrade.system.advice import Advice
from pengrade.system.terminal import counted, listing


def summary_text(outcome: BatchReport) -> str:
    sections = [
        _headline(outcome),
        *_needs_a_person(outcome),
        _moves(outcome),
        listing("No longer among the submissions, so left out (marks are kept)", outcome.withdrawn),
        listing("Kept, but another attempt of the same student counts", outcome.superseded),
        listing("No longer on the roster", outcome.dropped),
        listing(NEWER_WORK, outcome.not_downloaded),
        str(Advice(_where_to_look(outcome), site="")),
    ]
    return "\n\n".join(filter(None, sections))


def _headline(outcome: BatchReport) -> str:
    rows = [row for _, row in one_for_each_attempt(outcome.standings)]
    scores = [row.autograded for row in rows if row.autograded is not None]
    parts = {"new or changed": outcome.stored, "unchanged": outcome.unchanged}
    parts["tried again"] = outcome.retried
    parts["kept from other downloads"] = outcome.elsewhere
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


def _needs_a_person(outcome: BatchReport) -> list[str]:
    waiting = to_do(outcome.standings, has_roster=outcome.has_roster)

    def listed(key: str, heading: str, *, why: bool = True, in_full: bool = False) -> str:
        lines = (f"{row.label}: {text}" if why else row.label for row, text in waiting.get(key, ()))
        return listing(heading, list(dict.fromkeys(lines)), in_full=in_full)

    complete = outcome.has_roster and all(
        row.entry and row.member.listed for row in outcome.standings
    )
    return [
        listed("ungradable", "Could not be graded, so no score"),
        listed("fault", "pengrade itself failed, so no score; the next run tries again"),
        held_listing(outcome.standings, "whose lost points may be our doing"),
        listed("attempts", "Which attempt counts is for a person to say"),
        listed("blank", "Nothing answered; perhaps the wrong copy", why=False),
        listed("suspicious", "Signs of tampering"),
        listed("solution", "May come from the solution; `pengrade similar` has the evidence"),
        listing("Changed since it was marked", stale_lines(outcome.standings)),
        listed(
            "outdated",
            "Graded with an earlier release or pengrade, from another download; grade that again",
            why=False,
        ),
        listed("missing", "On the roster, with nothing handed in", why=False, in_full=True),
        listed("unmatched", "Match nobody on the roster", why=False, in_full=True),
        "Everyone on the roster handed in, and every file matches someone." if complete else "",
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


def _where_to_look(outcome: BatchReport) -> str:
    grades = outcome.grades
    rows = [row for _, row in one_for_each_attempt(outcome.standings)]
    unmarked = sum(len(row.unmarked) for row in rows)
    held = sum(bool(row.held) for row in rows)
    tasks = {
        f"to settle {counted(held, 'held submission')}": held,
        f"to mark {counted(unmarked, 'written answer')}": unmarked,
    }
    purpose = " and ".join(task for task, count in tasks.items() if count) or "to see the class"
    is_scaled = outcome.release.points_possible or outcome.release.score_threshold
    raw = "  (raw points, as in Otter; `pengrade export` scales them)" if is_scaled else ""
    places = {
        "Scores": f"{grades / final_grades.FILE_NAME}{raw}",
        "Changes": grades / moves.FILE_NAME if outcome.moves else None,
        "Feedback": f"{grades / pages.FOLDER_NAME}  (a page each, without hidden tests)",
        "Next": f"pengrade review {shlex.quote(grades.as_posix())}  ({purpose})",
    }
    return "\n".join(f"{label:<10}{place}" for label, place in places.items() if place)
