"""How a total comes about, line by line. The student's feedback and the staff's page show these."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.lateness import Lateness
from pengrade.classroom.standing.totals import Standing, total_possible
from pengrade.notebooks.titles import question_titles
from pengrade.points import add_points, autograded_possible, points_text
from pengrade.records import Release
from pengrade.system.terminal import counted


class Line(NamedTuple):
    label: str
    # Sentences, which may quote a person's reason. They are plain text.
    detail: str = ""
    # What it adds to the total. None for a line that states an outcome, as the total's own does.
    points: float | None = None
    # Its figure, such as "+3" or "29 / 100". The figures add up as well, in spite of rounding.
    shown: str = ""


def arithmetic(book: Gradebook, standing: Standing) -> list[Line]:
    """The lines' points add up to `standing.total`. With no total, one line says why."""
    if standing.total is None:
        excusal = standing.override if standing.excused else None
        if excusal:
            return [Line("Excused", _joined("This homework does not count.", excusal.reason))]
        return [Line("No score yet", "That is not a zero.")]
    lines: list[Line] = []
    before = 0.0
    for label, detail, after in _steps(book.release, standing):
        change = round(after, 2) - round(before, 2)
        sign = "−" if change < 0 else "+" if lines and change else ""
        lines.append(Line(label, detail, round(after - before, 6), sign + points_text(abs(change))))
        before = after
    possible = total_possible(book.release)
    lines.append(Line("Total", shown=_out_of(standing.total, possible)))
    if possible and (scale := book.lms_scale):
        lms, out_of = scale.lms.title(), scale.out_of
        detail = f"The assignment there is out of {points_text(out_of)}, so the total is scaled."
        scaled = _out_of(standing.total * (out_of / possible), out_of)
        lines.append(Line(f"In {lms}", detail, shown=scaled))
    return lines


def moment_text(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y at %H:%M} {moment.tzname() or ''}".strip()


def _steps(release: Release, standing: Standing) -> Iterator[tuple[str, str, float]]:
    """Each label and detail, with the total so far. That comes from the standing where it can."""
    if standing.scores:
        yield from _code_steps(release, standing)
    if standing.written:
        worth = add_points(question.manual_points for question in release.written)
        detail = f"{points_text(standing.written_points)} of {points_text(worth)}."
        if unmarked := sum(answer.points is None for answer in standing.written):
            detail += f" Not marked, and counted as 0: {counted(unmarked, 'answer')}."
        so_far = add_points([standing.autograded or 0, standing.written_points])
        yield "Written answers", detail, so_far
    if decision := standing.override:
        given = "a zero" if decision.kind == "zero" else points_text(decision.points or 0)
        label = f"The course staff set the total to {given}"
        yield label, decision.reason, standing.earned or 0
    late = standing.late
    if late.days:
        yield "Late", " ".join(_lateness(late, standing, release)), standing.total or 0
    elif late.unknown:
        yield "Lateness", "It is not settled yet, so a penalty may follow.", standing.total or 0


def _code_steps(release: Release, standing: Standing) -> Iterator[tuple[str, str, float]]:
    assert standing.entry is not None
    scores = {name: standing.entry.summary.scores[name] for name in standing.scores}
    worth = add_points(question.points for question in release.autograded)
    tested = add_points(scores.values())
    yield "Code questions", f"The tests gave {points_text(tested)} of {points_text(worth)}.", tested
    overrides, awarded = standing.overrides, standing.awarded
    for name in [name for name in scores if name in overrides or name in awarded]:
        old, new = points_text(scores[name]), points_text(standing.scores[name])
        reason = overrides[name].reason if name in overrides else "It was held, and then awarded."
        scores[name] = standing.scores[name]
        detail = _joined(f"The course staff changed {old} to {new}.", reason)
        yield question_titles(release)[name], detail, add_points(scores.values())
    earned = f"{points_text(add_points(scores.values()))} of {points_text(worth)}"
    scaled = standing.autograded or 0
    outcome = f"{earned} counts as {points_text(scaled)} of "
    outcome += f"{points_text(autograded_possible(release))}."
    if release.score_threshold is not None:
        rule = (
            f"Full marks need {100 * release.score_threshold:g}% of the points, and less earns 0."
        )
        yield "Pass mark for the code", f"{rule} So {outcome}", scaled
    elif autograded_possible(release) != worth:
        yield "Scaling of the code", outcome, scaled


def _lateness(late: Lateness, standing: Standing, release: Release) -> Iterator[str]:
    when = f" on {moment_text(late.handed_in)}," if late.handed_in else ""
    due = f" of {moment_text(late.due)}" if late.due else ""
    yield f"It came in{when} {counted(late.days, 'day')} past the deadline{due}."
    if late.extension_days:
        yield f"An extension covers {counted(late.extension_days, 'day')}."
    if late.slip_days:
        yield f"It uses {counted(late.slip_days, 'slip day')}."
    if not late.percent:
        yield "There is no penalty."
        return
    base = total_possible(release) if late.of == "possible" else standing.earned or 0
    rate = f"{counted(late.charged_days, 'day')} at {late.percent_per_day:g}% a day"
    share = f"{'reaches the cap of' if late.capped else 'is'} {late.percent:g}%"
    yield f"The penalty for {rate} {share} of the {points_text(base)} points {late.of}."
    if late.penalty < late.percent / 100 * base - 0.005:
        yield "A total never falls below 0."


def _out_of(points: float, possible: float) -> str:
    return f"{points_text(points)} / {points_text(possible)}"


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
